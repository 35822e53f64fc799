import { expect, it } from 'vitest';
import { exactCount } from '../support/fatigue.js';
import { damageErrors, referenceResults, trafficSeries } from '../support/fatigue-reference.js';

it('counts random series as the rainflow package does', () => {
  const series = Array.from({ length: 200 }, (_, seed) =>
    trafficSeries(seed, 10 + 5 * seed, 50, [5, 1, 0.1, 1e-6][seed % 4]),
  );
  const expected = referenceResults(series).map(({ cycles }) => cycles.filter(([range]) => range > 0));
  expect(series.map((readings) => exactCount(readings))).toEqual(expected);
});

it('sums damage within 0.1% of fatpack, also when the category is set afterwards', () => {
  const series = [400, 800, 1500].map((peak) => trafficSeries(peak, 100_000, peak, 0.01));
  const errors = referenceResults(series).flatMap(({ damage }, i) => damageErrors(series[i], damage));
  expect(Math.max(...errors.map(({ counted }) => counted))).toBeLessThan(1e-9);
  expect(Math.max(...errors.map(({ recomputed }) => recomputed))).toBeLessThan(1e-3);
});
