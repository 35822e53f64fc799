import { describe, expect, it } from 'vitest';
import { createRandom } from '../../../src/simulate/random.js';
import { frameEndMs, type StrainFrame } from '../../../streams/model/strain.js';
import { readAll, table } from '../../support/logger-files.js';

const START_MS = Date.UTC(2024, 0, 31, 13, 0, 52);
const iso = (ms: number) => new Date(ms).toISOString();
const stamped = (stamps: (string | number)[], header = 'time,SG01') =>
  table(header, stamps.length, (i) => `${stamps[i]},${i % 7000}`);
const series = (length: number, at: (i: number) => string | number) => Array.from({ length }, (_, i) => at(i));

function breaksIn(frames: StrainFrame[]) {
  return frames.slice(1).flatMap((frame, i) => {
    const offMs = frame.startMs - frameEndMs(frames[i]);
    return Math.abs(offMs) > 0.001 ? [Math.round(offMs)] : [];
  });
}

describe('spellings of time', () => {
  it.each([
    ['2024-01-31 13:00:52', '2024-01-31 13:00:53.329'],
    ['2024-01-31T18:30:52+05:30', '2024-01-31T13:00:53.329Z'],
    ['2024/01/31 13:00:52', '2024/01/31 13:00:53.329'],
    ['31.01.2024 13:00:52', '"31.01.2024 13:00:53,329"'],
    ['31/01/2024 13:00:52', '31/01/2024 13:00:53.329'],
    ['1/31/2024 1:00:52 PM', '1/31/2024 1:00:53.329 PM'],
    ['31 Jan 2024 13:00:52', '31-Jan-2024 13:00:53.329'],
    ['"Wed, 31 Jan 2024 13:00:52 GMT"', '"Wednesday, January 31, 2024 1:00:53.329\u202fp.m."'],
    ['Wed Jan 31 13:00:52 2024', '31/Jan/2024 13:00:53.329'],
    ['20240131130052', '20240131T130053.329Z'],
    ['31. 1. 2024 13.00.52', '2024-01-31_13-00-53.329'],
    ['2024年1月31日 13:00:52', "'2024-01-31 13:00:53.329"],
    ['1706706052', '1706706053.329'],
    ['1706706052000', '1706706053329'],
    ['45322.54226851852', '45322.54228390046'],
  ])('reads %s and %s', async (...stamps) => {
    const { timesMs, summary } = await readAll(stamped(stamps));
    expect(timesMs).toEqual([expect.closeTo(START_MS, 2), expect.closeTo(START_MS + 1329, 2)]);
    expect(summary.absoluteTime).toBe(true);
  });

  it('reads times of day across midnight, and counts in other units', async () => {
    expect((await readAll(stamped(['23:59:59', '00:00:00.000', '00:00:01']))).frames).toMatchObject([
      { sampleRateHz: 1 },
    ]);
    expect((await readAll(stamped([0, 20, 40], 'time_ms,SG01'))).frames).toMatchObject([{ sampleRateHz: 50 }]);
  });

  it('joins date and time columns, with 24:00:00 as the end of its day', async () => {
    const stamps = ['2024-01-31,23:59:59', '2024-01-31,24:00:00', '2024-02-01,00:00:01'];
    const { timesMs } = await readAll(stamped(stamps, 'Date,Time,SG01'));
    expect(timesMs).toEqual([-1000, 0, 1000].map((ms) => Date.UTC(2024, 1, 1) + ms));
  });

  it.each([
    ['Date,Time,SG01\n2024-01-31 00:00:00,13:00:52,1\n2024-01-31 00:00:00,13:00:53,2\n', {}],
    ['time SG01\n2024-01-31 13:00:52 1\n2024-01-31 13:00:53 2\n', {}],
    ['time,SG01\n24-01-31 13:00:52,1\n24-01-31 13:00:53,2\n', { dateOrder: 'ymd' } as const],
  ])('finds the date and time in %j', async (content, options) => {
    expect((await readAll(content, options)).timesMs).toEqual([START_MS, START_MS + 1000]);
  });

  it('reads the minutes and seconds that a spreadsheet leaves of a stamp, and says so', async () => {
    const { frames, summary } = await readAll(stamped(['59:59.0', '59:59.5', '00:00.0', '00:00.5']));
    expect(frames).toMatchObject([{ sampleRateHz: 2, values: { length: 4 } }]);
    expect(summary.assumptions.join()).toContain('minutes and seconds');
  });

  it('asks whether day or month comes first', async () => {
    const content = stamped(['01/02/2024 00:00:00', '01/02/2024 00:00:01']);
    await expect(readAll(content)).rejects.toThrow('--date-order');
    expect((await readAll(content, { dateOrder: 'mdy' })).timesMs[0]).toBe(Date.UTC(2024, 0, 2));
  });

  it.each([
    ['forward', ['2024-03-31 01:59:58', '2024-03-31 01:59:59', '2024-03-31 03:00:00'], Date.UTC(2024, 2, 31, 1)],
    ['back', ['2024-10-27 02:59:58', '2024-10-27 02:59:59', '2024-10-27 02:00:00'], Date.UTC(2024, 9, 27, 1)],
  ])('needs --timezone when the clocks go %s', async (_, stamps, changeMs) => {
    await expect(readAll(stamped(stamps))).rejects.toThrow('--timezone');
    const { timesMs } = await readAll(stamped(stamps), { timezone: 'Europe/Berlin' });
    expect(timesMs).toEqual([changeMs - 2000, changeMs - 1000, changeMs]);
  });

  it('lets --rate overrule a time column that only counts rows', async () => {
    expect((await readAll(stamped([0, 1, 2]), { rate: 100 })).timesMs).toEqual([0, 10, 20]);
  });
});

