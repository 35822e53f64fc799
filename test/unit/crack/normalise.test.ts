import { describe, expect, it } from 'vitest';
import { createRandom } from '../../../src/simulate/random.js';
import { measured } from '../../../streams/model/measures.js';
import type { ScreenedSeries } from '../../../streams/model/screened.js';
import { createNormaliseState, type NormalisedWindow, normaliseWindow } from '../../../streams/operators/normalise.js';

interface Gauge {
  signal(timeS: number): number;
  rateHz?: number;
  phaseS?: number;
  faultyIn?: number;
}

const load = (timeS: number) => 100 * Math.sin(1.1 * timeS) + 40 * Math.sin(0.31 * timeS);

function seriesOf(
  { signal, rateHz = 100, phaseS = 0, faultyIn }: Gauge,
  gauge: number,
  window: number,
): ScreenedSeries {
  const first = Math.ceil((5 * window - phaseS) * rateHz);
  const length = Math.ceil((5 * window + 5 - phaseS) * rateHz) - first;
  const timeOf = (sample: number) => phaseS + (first + sample) / rateHz;
  const values = Float64Array.from({ length }, (_, sample) => signal(timeOf(sample)));
  const series = measured({ channel: `G${gauge}`, startMs: 1000 * timeOf(0), sampleRateHz: rateHz, values });
  return { ...series, fault: faultyIn === window ? 'spiking' : undefined };
}

function normalise(gauges: Gauge[], windows: number) {
  const state = createNormaliseState();
  return Array.from({ length: windows }, (_, window) =>
    structuredClone(
      normaliseWindow(state, {
        startMs: 5000 * window,
        endMs: 5000 * window + 5000,
        continues: window > 0,
        series: gauges.map((gauge, index) => seriesOf(gauge, index, window)),
      }),
    ),
  );
}

const peak = (values: Iterable<number>) => Math.max(...Array.from(values, Math.abs));

/** How far the second gauge is from twice the first, in microstrain. */
function mismatch(windows: NormalisedWindow[]) {
  return peak(
    windows.flatMap(({ values, rows }) => Array.from({ length: rows }, (_, i) => values[rows + i] - 2 * values[i])),
  );
}

describe('normalise', () => {
  const twice = (timeS: number) => 2 * load(timeS) + 900;

  it.each([1, 25, 128, 1000])('keeps the load and the ratio at %d Hz, in at most 50 rows', (rateHz) => {
    const windows = normalise(
      [
        { signal: load, rateHz },
        { signal: twice, rateHz },
      ],
      6,
    );
    expect(mismatch(windows)).toBeLessThan(1e-6);
    expect(peak(windows[5].values)).toBeGreaterThan(150);
    expect(windows[5].rows).toBeLessThanOrEqual(50);
  });

  const sine = (hz: number, size: number) => (timeS: number) => size * Math.sin(2 * Math.PI * hz * timeS + 1);

  it.each([5, 10, 20, 33])('keeps a load that cycles at %d Hz', (hz) => {
    const [, window] = normalise([{ signal: sine(hz, 100) }, { signal: sine(hz, 200) }], 2);
    const first = window.values.subarray(0, window.rows);
    expect(Math.hypot(...first) / Math.sqrt(window.rows)).toBeGreaterThan(45);
    expect(mismatch([window])).toBeLessThan(1e-6);
  });

  it.each([
    [1, 10],
    [4, 20],
    [10, 100],
    [20, 100],
  ])('keeps the ratio at %d Hz on loggers of %d Hz, wherever their samples fall', (hz, rateHz) => {
    for (const part of [0.25, 0.5, 0.75]) {
      const second = { signal: sine(hz, 200), rateHz, phaseS: part / rateHz };
      const { values, rows } = normalise([{ signal: sine(hz, 100), rateHz }, second], 4)[3];
      const ratio = Math.hypot(...values.subarray(rows)) / Math.hypot(...values.subarray(0, rows));
      expect(Math.abs(ratio / 2 - 1)).toBeLessThan(0.01);
    }
  });

  const random = createRandom(1);
  it.each([
    ['mains hum', 1000, [sine(50, 40), sine(50, 30)]],
    ['mains hum that the logger folds down to 10 Hz', 50, [sine(60, 40), sine(60, 30)]],
    ['noise', 100, [() => random.normal(0, 30), () => random.normal(0, 30)]],
    ['one gauge that vibrates alone', 100, [sine(10, 100), () => 0, () => 0]],
  ])('does not take %s for such a load', (_, rateHz, signals) => {
    const gauges = signals.map((signal) => ({ signal, rateHz }));
    expect(normalise(gauges, 2).map(({ rows }) => rows)).toEqual([50, 50]);
  });

  it('takes out a steady thermal ramp', () => {
    const windows = normalise([{ signal: (timeS) => 500 + 0.5 * timeS }], 24);
    expect(peak(windows[23].values)).toBeLessThan(0.01);
  });

  it.each([
    [100, 33.3, 0.013],
    [10, 10, 0.04],
    [2, 200, 0.001],
  ])('aligns loggers at %d Hz and %d Hz, %d s out of phase', (first, second, phaseS) => {
    const windows = normalise(
      [
        { signal: load, rateHz: first },
        { signal: twice, rateHz: second, phaseS },
      ],
      8,
    );
    expect(windows.every(({ channels, rows }) => channels.length === 2 && rows >= 3)).toBe(true);
    expect(mismatch(windows)).toBeLessThan(4);
  });

  it('keeps the ratio after a gauge was set aside', () => {
    const windows = normalise([{ signal: load }, { signal: twice, faultyIn: 2 }], 6);
    expect(windows[2].channels).toEqual(['G0']);
    expect(mismatch(windows.slice(3))).toBeLessThan(1e-6);
  });

  it('bridges single missing readings, and drops the rows of a longer run for every gauge', () => {
    const isMissing = (timeS: number) => Math.round(100 * timeS) % 7 === 3 || (timeS > 6 && timeS < 7);
    const windows = normalise(
      [{ signal: load }, { signal: (timeS) => (isMissing(timeS) ? Number.NaN : twice(timeS)) }],
      3,
    );
    expect(windows.map(({ rows }) => Math.round(rows / 10))).toEqual([5, 4, 5]);
    expect(mismatch(windows)).toBeLessThan(0.1);
  });
});
