import { writeFile } from 'node:fs/promises';
import { Command, Option } from 'commander';
import { InputError } from '../../streams/model/input-error.js';
import type { StructureSettings } from '../../streams/model/settings/index.js';
import { PAPER_METHODS, type PaperMethod } from '../../streams/strain/paper/method.js';
import { showProgress } from './progress.js';
import { withReadingFlags } from './reading-flags.js';
import { tuneV8 } from './tune-v8.js';

interface AnalyzeFlags {
  baseline?: string[];
  gate?: string;
  method?: PaperMethod;
  config?: string;
  structure?: string;
  start?: string;
  json?: boolean;
  report?: string;
  fatigueCsv?: string;
}

const UNNAMED_STRUCTURE = 'structure';

export function analyzeCommand(): Command {
  const command = new Command('analyze')
    .description('run the pipeline on logger files and passes')
    .argument('<path...>', 'files, or folders whose files are read in natural name order')
    .option('--baseline <path>', 'healthy data to judge against; repeat it for more', collect);
  return withReadingFlags(command)
    .option('--gate <microstrain>', 'the smallest rainflow range counted; 0 is the raw count')
    .addOption(
      new Option('--method <name>', 'judge cracks as published, on a rig under cyclic load').choices(PAPER_METHODS),
    )
    .option('--config <file>', 'a config file with the settings')
    .option('--structure <id>', 'the structure whose settings apply (default: the only one in the config)')
    .option('--start <time>', 'when the first file with no absolute time starts')
    .option('--json', 'print one JSON document')
    .addOption(new Option('--report <file>', 'write a printable HTML report').conflicts('method'))
    .option('--fatigue-csv <file>', 'write the fatigue totals and histograms')
    .action(runAnalysis);
}

function collect(path: string, earlier: string[] = []): string[] {
  return [...earlier, path];
}

async function runAnalysis(paths: string[], flags: AnalyzeFlags): Promise<void> {
  const { parseReadingFlags, parseStart, withCompanions } = await import('../adapters/files/options.js');
  const { survey, totalBytes } = await import('../adapters/files/survey.js');
  const { analyze } = await import('../analysis/analyze.js');
  const { structure, settings } = await chooseSettings(flags);
  const options = withCompanions(parseReadingFlags(flags), settings);
  const startMs = parseStart(flags.start, options);
  const baseline = await survey(flags.baseline ?? [], options);
  // The raw count of no readings is no cycles.
  const record = await survey(paths, options, settings.fatigue.gateMicrostrain === 0);

  const bytes = totalBytes(baseline) + totalBytes(record);
  tuneV8(bytes);
  const progress = showProgress('Analysed', bytes);
  const request = { baseline, record, structure, settings, startMs, progressed: progress.advance };
  const analysis = flags.method
    ? (await import('../analysis/paper.js')).analyzeByPaper(flags.method, request)
    : flags.report
      ? (await import('../analysis/report.js')).analyzeWithReport(flags.report, request)
      : analyze(request);
  const { document, strain } = await analysis.finally(progress.clear);

  if (flags.fatigueCsv) {
    if (!strain) throw new InputError('--fatigue-csv: there is no strain among the files.');
    const { fatigueCsv } = await import('../../streams/fatigue/csv.js');
    await writeFile(flags.fatigueCsv, fatigueCsv(strain.fatigue, settings));
  }
  if (flags.json) {
    for (const line of [...document.notes, ...document.warnings]) process.stderr.write(`${line}\n`);
    process.stdout.write(`${JSON.stringify(document)}\n`);
  } else {
    const { analysisText } = await import('../analysis/text.js');
    process.stdout.write(analysisText(document));
  }
}

async function chooseSettings(flags: AnalyzeFlags): Promise<{ structure: string; settings: StructureSettings }> {
  const { settingsFor } = await import('../config/settings.js');
  const config = flags.config
    ? await (await import('../config/load.js')).loadConfig(flags.config)
    : { defaults: {}, structures: {} };
  const configured = Object.keys(config.structures);
  const structure = flags.structure ?? (configured.length > 1 ? undefined : (configured[0] ?? UNNAMED_STRUCTURE));
  if (structure === undefined || (configured.length > 0 && !configured.includes(structure))) {
    throw new InputError(`${flags.config} describes ${configured.join(', ')}. Pick one with --structure.`);
  }
  const gateMicrostrain = flags.gate?.trim() ? Number(flags.gate) : Number.NaN;
  if (flags.gate !== undefined && !(gateMicrostrain >= 0)) {
    throw new InputError(`--gate ${flags.gate}: give a range in microstrain, 0 or more.`);
  }
  const overrides = flags.gate === undefined ? {} : { fatigue: { gateMicrostrain } };
  return { structure, settings: settingsFor(config, structure, overrides) };
}