describe('the rate', () => {
  const random = createRandom(3);
  it.each<[string, number, (trueMs: number) => number, number]>([
    ['exact stamps', 100, (ms) => ms, 0.01],
    ['stamps rounded to 1 ms', 128, Math.round, 1],
    ['stamps rounded to nearly a period', 800, Math.round, 1],
    ['stamps rounded to more than a period', 1200, Math.round, 1],
    ['stamps cut to whole seconds', 50, (ms) => Math.floor(ms / 1000) * 1000, 20],
    ['stamps that jitter by 40% of a period', 20, (ms) => Math.round(ms + 40 * (random.uniform() - 0.5)), 50],
  ])('is found from %s', async (_, rateHz, stamp, errorMs) => {
    const trueMs = (i: number) => 340 + (i * 1000) / rateHz;
    const { frames, timesMs } = await readAll(stamped(series(20_000, (i) => iso(START_MS + stamp(trueMs(i))))));
    expect(frames.map((frame) => frame.sampleRateHz)).toEqual([rateHz, rateHz, rateHz]);
    expect(breaksIn(frames)).toEqual([]);
    expect(timesMs.length).toBe(20_000);
    expect(Math.abs(timesMs[19_999] - START_MS - trueMs(19_999))).toBeLessThanOrEqual(errorMs);
  });

  it('follows a clock that drifts, with no gap or overlap', async () => {
    const trueMs = (i: number) => i * 10 * (1 - 2e-8 * i);
    const { frames, timesMs } = await readAll(stamped(series(60_000, (i) => iso(START_MS + Math.round(trueMs(i))))));
    expect(breaksIn(frames)).toEqual([]);
    expect(Math.abs(timesMs[59_999] - START_MS - trueMs(59_999))).toBeLessThan(6);
  });

  it('starts a frame after each gap, however short', async () => {
    const rows = series(1000, (i) => i).filter((i) => ![7, 300, 301, 640].includes(Number(i)));
    const { frames, summary } = await readAll(stamped(rows.map((i) => (Number(i) / 100).toFixed(2))));
    expect(breaksIn(frames)).toEqual([10, 20, 10]);
    expect(summary).toMatchObject({ rows: 996, gaps: 3, sampleRateHz: 100 });
  });

  it('keeps the times of a logger that changes its rate', async () => {
    const trueMs = (i: number) => (i < 9000 ? i * 10 : 90_000 + (i - 9000) * 100);
    const { timesMs, frames } = await readAll(stamped(series(20_000, (i) => iso(START_MS + trueMs(i)))));
    expect(timesMs.length).toBe(20_000);
    expect(Math.max(...timesMs.map((ms, i) => Math.abs(ms - START_MS - trueMs(i))))).toBeLessThan(100);
    expect(frames.length).toBeLessThan(10);
  });

  it('counts a row that was written twice once', async () => {
    const { values, summary, frames } = await readAll(
      table('time,SG01', 101, (i) => (i > 50 ? `${i - 1},${i - 1}` : `${i},${i}`)),
    );
    expect(values.SG01).toEqual(series(100, (i) => i));
    expect(breaksIn(frames)).toEqual([]);
    expect(summary.skipped).toMatchObject([{ count: 1 }]);
  });

  it('takes time that restarts within a file as the next record', async () => {
    const { timesMs } = await readAll(stamped([0, 0.5, 1, 0, 0.5, 1]));
    expect(timesMs).toEqual([0, 500, 1000, 2500, 3000, 3500]);
  });
});

describe('blocks with a wrong clock', () => {
  const YEAR_MS = 365 * 86_400_000;
  const withBlock = (from: number, offMs: number) =>
    readAll(stamped(series(200, (i) => iso(START_MS + i * 100 + (i >= from && i < from + 20 ? offMs : 0)))));

  it.each([
    ['1990, first', 0, -34 * YEAR_MS],
    ['1990, in the middle', 90, -34 * YEAR_MS],
    ['1990, last', 180, -34 * YEAR_MS],
    ['a month ahead, in the middle', 90, YEAR_MS / 12],
    ['two years ahead, last', 180, 2 * YEAR_MS],
    ['a century ahead, first', 0, 100 * YEAR_MS],
    ['a century ahead, in the middle', 90, 100 * YEAR_MS],
  ])('refuses and counts one stamped %s', async (_, from, offMs) => {
    const { values, summary } = await withBlock(from, offMs);
    expect(values.SG01).toEqual(series(200, (i) => i).filter((_, i) => i < from || i >= from + 20));
    expect(summary.skipped).toMatchObject([{ count: 20 }]);
  });

  it('keeps data that resumes after an outage of months', async () => {
    expect((await withBlock(180, YEAR_MS / 4)).summary).toMatchObject({ rows: 200, gaps: 1, skipped: [] });
  });
});
