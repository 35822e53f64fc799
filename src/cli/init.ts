import { writeFile } from 'node:fs/promises';
import { Command } from 'commander';
import { InputError } from '../../streams/model/input-error.js';
import { withReadingFlags } from './reading-flags.js';

interface InitFlags {
  structure: string;
  out: string;
}

export function initCommand(): Command {
  const command = new Command('init')
    .description('write a commented config from a sample logger file')
    .argument('<file>', 'a file as the logger writes it')
    .option('--structure <id>', 'the id to give the structure', 'my-structure')
    .option('--out <file>', 'where to write the config, or - for standard output', 'spanwatch.yaml');
  return withReadingFlags(command).action(init);
}

async function init(file: string, flags: InitFlags): Promise<void> {
  const { parseReadingFlags } = await import('../adapters/files/options.js');
  const { survey } = await import('../adapters/files/survey.js');
  const { summarise } = await import('../adapters/files/merge.js');
  const { describeAssumptions, describeFile } = await import('../adapters/files/describe.js');
  const { parseConfig } = await import('../config/load.js');
  const { starterConfig } = await import('./starter-config.js');
  const { structure, out } = flags;
  parseConfig({ structures: { [structure]: {} } }, '--structure');
  const { sources } = await survey([file], parseReadingFlags(flags));
  const summaries = await Promise.all(sources.filter(({ path }) => path === sources[0].path).map(summarise));
  const understood = [...summaries.map(describeFile), ...describeAssumptions(summaries)];
  const config = starterConfig(structure, summaries, understood);
  if (out === '-') {
    process.stdout.write(config);
    return;
  }
  await writeFile(out, config, { flag: 'wx' }).catch((error: NodeJS.ErrnoException) => {
    throw error.code === 'EEXIST' ? new InputError(`${out} exists already. Name another file with --out.`) : error;
  });
  const next = [
    `Wrote ${out}. Next:`,
    `  spanwatch serve --config ${out}`,
    `  spanwatch send --config ${out} --structure ${structure} --follow FOLDER`,
    'Give send the same reading flags as this command.',
  ];
  process.stdout.write(`${[...understood, ...next].join('\n')}\n`);
}
