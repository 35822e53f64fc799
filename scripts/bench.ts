// `npm run bench` runs every benchmark, and `npm run bench -- NAME ARGUMENTS` runs one.
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';

const SUFFIX = '.bench.ts';
const all = readdirSync('test/bench').flatMap((file) => (file.endsWith(SUFFIX) ? file.slice(0, -SUFFIX.length) : []));
const [chosen, ...args] = process.argv.slice(2);
if (chosen && !all.includes(chosen)) {
  console.error(`There is no benchmark "${chosen}". Choose from: ${all.join(', ')}.`);
  process.exit(1);
}

const failed = (chosen ? [chosen] : all).filter((name) => {
  console.log(`\n## ${name}\n`);
  const command = ['--import', 'tsx', `test/bench/${name}${SUFFIX}`, ...args];
  return spawnSync(process.execPath, command, { stdio: 'inherit' }).status !== 0;
});
if (failed.length > 0) {
  console.error(`\nThese did not finish: ${failed.join(', ')}.`);
  process.exit(1);
}
