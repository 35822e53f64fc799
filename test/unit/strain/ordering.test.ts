import fc from 'fast-check';
import { map, pipe } from 'rxjs';
import { describe, expect, test } from 'vitest';
import type { StrainFrame } from '../../../streams/model/strain.js';
import { admit } from '../../../streams/operators/admit.js';
import { order } from '../../../streams/operators/order.js';
import { window } from '../../../streams/operators/window.js';
import { drive } from '../../../streams/stage.js';
import type { StrainInput } from '../../../streams/strain/stage.js';
import { cutAt, cutFrame, frameOf } from '../../support/frames.js';
import { asInput, findingsIn, newStrainState, runStrain } from '../../support/pipeline.js';

const T0 = Date.parse('2024-01-01T00:00:00Z');
const FLUSH = { type: 'flush' } as const;
const ramp = (count: number, from = 0) => Array.from({ length: count }, (_, index) => from + index);
const wave = (count: number) => ramp(count).map((index) => 50 * Math.sin(index / 3));
const ticks = (fromMs: number, seconds: number) =>
  ramp(seconds / 5 + 1).map((index) => ({ type: 'tick', nowMs: fromMs + index * 5000 }) as const);

function windowsOf(inputs: (StrainFrame | StrainInput)[]) {
  const state = newStrainState();
  const push = drive(
    pipe(
      admit(state.admit),
      order(state),
      window(state.window),
      map((message) => structuredClone({ ...message, keep: undefined })),
    ),
  );
  return inputs.flatMap((input) => push(asInput(input))).filter((message) => message.type === 'window');
}

function readingsOf(windows: ReturnType<typeof windowsOf>, channel: string) {
  const series = windows.flatMap((message) => message.window.series.filter((one) => one.channel === channel));
  return series.flatMap(({ values }) => [...values]).filter((value) => !Number.isNaN(value));
}

