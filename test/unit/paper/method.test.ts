import { describe, expect, it } from 'vitest';
import { createRandom } from '../../../src/simulate/random.js';
import { RIG_CRACK_PLACES } from '../../../src/simulate/strain/index.js';
import { channelValues } from '../../../streams/model/strain.js';
import { featureOf, fitPair } from '../../../streams/strain/paper/logistic.js';
import { PAPER_METHODS, runPaperMethod } from '../../../streams/strain/paper/method.js';
import { frameOf } from '../../support/health.js';
import { rigTests } from '../../support/paper.js';

const random = createRandom(1);
const cycle = (timeS: number) => 2 - 0.5 * Math.cos(0.4 * Math.PI * timeS);
const rig = (seconds: number, load: (timeS: number) => number, third = (strain: number) => strain, rateHz = 80) =>
  frameOf(seconds, rateHz, [
    (t) => 300 * load(t) + random.normal(),
    (t) => -120 * load(t) + random.normal(),
    (t) => third(80 * load(t)) + random.normal(),
    (t) => 150 * load(t) + random.normal(),
  ]);

describe("the paper's method", () => {
  it.each(RIG_CRACK_PLACES)('flags a crack at %s on the simulated rig', (place) => {
    const { baseline, record, channel } = rigTests(place, -0.2, 15, {});
    const { crack, pairs, gauges, points } = runPaperMethod('paper', [baseline], [record]);
    expect(crack).toBe(true);
    expect(pairs).toHaveLength(276);
    expect(Math.abs(points - 800)).toBeLessThan(10);
    expect(gauges.find((gauge) => gauge.channel === channel)?.meanAccuracy).toBeGreaterThan(0.9);
  });

  it.each(PAPER_METHODS)('%s names a gauge that changed, even one that reversed, and passes a sound rig', (method) => {
    const run = (gain: number) => runPaperMethod(method, [rig(20, cycle)], [rig(20, cycle, (strain) => gain * strain)]);
    expect(run(0.9)).toMatchObject({ crack: true, channel: 'G3' });
    expect(run(-1)).toMatchObject({ crack: true, channel: 'G3' });
    expect(run(1).crack).toBe(false);
  });

  it('takes the half of each cycle that its name says', () => {
    const tests = [[rig(20, cycle)], [rig(20, cycle, (strain) => (strain > 160 ? strain + 10 : strain))]] as const;
    const [whole, max, min] = PAPER_METHODS.map((method) => runPaperMethod(method, ...tests));
    expect([max.crack, min.crack]).toEqual([true, false]);
    expect(max.points / whole.points).toBeCloseTo(0.5, 2);
  });

  it('leaves out loading and unloading', () => {
    const ramped = (timeS: number) =>
      cycle(timeS) * Math.min(1, Math.max(0, timeS - 4) / 5, Math.max(0, 56 - timeS) / 5);
    const { pairs } = runPaperMethod('paper', [rig(60, cycle)], [rig(60, ramped)]);
    expect(Math.max(...pairs.map(({ accuracy }) => accuracy))).toBeLessThan(0.55);
  });

  it('is not swayed by a longer or faster baseline, or by missing readings', () => {
    const record = rig(15, cycle, undefined, 20);
    channelValues(record, 1).fill(Number.NaN);
    channelValues(record, 3)[100] = Number.NaN;
    const result = runPaperMethod('paper', [rig(100, cycle)], [record]);
    expect(result.crack).toBe(false);
    expect(result.gauges.map(({ channel }) => channel)).toEqual(['G1', 'G3', 'G4']);
  });

  it('refuses what is not a cyclic test of two or more gauges', () => {
    const baseline = [rig(20, cycle)];
    expect(() => runPaperMethod('paper', baseline, [rig(20, () => 0)])).toThrow(/record holds no steady load cycles/);
    expect(() => runPaperMethod('paper', baseline, [frameOf(20, 80, [cycle])])).toThrow(/share only 1/);
    expect(() => runPaperMethod('paper', [], baseline)).toThrow(/share only 0/);
  });
});

describe('a pair fit', () => {
  const fit = (first: number[], second: number[]) =>
    fitPair(featureOf(Float64Array.from(first)), featureOf(Float64Array.from(second)));

  it('finds the log odds of a two-by-two table', () => {
    const { weights, intercept, accuracy } = fit([0, 0, 0, 1, 0, 1, 1, 1], Array(8).fill(0.5));
    expect(weights[0]).toBeCloseTo(2 * Math.log(3), 3);
    expect(intercept).toBeCloseTo(-Math.log(3), 3);
    expect(accuracy).toBe(0.75);
  });

  it('stays finite on points that are separable, collinear or all alike', () => {
    expect(fit([0, 0.1, 0.9, 1], [0, 0.1, 0.9, 1])).toMatchObject({ accuracy: 1 });
    expect(fit([1, 1, 1, 1], [1, 1, 1, 1])).toEqual({ weights: [0, 0], intercept: 0, accuracy: 0.5 });
  });
});
