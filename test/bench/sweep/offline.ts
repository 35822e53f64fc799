import { ok } from 'node:assert';
import { join } from 'node:path';
import { from, lastValueFrom, toArray } from 'rxjs';
import { loadNetworks, monitorStrain } from '../../../src/index.js';
import { watchSpan } from '../../support/deflection.js';
import { folderOf, passCsv } from '../../support/logger-files.js';
import { runCli, scratchFolder } from '../../support/service.js';
import { BASELINE_PASSES, type Inputs, SETTINGS } from './inputs.js';
import { timerFor } from './timing.js';

const networks = await loadNetworks();

export async function sweepLibrary({ frames, wide, passes }: Inputs) {
  const time = timerFor('Library');
  const findingsOf = (sent: typeof wide) => lastValueFrom(from(sent).pipe(monitorStrain(SETTINGS), toArray()));
  await time.best('Strain, by duration', () => findingsOf(frames['1 s']));
  await time.once('Strain, by gauges', () => findingsOf(wide));
  const span = watchSpan(networks);
  await time.once('A baseline of passes, by length', () => passes.slice(0, BASELINE_PASSES).map(span.send));
  await time.once('A pass with a pad, by length', () => ok(span.send(passes[BASELINE_PASSES]).length > 0));
}

/** Gives the logger file that it made. */
export async function sweepCommands({ seconds, passes }: Inputs) {
  const time = timerFor('CLI');
  const [file, report] = ['bridge.csv', 'report.html'].map((name) => join(scratchFolder(), name));
  await time.once('simulate, by duration', () =>
    runCli(['simulate', 'bridge', '--rate', '100', '--duration', `${seconds}s`, '--out', file]),
  );
  await time.once('analyze with a report, by duration', () => runCli(['analyze', '--report', report, file]));
  const folder = folderOf(Object.fromEntries(passes.map((pass, index) => [`${index}.csv`, passCsv(pass)])));
  await time.once('analyze six passes, by length', () => runCli(['analyze', folder]));
  return file;
}
