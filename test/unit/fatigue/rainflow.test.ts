import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { pack } from '../../../streams/state-codec.js';
import { constantCycles, exactCount, exactRig, FatigueRig } from '../../support/fatigue.js';

const RUNS = { seed: 7, numRuns: 300 };
const series = fc.array(
  fc.oneof({ weight: 20, arbitrary: fc.integer({ min: -30, max: 30 }) }, fc.constant(Number.NaN)),
  {
    maxLength: 120,
    size: 'max',
  },
);

describe('the exact count', () => {
  // biome-ignore format: one case a line
  it.each([
    ['the ASTM example', [-2, 1, -3, 5, -1, 3, -4, 4, -2], [[3, 0.5], [4, 1.5], [6, 0.5], [8, 1], [9, 0.5]]],
    ['a ramp', [1, 2, 3, 4, 5], [[4, 0.5]]],
    ['two points', [1, -2], [[3, 0.5]]],
    ['a constant', [7, 7, 7], []],
    ['one point', [7], []],
    ['no point', [], []],
    ['only missing readings', [Number.NaN, Number.NaN], []],
    ['equal ranges', [0, 100, 0, 100], [[100, 1.5]]],
    ['a held lift', [10, 90, 90, 10, 10, 90, 90, 10, 10], [[80, 2]]],
    ['a missing reading at a peak', [0, 50, Number.NaN, 0], [[50, 1]]],
    ['ranges that differ only by rounding', [0, 0.1 + 0.2, 0, 0.3, 0, 1.3, 1, 1.3], [[0.3, 3], [1.3, 0.5]]],
    ['a plateau that differs only by rounding', [0.3, 0.1 + 0.2, 0.3], []],
  ])('counts %s', (_, readings, expected) => {
    expect(exactCount(readings)).toEqual(expected);
  });

  it('counts a range equal to the gate, whatever its rounding', () => {
    expect(exactCount([3.2, 8.2, 3.2], 5)).toEqual([[5, 1]]);
  });

  it('drops the ranges under the gate and changes no other', () => {
    const property = fc.property(series, fc.integer({ min: 1, max: 40 }), (readings, gate) => {
      expect(exactCount(readings, gate)).toEqual(exactCount(readings).filter(([range]) => range >= gate));
    });
    fc.assert(property, RUNS);
  });

  it('is the same for any cuts, with a restart and a report at each', () => {
    const cuts = fc.array(fc.nat(120), { maxLength: 12 });
    const property = fc.property(series, cuts, fc.constantFrom(0, 5, 40), (readings, at, gate) => {
      const edges = [0, ...at.sort((a, b) => a - b), readings.length];
      const rig = exactRig(gate);
      for (let i = 1; i < edges.length; i++)
        rig
          .feed(readings.slice(edges[i - 1], edges[i]))
          .restart()
          .report();
      expect(rig.gauge()).toEqual(exactRig(gate).feed(readings).gauge());
    });
    fc.assert(property, RUNS);
  });

  it('closes thousands of nested cycles with one reading', () => {
    const decay = Array.from({ length: 6000 }, (_, i) => (6000 - i) * (-1) ** i);
    const cycles = exactCount([-7000, ...decay, 7000, -7000]);
    expect(cycles).toHaveLength(3001);
    expect(cycles.every(([, count]) => count === 1)).toBe(true);
  });
});

describe('the binned count', () => {
  it.each([8, 10, 64, 100, 128])('counts a range of %d, on the edge of a bin, once', (range) => {
    expect(new FatigueRig().feed(constantCycles(range, 3)).gauge().cycles).toEqual([[range, 3]]);
  });

  it('keeps the number of cycles and the sum of their cubes', () => {
    const moment = (rows: number[][], power: number) => rows.reduce((sum, [range, n]) => sum + n * range ** power, 0);
    const property = fc.property(series, (readings) => {
      const [binned, exact] = [new FatigueRig().feed(readings).gauge().cycles, exactCount(readings, 5)];
      expect(moment(binned, 0)).toBe(moment(exact, 0));
      expect(Math.abs(moment(binned, 3) - moment(exact, 3))).toBeLessThanOrEqual(1e-4 * moment(exact, 3));
    });
    fc.assert(property, RUNS);
  });

  it('stays small with no gate and a vibration that never stops dying away', () => {
    const rig = new FatigueRig({ fatigue: { gateMicrostrain: 0 } });
    for (let block = 0; block < 100; block++) {
      rig.feed(
        Array.from({ length: 500 }, (_, i) => 100 * 0.9999 ** (500 * block + i) * (-1) ** i),
        { rateHz: 100 },
      );
    }
    expect(rig.gauge().totalCycles).toBe(49_999 / 2);
    expect(pack(rig.state).length).toBeLessThan(10_000);
  });
});
