import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { readPath } from '../../src/adapters/files/read.js';
import type { StrainFrame } from '../../streams/model/strain.js';
import { fastRuns, filesIn, injectedSlowRuns, linesOf, SCALED_GAUGE, slowRuns } from '../support/lincoln.js';
import { analyzeJson, sendFiles, valuesOf } from '../support/logger-files.js';
import { runCli, startService, until } from '../support/service.js';
import { fieldData } from '../support/tools.js';

const figures = (values: number[]) => [values.length, Math.min(...values), Math.max(...values)];

/** The independent reading: split and Number, with each folder's layout written out. */
function plainReading(path: string): Record<string, number[]> {
  const lines = linesOf(path);
  const column = (from: number, index: number, delimiter: string) =>
    lines.slice(from).map((line) => Number(line.split(delimiter)[index].replace(',', '.')));
  if (path.includes('catman')) return { DMS_1: column(37, 1, '\t').filter((value) => value !== -1_000_000) };
  if (path.includes('munich')) return { DMS_CN: column(1, 1, ',') };
  if (path.includes('rainflow')) return { column1: column(0, 0, ',') };
  const [names, ...rows] = lines.map((line) => line.split(','));
  const gauges = [...names.entries()].filter(([, name]) => name.startsWith('B'));
  return Object.fromEntries(gauges.map(([index, name]) => [name, rows.map((row) => Number(row[index]))]));
}

describe('public recordings', () => {
  it.each([
    ['lincoln-bridge', { channels: 'B*' }, 100],
    ['ponca-bridge', { channels: 'B*' }, 100],
    ['catman', {}, 5],
    ['munich-bridge', {}, 100],
    ['rainflow', { rate: 1 }, 1],
  ])('%s has the counts and extremes of an independent reading', async (folder, options, sampleRateHz) => {
    const paths = filesIn(folder, /\.(csv|txt)$/);
    expect(paths).not.toEqual([]);
    for (const path of paths) {
      const { items, summary } = readPath(path, options);
      const frames: StrainFrame[] = [];
      for await (const item of items) if (item.type === 'frame') frames.push(item.frame);
      const read = Object.entries(valuesOf(frames)).map(([name, all]) => [name, figures(all.filter(Number.isFinite))]);
      const plain = Object.entries(plainReading(path));
      expect(read).toEqual(plain.map(([name, all]) => [name, figures(all).map((one) => expect.closeTo(one, 12))]));
      expect(summary).toMatchObject({ sampleRateHz, gaps: 0, skipped: [] });
    }
  });

  it.each(filesIn('labview', /\.lvm$/))('%s is said to hold no strain', async (path) => {
    await expect(runCli(['analyze', path])).rejects.toThrow('no strain column');
  });

  it('the long series has its exact ASTM counts', async () => {
    const expected = JSON.parse(readFileSync(join(fieldData, 'rainflow/long_series_astm.json'), 'utf8'));
    const { channels } = await analyzeJson('--rate', '1', '--gate', '0', join(fieldData, 'rainflow/long_series.csv'));
    expect(channels[0].cycles).toEqual(expected.counts_range_count);
  });
});

describe('the Lincoln bridge, with the fast runs as baseline', () => {
  const analyse = (...record: string[]) =>
    analyzeJson('--channels', 'B*', ...fastRuns().flatMap((path) => ['--baseline', path]), ...record);

  it('shows no change in the slow runs', async () => {
    expect(await analyse(...slowRuns())).toMatchObject({ status: 'no-change', findings: [] });
  });

  it('has a gauge named once it is scaled by 0.7', async () => {
    expect(await analyse(injectedSlowRuns())).toMatchObject({
      status: 'change',
      findings: [{ kind: 'crack', channel: SCALED_GAUGE }],
    });
  });

  it('raises that alert through send', async () => {
    const service = await startService();
    onTestFinished(() => void service.stop());
    await sendFiles(service, 'lincoln', '--channels', 'B*', ...fastRuns());
    await service.post('/structures/lincoln/baseline', { action: 'close' });
    await sendFiles(service, 'lincoln', '--channels', 'B*', injectedSlowRuns());
    await until(async () => (await service.get('/alerts')).alerts.length > 0);
    expect((await service.get('/alerts')).alerts).toMatchObject([{ kind: 'crack', channel: SCALED_GAUGE }]);
  });
});
