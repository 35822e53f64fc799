import { expect, it } from 'vitest';
import { comparePairs } from '../../streams/strain/paper/pairs.js';
import { columnsOf, fitWithScikitLearn, rigTests } from '../support/paper.js';

it.each([0, -0.02, -0.5])('fits every pair as scikit-learn does, for a change of %f', (change) => {
  const { baseline, record } = rigTests('F-6', change, 5, { seed: 7 });
  const [before, after] = [columnsOf(baseline), columnsOf(record)];
  const [{ fits }] = fitWithScikitLearn(before, after, [{ solver: 'newton-cholesky', tol: 1e-13 }]);
  const { pairs } = comparePairs(baseline.channels, before, after);
  expect(fits).toHaveLength(276);
  fits.forEach(({ weights, intercept, accuracy }, index) => {
    const ours = pairs[index];
    const error = Math.hypot(weights[0] - ours.weights[0], weights[1] - ours.weights[1], intercept - ours.intercept);
    expect(error / Math.hypot(...weights, intercept)).toBeLessThan(1e-3);
    // A point that lies on the line may fall either way.
    expect(Math.round(800 * Math.abs(accuracy - ours.accuracy))).toBeLessThanOrEqual(1);
  });
});
