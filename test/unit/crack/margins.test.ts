import { describe, expect, it } from 'vitest';
import { createRandom } from '../../../src/simulate/random.js';
import { type Baseline, fitBaseline } from '../../../streams/strain/crack/baseline.js';
import { explain } from '../../../streams/strain/crack/explain.js';
import { typicalMargin } from '../../../streams/strain/crack/margin.js';
import { segmentOf } from '../../../streams/strain/crack/segment.js';

const GAUGES = [...Array(12).keys()];
const ROWS = 400;

interface Loading {
  /** How far each gauge's response is from its usual one, as a standard deviation. */
  oddness?: number;
  /** The size of a load that only gauge 0 feels. */
  local?: number;
  gain?: number;
  noise?: number;
}

/** One fold, under two loads that every gauge feels. `gain` is for gauge 0. */
function loading(seed: number, { oddness = 0.005, local = 0, gain = 1, noise = 0.1 }: Loading = {}) {
  const random = createRandom(seed);
  const loads = Array.from({ length: ROWS }, () => [random.normal(0, 50), random.normal(0, 10)]);
  const values = GAUGES.flatMap((k) => {
    const [scale, own] = [random.normal(1, oddness) * (k === 0 ? gain : 1), k === 0 ? local : 0];
    return loads.map(([a, b]) => scale * (a + b * (k - 5)) + random.normal(0, own) + random.normal(0, noise));
  });
  return segmentOf(seed, seed + 1, GAUGES, Float64Array.from(values), ROWS);
}

const baselineOf = (at: (fold: number) => Loading) =>
  fitBaseline(Array.from({ length: 24 }, (_, fold) => loading(fold, at(fold)))) as Baseline;

describe('the scatter of a gauge', () => {
  it('is not set by one odd loading in the baseline', () => {
    const worst = ({ heldOut }: Baseline) => Math.max(...heldOut.map(({ scatter }) => scatter));
    // As it stands, an error of 30% in one fold of 24 is a scatter of 6%.
    expect(worst(baselineOf((fold) => (fold === 7 ? { oddness: 0.3 } : {})))).toBeLessThan(0.015);
  });
});

describe('the margin', () => {
  it('is wider for a changed gauge while the other gauges fit badly too', () => {
    const baseline = baselineOf(() => ({ oddness: 0.03 }));
    const marginAt = (oddness: number) =>
      explain(baseline, loading(99, { oddness, gain: 1.5 }), [0], 0.001).moved[0].margin;
    expect(marginAt(0.1)).toBeGreaterThan(2 * marginAt(0.03));
  });

  it('is narrower where a residual is steady noise than where some loads bring it', () => {
    const steady = baselineOf(() => ({ local: 10 }));
    const fitful = baselineOf((fold) => ({ local: (fold % 2) * 10 * Math.SQRT2 }));
    expect(steady.heldOut[0].residualSquares / fitful.heldOut[0].residualSquares).toBeCloseTo(1, 0.5);
    expect(typicalMargin(steady, 0, 1)).toBeLessThan(0.7 * typicalMargin(fitful, 0, 1));
  });
});
