import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { loadConfig } from '../../src/config/load.js';
import { settingsFor } from '../../src/config/settings.js';
import { createDeck } from '../../src/simulate/fog/index.js';
import { createStrainSimulator } from '../../src/simulate/strain/index.js';
import { analyzeJson, folderOf, frameCsv, passCsv, table } from '../support/logger-files.js';
import { runCli } from '../support/service.js';

const START_MS = Date.UTC(2024, 5, 1);
const iso = (ms: number) => new Date(START_MS + ms).toISOString();
const rig = (startMs = START_MS) =>
  createStrainSimulator({ structure: 'rig', seed: 5, gaugeCount: 8, sampleRateHz: 20, startMs });

function crackedAfter(healthyS: number, startMs?: number) {
  const simulator = rig(startMs);
  simulator.inject({ type: 'gain', gauge: 'SG03', change: -0.2, atS: healthyS });
  return simulator;
}

describe('analyze', () => {
  it('gives the raw count of one bare column', async () => {
    const folder = folderOf({ 'astm.txt': '-2\n1\n-3\n5\n-1\n3\n-4\n4\n-2\n' });
    const result = await analyzeJson('--rate', '1', '--gate', '0', folder);
    expect(result).toMatchObject({ status: 'unknown', findings: [], channels: [{ samples: 9, min: -4, max: 5 }] });
    expect(result.channels[0].cycles.join(' ')).toBe('3,0.5 4,1.5 6,0.5 8,1 9,0.5');
    expect(result.notes.join()).toContain('microstrain');
  });

  it('counts a ramp, a constant, one point and a held lift side by side, and a table with no rows', async () => {
    const lift = [10, 90, 90, 10, 10, 90, 90, 10, 10];
    const row = (i: number) => [i, i < 5 ? i + 1 : '', 3, i === 0 ? 7 : '', '', lift[i]].join();
    const { channels } = await analyzeJson('--gate', '0', folderOf({ 'a.csv': table('time,A,B,C,D,E', 9, row) }));
    expect(channels.map(({ samples, cycles }) => `${samples}: ${cycles}`)).toEqual([
      '5: 4,0.5',
      '9: ',
      '1: ',
      '0: ',
      '9: 80,2',
    ]);
    const empty = folderOf({ 'a.csv': 'time,A\n' });
    expect((await analyzeJson('--gate', '0', empty)).channels).toMatchObject([{ name: 'A', samples: 0, cycles: [] }]);
    await expect(analyzeJson(empty)).rejects.toThrow('no rows');
  });

  it('calibrates a record by its own dates, even when it is older than its baseline', async () => {
    const calibrations = [
      { from: '2020-01-01T00:00:00Z', gain: 2 },
      { from: '2023-01-01T00:00:00Z', gain: 3 },
    ];
    const folder = folderOf({
      'new.csv': 'time,A\n2024-01-01 00:00:00,1\n',
      'old.csv': 'time,A\n2021-01-01 00:00:00,10\n',
      config: JSON.stringify({ defaults: { gauges: { A: { calibrations } } } }),
    });
    const [baseline, record, config] = ['new.csv', 'old.csv', 'config'].map((name) => join(folder, name));
    expect((await analyzeJson('--config', config, '--baseline', baseline, record)).channels).toMatchObject([
      { max: 20 },
    ]);
  });

  it('counts seconds from the first row that it keeps', async () => {
    const [header, ...rows] = frameCsv(crackedAfter(60).next(200), 'dated').split('\n');
    const stray = rows.slice(0, 400).map((row) => row.replace('2024', '1990'));
    const baseline = folderOf({ 'a.csv': frameCsv(rig(0).next(300), 'from zero') });
    const result = await analyzeJson(
      '--baseline',
      baseline,
      folderOf({ 'a.csv': [header, ...stray, ...rows].join('\n') }),
    );
    expect(result).toMatchObject({ findings: [{ channel: 'SG03' }], warnings: [expect.stringContaining(': 400,')] });
    expect(result.findings[0].atSeconds).toBeGreaterThan(60);
    expect(result.findings[0].atSeconds).toBeLessThanOrEqual(200);
  });

  it('takes files whose time restarts as consecutive records, in natural order', async () => {
    const simulator = crackedAfter(300 + 9 * 30);
    const baseline = folderOf({ 'b.csv': frameCsv(simulator.next(300), 'from zero') });
    const runs = Array.from({ length: 12 }, (_, i) => [`run${i + 1}.csv`, frameCsv(simulator.next(30), 'from zero')]);
    const record = folderOf({ ...Object.fromEntries(runs), LICENSE: 'Copyright 2024, the owner\n' });
    const result = await analyzeJson('--baseline', baseline, record);
    expect(result).toMatchObject({ status: 'change', findings: [{ kind: 'crack', channel: 'SG03' }] });
    expect(result.findings[0].change).toBeLessThan(-0.1);
    expect(result.findings[0].atSeconds).toBeGreaterThan(270);
    expect(result.findings[0].atSeconds).toBeLessThanOrEqual(360);
    expect(result.channels.map(({ samples }) => samples)).toEqual(Array(8).fill(7200));
    expect(result.warnings).toEqual([expect.stringContaining('LICENSE')]);
  });

  it('judges a record that is older than its baseline', async () => {
    const folder = folderOf({
      'new.csv': frameCsv(rig().next(300), 'dated'),
      'old.csv': frameCsv(crackedAfter(60, Date.UTC(2020, 0, 1)).next(200), 'dated'),
    });
    const { findings } = await analyzeJson('--baseline', join(folder, 'new.csv'), join(folder, 'old.csv'));
    expect(findings).toMatchObject([{ channel: 'SG03', time: expect.stringMatching(/^2020-01-01T00:0[1-3]/) }]);
  });

  it('says how much of the record was its baseline, and writes the fatigue export', async () => {
    const folder = folderOf({ 'a.csv': frameCsv(rig().next(1500), 'dated') });
    const csv = join(folder, '.fatigue.csv');
    const { stdout } = await runCli(['analyze', '--fatigue-csv', csv, folder]);
    expect(stdout).toMatch(/Strain baseline: the first [\d.]+ s of the record\.\nNo change since baseline\.\n$/);
    expect(readFileSync(csv, 'utf8')).toContain('SG08');
  });

  it('merges loggers by time, and counts overlapping downloads once', async () => {
    const logger = (name: string, fromS: number, toS: number, hz: number) =>
      table(`time,${name}`, (toS - fromS) * hz, (i) => `${iso(1000 * (fromS + i / hz))},${(fromS * hz + i) % 7}`);
    const folder = folderOf({
      'a1.csv': logger('A', 0, 400, 50),
      'a2.csv': logger('A', 300, 900, 50),
      'b.csv': logger('B', 100, 1000, 4),
    });
    const { channels, warnings } = await analyzeJson(folder);
    expect(channels).toMatchObject([{ samples: 45_000 }, { samples: 3600 }]);
    expect(warnings).toEqual([expect.stringMatching(/^5000 readings were for times already read/)]);
  });

  it('loses nothing between files with coarse stamps, or files whose dated clock restarts', async () => {
    const part = (from: number, rows: number, value: number) =>
      table('time,A', rows, (i) => `${iso(Math.floor((from + i) / 20) * 1000)},${value + (i % 3)}`);
    const folder = folderOf({ '1.csv': part(0, 505, 0), '2.csv': part(505, 500, 0), '3.csv': part(0, 500, 10) });
    expect(await analyzeJson(folder)).toMatchObject({ channels: [{ samples: 1505, max: 12 }], warnings: [] });
  });

  it('counts across files whose own time carries on', async () => {
    const folder = folderOf({ '1.csv': 'time,A\n0,0\n1,10\n', '2.csv': 'time,A\n2,20\n3,30\n' });
    expect((await analyzeJson('--gate', '0', folder)).channels[0].cycles).toEqual([[30, 0.5]]);
  });

  it('lists a defect for every pass that shows it', async () => {
    const deck = createDeck({ seed: 2 });
    const pad = [{ kind: 'pad' as const, positionM: 4.85, sizeMm: 2 }];
    const passes = (numbers: number[], padded: number[]) =>
      folderOf(
        Object.fromEntries(
          numbers.map((n) => [
            `pass-${n}.csv`,
            passCsv(deck.pass({ timeMs: n, defects: padded.includes(n) ? pad : [] })),
          ]),
        ),
      );
    const baseline = passes([1, 2, 3, 4], []);
    expect(await analyzeJson('--baseline', baseline, passes([5], []))).toMatchObject({
      status: 'no-change',
      findings: [],
    });
    const { status, findings, channels } = await analyzeJson('--baseline', baseline, passes([8, 9, 10], [9, 10]));
    const defect = { kind: 'deflection', positionM: expect.closeTo(4.85, 0), sizeMm: expect.closeTo(2, 0) };
    expect({ status, findings, channels }).toMatchObject({
      status: 'change',
      findings: [
        { ...defect, file: 'pass-9.csv', known: false },
        { ...defect, file: 'pass-10.csv', known: true },
      ],
      channels: [],
    });
  });

  it("runs the paper's method", async () => {
    const simulator = crackedAfter(100);
    const [before, after] = [100, 100].map((seconds) =>
      folderOf({ 'a.csv': frameCsv(simulator.next(seconds), 'dated') }),
    );
    const result = await analyzeJson('--method', 'paper', '--baseline', before, after);
    expect(result).toMatchObject({ status: 'change', findings: [{ channel: 'SG03' }], paper: { crack: true } });
  });

  it.each([
    [['nowhere.csv'], 'nowhere.csv: there is no such file'],
    [['--rate', 'fast', '.'], '--rate fast'],
    [['--gate', '-1', '.'], '--gate -1'],
    [['--timezone', 'Mars/Base', '.'], '--timezone Mars/Base'],
  ])('fails with a message for %j', async (args, message) => {
    const failure = { code: 1, stdout: '', stderr: expect.stringContaining(message) };
    await expect(runCli(['analyze', '--json', ...args])).rejects.toMatchObject(failure);
  });
});

describe('init', () => {
  it('writes a valid config that analyze applies, and overwrites nothing', async () => {
    const folder = folderOf({ 'a.csv': 'time,"SG: #1 (ue)",Air (°C),Hook (kN)\n0,1,20,3\n1,5,20,3\n' });
    const [sample, config] = [join(folder, 'a.csv'), join(folder, 'config.yaml')];
    await runCli(['init', sample, '--structure', 'pier', '--out', config]);
    const settings = settingsFor(await loadConfig(config), 'pier');
    expect(settings).toMatchObject({ temperatureChannels: ['Air'], gauges: { 'SG: #1': {} } });
    const { channels, files } = await analyzeJson('--config', config, sample);
    expect(channels).toMatchObject([{ name: 'SG: #1' }]);
    expect(files[0].columns).toContainEqual({ name: 'Air', role: 'temperature', unit: '°C' });
    await expect(runCli(['init', sample, '--out', config])).rejects.toThrow('exists already');
  });
});
