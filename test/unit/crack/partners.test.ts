import { describe, expect, it } from 'vitest';
import { createRandom } from '../../../src/simulate/random.js';
import { marginsToReach, separate } from '../../../streams/strain/crack/logistic.js';
import { compare, dropReference, learnPartners, responseOf } from '../../../streams/strain/crack/partners.js';
import { compact, segmentOf, toMatrix } from '../../../streams/strain/crack/segment.js';

const GAUGES = [0, 1, 2, 3, 4, 5];
const ROWS = 2000;

/** Six gauges under two independent loads. */
function loaded(seed: number, gains: number[] = []) {
  const random = createRandom(seed);
  const loads = Array.from({ length: ROWS }, () => [random.normal(0, 50), random.normal(0, 30)]);
  const values = GAUGES.flatMap((k) => loads.map(([a, b]) => (gains[k] ?? 1) * (a + b * (k - 2)) + random.normal()));
  return segmentOf(0, 1, GAUGES, Float64Array.from(values), ROWS);
}

describe('virtual partners', () => {
  const partners = learnPartners(toMatrix(loaded(1), GAUGES), GAUGES.length);
  const changed = loaded(2, [1, 0.9]);

  it('measure a gain, and clear the other gauges once the changed one is dropped', () => {
    const comparison = compare(partners, toMatrix(changed, GAUGES));
    expect(Math.abs(responseOf(comparison, 0).change)).toBeGreaterThan(0.02);
    dropReference(comparison, 1);
    for (const k of GAUGES) expect(responseOf(comparison, k).change).toBeCloseTo(k === 1 ? -0.1 : 0, 2);
  });

  it('are the same with gauges dropped as when learned without them', () => {
    const kept = [0, 2, 3, 5];
    const dropped = compare(partners, toMatrix(changed, GAUGES));
    dropReference(dropped, 4);
    dropReference(dropped, 1);
    const relearned = compare(learnPartners(toMatrix(loaded(1), kept), kept.length), toMatrix(changed, kept));
    for (const [place, k] of kept.entries()) {
      expect(responseOf(dropped, k).change).toBeCloseTo(responseOf(relearned, place).change, 5);
      expect(dropped.unexplained[k] / relearned.unexplained[place]).toBeCloseTo(1, 3);
    }
  });
});

describe('segments', () => {
  it('do not depend on the order of the gauges', () => {
    const forwards = segmentOf(0, 1, [0, 1], Float64Array.of(1, 2, 3, 7), 2);
    expect(segmentOf(0, 1, [1, 0], Float64Array.of(3, 7, 1, 2), 2)).toEqual(forwards);
  });

  it('merge without losing a gauge that one of them lacks', () => {
    const segments = [[0, 1], [0], [0, 1]].map((gauges, at) =>
      segmentOf(at, at + 1, gauges, Float64Array.from(gauges).fill(1), 1),
    );
    compact(segments, 2, (a, b) => a.load + b.load);
    expect(segments.map(({ gauges, rows }) => [gauges, rows])).toEqual([
      [[0, 1], 2],
      [[0], 1],
    ]);
  });
});

describe('the logistic regression', () => {
  const around = (change: number, scatter = 0) =>
    [-1, 0, 1].map((step) => ({ change: change + step * scatter, weight: 1 }));

  it.each([0.6, 0.7, 0.9])('reaches an accuracy of %d at the stated change, with its line halfway', (accuracy) => {
    const change = -0.04 * marginsToReach(accuracy);
    const fitted = separate(around(0), around(change), 0.04);
    expect(fitted.accuracy).toBeCloseTo(accuracy, 2);
    expect(fitted.boundary).toBeCloseTo(change / 2, 3);
  });

  it('is at chance with no change, and is held back by scattered points', () => {
    expect(separate(around(0), around(0), 0.04).accuracy).toBeCloseTo(0.5, 2);
    expect(separate(around(0), around(0.05), 0.04).accuracy).toBeGreaterThan(0.7);
    expect(separate(around(0, 0.1), around(0.05, 0.1), 0.04).accuracy).toBeLessThan(0.65);
  });

  it('stays finite for a huge change and for a blind gauge', () => {
    expect(separate(around(0), around(-1), 0.02).accuracy).toBe(1);
    expect(separate(around(0), around(-1), Infinity).accuracy).toBe(0.5);
  });
});