describe('ordering', () => {
  const cuts = (max: number) => fc.array(fc.integer({ min: 1, max }), { maxLength: 12 });

  test('two loggers, cut, shuffled and repeated within the bound, give the same windows', () => {
    const fast = frameOf(T0, 50, { A: ramp(1400), B: ramp(1400, 5000) });
    const slow = frameOf(T0 + 130, 2, { C: ramp(56) });
    const expected = windowsOf([fast, slow, FLUSH]);
    expect(expected.map(({ window: { series } }) => series.length)).toEqual([3, 3, 3, 3, 3, 3]);
    const arrivals = fc.tuple(cuts(1399), cuts(1399), cuts(55)).chain(([first, again, slowCuts]) => {
      const frames = [...cutAt(fast, first), ...cutAt(fast, again), ...cutAt(slow, slowCuts)];
      return fc.shuffledSubarray(frames, { minLength: frames.length });
    });
    const byChannel = (windows: typeof expected) =>
      windows.map(({ window: { series, ...rest } }) => ({
        ...rest,
        series: new Map(series.map((one) => [one.channel, one])),
      }));
    fc.assert(
      fc.property(arrivals, (frames) => {
        expect(byChannel(windowsOf([...frames, FLUSH]))).toEqual(byChannel(expected));
      }),
      { seed: 1, numRuns: 100 },
    );
  });

  test('every reading comes out once, whatever the rates, gaps, order and lateness', () => {
    const logger = fc.record({
      rate: fc.constantFrom(0.01, 0.3, 1, 3, 20, 256),
      phaseMs: fc.nat(3000),
      cuts: cuts(399),
    });
    const arrivals = fc.tuple(logger, logger).chain((loggers) => {
      const frames = loggers.flatMap(({ rate, phaseMs, cuts: places }, index) =>
        cutAt(frameOf(T0 + phaseMs, rate, { [`G${index}`]: ramp(400) }), places),
      );
      const inputs = [...frames, ...frames, FLUSH];
      return fc.shuffledSubarray(inputs, { minLength: inputs.length });
    });
    fc.assert(
      fc.property(arrivals, (inputs) => {
        const windows = windowsOf([...inputs, FLUSH]);
        for (const channel of ['G0', 'G1'])
          expect(readingsOf(windows, channel).sort((a, b) => a - b)).toEqual(ramp(400));
        const starts = windows.filter(({ lane }) => lane === 'live').map((message) => message.window.startMs);
        expect(starts).toEqual(starts.toSorted((a, b) => a - b));
      }),
      { seed: 2, numRuns: 300 },
    );
  });

  test.each([0.2, 1, 100])('a stream in order at %d Hz is not held back', (rate) => {
    const frames = cutAt(
      frameOf(T0, rate, { A: ramp(100 * rate) }),
      ramp(20).map((index) => index * 5 * rate),
    );
    const windows = windowsOf(frames);
    expect(windows).toHaveLength(20);
    expect(windows.map((message) => message.window.continues)).toEqual([false, ...Array(19).fill(true)]);
  });

  test('a channel that stops is waited for only up to the bound', () => {
    const both = frameOf(T0, 10, { A: ramp(3000), B: ramp(3000) });
    const alone = ramp(20).map((index) => cutFrame(both, 1000 + index * 100, 1100 + index * 100, ['A']));
    expect(windowsOf([cutFrame(both, 0, 1000), ...alone]).at(-1)?.window.endMs).toBe(T0 + 260_000);
  });

  test('backfill counts toward history and fatigue, once', () => {
    const whole = frameOf(T0, 10, { A: wave(6000) });
    const [first, missed, last] = cutAt(whole, [2000, 4000]);
    const { report, outputs } = runStrain([first, last, FLUSH, missed, missed]);
    expect(report.readings).toEqual({ repeated: 2000, backfilled: 2000, waiting: 0 });
    expect(report.channels[0].samples).toBe(6000);
    const rows = outputs.flatMap((output) => (output.type === 'point' ? (output.point.fields.samples ?? []) : []));
    expect(rows.reduce((sum, samples) => sum + samples)).toBe(6000);
    const inOrder = runStrain([whole]).report.fatigue.gauges[0].totalCycles;
    expect(Math.abs(report.fatigue.gauges[0].totalCycles - inOrder)).toBeLessThanOrEqual(2);
  });

  test('one frame stamped hours ahead does not turn the live stream into backfill', () => {
    const frames = cutAt(
      frameOf(T0, 10, { A: wave(2000) }),
      ramp(40).map((index) => index * 50),
    );
    const wrong = frameOf(T0 + 12 * 3_600_000, 10, { A: wave(50) });
    const inputs = frames.flatMap((frame, index) => [
      ticks(frame.startMs, 0)[0],
      frame,
      ...(index === 15 ? [wrong] : []),
    ]);
    expect(runStrain(inputs).report.readings.backfilled).toBe(0);
  });

  test('a dated calibration starts at its own reading', () => {
    const calibrations = [{ from: '2024-01-01T00:00:02Z', gain: 10, offsetMicrostrain: 1 }];
    const { report } = runStrain([frameOf(T0, 1, { A: [-3, 9, 2, 1] })], { gauges: { A: { calibrations } } });
    expect(report.channels[0]).toMatchObject({ min: -3, max: 21 });
  });
});

describe('silence', () => {
  const NOW = Date.parse('2026-01-01T00:00:00Z');
  const frame = (second: number) => frameOf(T0 + second * 1000, 10, { A: wave(10), B: wave(10) });
  const run = (inputs: (StrainFrame | StrainInput)[]) => findingsIn(runStrain(inputs, { silentAfterS: 60 }).outputs);

  test('a dead logger is one finding, which clears when it sends again', () => {
    expect(run([frame(0), ...ticks(NOW, 300), frame(1)])).toMatchObject([
      { kind: 'silent-logger', active: true, channels: ['A', 'B'], atMs: NOW + 65_000 },
      { kind: 'silent-logger', active: false, atMs: NOW + 65_000 },
    ]);
  });

  test('time for which the service was down is not silence', () => {
    expect(run([frame(0), ...ticks(NOW, 10), ...ticks(NOW + 86_400_000, 10), frame(1)])).toEqual([]);
  });
});
