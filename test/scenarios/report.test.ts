import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createDeck } from '../../src/simulate/fog/index.js';
import { createStrainSimulator } from '../../src/simulate/strain/index.js';
import { folderOf, frameCsv, passCsv, table } from '../support/logger-files.js';
import { runCli, scratchFolder } from '../support/service.js';

async function reportOf(...args: string[]) {
  const path = join(scratchFolder(), 'report.html');
  await runCli(['analyze', '--report', path, ...args]);
  const html = readFileSync(path, 'utf8');
  expect(html).not.toMatch(/NaN|undefined|Infinity|1970|<script|\b(src|href)=/);
  expect(html).toContain('What the method cannot see');
  return html;
}

test('a crack is reported with its plots, and a name with markup stays text', async () => {
  const rig = createStrainSimulator({ structure: 'rig', seed: 5, gaugeCount: 8, sampleRateHz: 20 });
  const recorded = (seconds: number) =>
    folderOf({ 'a.csv': frameCsv(rig.next(seconds), 'from zero').replace('SG03', '<script>SG03') });
  const baseline = recorded(600);
  rig.inject({ type: 'gain', gauge: 'SG03', change: -0.2, atS: 900 });
  const html = await reportOf('--baseline', baseline, recorded(1200));
  for (const part of [
    'no longer behaves',
    'Possible crack at &lt;script>SG03',
    '1200 s of strain in 1 file',
    '600 s of baseline files',
    'Decision line',
    'Time into the record (s)',
    'Rainflow histogram',
  ]) {
    expect(html).toContain(part);
  }
});

test('a defect is drawn from the pass that showed it, though later passes do not', async () => {
  const deck = createDeck({ seed: 2 });
  const pass = (n: number) =>
    deck.pass({ timeMs: n, defects: n === 5 ? [{ kind: 'pad', positionM: 4.85, sizeMm: 2 }] : [] });
  const passes = (...numbers: number[]) =>
    folderOf(Object.fromEntries(numbers.map((n) => [`pass-${n}.csv`, passCsv(pass(n))])));
  const html = await reportOf('--baseline', passes(1, 2, 3, 4), passes(5, 6));
  expect(/<article>.*<\/article>/s.exec(html)?.[0]).toMatch(/Local rise.*pass-5\.csv.*Residual \(mm\).*CNN score/s);
  expect(html).toContain('Latest pass: pass-6.csv');
});

test('a record that cannot be judged says so, and nothing in it reads as unchanged', async () => {
  const html = await reportOf('--rate', '1', folderOf({ 'short.txt': '-2\n1\n-3\n5\n' }));
  expect(html).toContain('The data does not allow a judgement');
  expect(html).not.toContain('No change');
});

test('a strain beyond its limit is named beside the verdict, which it does not change', async () => {
  const config = join(folderOf({ 'config.yaml': 'defaults: { strainLimitMicrostrain: 50 }' }), 'config.yaml');
  const record = folderOf({ 'a.csv': table('time,A', 200, (i) => `${i / 10},${(100 * Math.sin(i / 5)).toFixed(2)}`) });
  expect(await reportOf('--config', config, record)).toMatch(/<header.*1 finding.*on load or fatigue.*<\/header>/s);
});
