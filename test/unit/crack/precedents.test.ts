import { describe, expect, it } from 'vitest';
import { createRandom, type Random } from '../../../src/simulate/random.js';
import { fitBaseline } from '../../../streams/strain/crack/baseline.js';
import { typicalMargin } from '../../../streams/strain/crack/margin.js';
import { matchGauges } from '../../../streams/strain/crack/matching.js';
import { solve } from '../../../streams/strain/crack/matrix.js';
import { mergeToKeep, type Segment, segmentOf, withoutGauge } from '../../../streams/strain/crack/segment.js';
import { swingOf } from '../../../streams/strain/crack/swings.js';

const GAUGES = [0, 1, 2, 3];
const OUTER = 3;
const MIN_CHANGE = 0.02;

/** A lift on a cantilever: shear and two moments near the root, and a member that only the outer third strains. */
function lift(random: Random, gains: number[], reach = [0.3, 1]): Segment {
  const [load, at] = [random.uniform(100, 300), random.uniform(reach[0], reach[1])];
  const influence = [1, 2 * at, 2 * (at - 0.2), Math.min(1, Math.max(0, 10 * (at - 0.7)))];
  const swing = influence.map((share, k) => (gains[k] ?? 1) * load * share + random.normal(0, 0.5));
  const values = Float64Array.from(swing.flatMap((reading) => [reading, -reading]));
  return { ...segmentOf(0, 1, GAUGES, values, 2), swings: [Float32Array.from(swing)] };
}

function lifts(seed: number, count: number, gains: number[] = [], reach?: number[]) {
  const random = createRandom(seed);
  return Array.from({ length: count }, () => lift(random, gains, reach));
}

const folds = Array.from({ length: 24 }, (_, fold) => mergeToKeep(lifts(fold, 8)));
const baseline = fitBaseline(folds);
if (!baseline) throw new Error('No baseline.');

function matchOuter(segments: Segment[], against = baseline) {
  const spans = segments.map((segment) => ({ segment, steps: 1, loadings: 1 }));
  return against && matchGauges(against, spans, [OUTER], [], MIN_CHANGE).at(0);
}

describe('precedents', () => {
  it('measure a gauge that its virtual partner cannot', () => {
    expect(typicalMargin(baseline, OUTER, 1)).toBeGreaterThan(0.1);
    const matched = matchOuter(lifts(100, 30, [1, 1, 1, 0.9]));
    expect(matched?.change).toBeCloseTo(-0.1, 1.7);
    expect(matched?.margin).toBeLessThan(0.05);
  });

  it('show no change when the loads keep to one spot', () => {
    const matched = matchOuter(lifts(101, 30, [], [0.8, 0.85]));
    expect(Math.abs(matched?.change ?? 1)).toBeLessThan(matched?.margin ?? 0);
  });

  it('say nothing of a gauge that no load reached, or from two lifts', () => {
    expect(matchOuter(lifts(102, 30, [], [0.3, 0.6]))).toBeUndefined();
    expect(matchOuter(lifts(103, 2, [1, 1, 1, 0.5], [0.9, 1]))).toBeUndefined();
  });

  it('do without a gauge that is set aside', () => {
    const partial = lifts(104, 100, [1, 1, 1, 0.9]).map((segment) => withoutGauge(segment, 1));
    expect(matchOuter(partial)?.change).toBeCloseTo(-0.1, 1.5);
  });

  it('are absent from a baseline that was stored without swings', () => {
    const stored = fitBaseline(folds.map(({ swings: _, ...fold }) => fold));
    expect(stored?.gauges).toEqual(GAUGES);
    expect(matchOuter(lifts(105, 30), stored)).toBeUndefined();
  });
});

it('a swing ends in the latest block, reaches further back under a slow load, and lists the gauges in ascending order', () => {
  const windows = [
    [900, 0],
    [-900, 0],
    [10, 1],
    [50, 7],
    [20, 2],
  ];
  expect([...swingOf({ gauges: [5, 2], windows }, true)]).toEqual([7, 950]);
  expect([...swingOf({ gauges: [5, 2], windows }, false)]).toEqual([6, 40]);
});

it('solve solves a positive definite system from its lower triangle', () => {
  const solution = Float64Array.of(8, 13, 14);
  solve(Float64Array.of(4, 0, 0, 2, 4, 0, 0, 1, 4), solution, 3);
  expect([...solution]).toEqual([1, 2, 3].map((x) => expect.closeTo(x, 12)));
});
