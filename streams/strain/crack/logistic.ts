import { sumOf } from './matrix.js';
import { type ChangePoint, weightOf } from './points.js';

export interface Separation {
  /** The share of points on the right side of the line, with baseline and current points counting equally. */
  accuracy: number;
  /** The change at which the decision line lies. NaN when the two cannot be told apart at all. */
  boundary: number;
}

interface Labelled {
  x: number;
  weight: number;
  label: number;
}

/** The accuracy that a change exactly as large as the margin reaches. */
export const ACCURACY_AT_MARGIN = 0.7;
/** Three-point Gauss-Hermite rule: offsets in standard deviations, and their weights. */
const OFFSETS = [-Math.sqrt(3), 0, Math.sqrt(3)];
const SHARES = [1 / 6, 2 / 3, 1 / 6];
/** `sigmoid(PROBIT * z)` is within 0.01 of the normal distribution function. */
const PROBIT = 1.702;
const PENALTY = 1e-3;
const NEWTON_STEPS = 8;

const sigmoid = (x: number): number => 1 / (1 + Math.exp(-x));
const logit = (share: number): number => Math.log(share / (1 - share));

/** The change, in margins, that it takes to reach an accuracy when the points themselves do not scatter. */
export function marginsToReach(accuracy: number): number {
  return logit(Math.min(accuracy, 1 - 1e-6)) / logit(ACCURACY_AT_MARGIN);
}

/**
 * Fits the logistic regression that tells a pair's baseline points from its current ones. Its one feature, the change
 * in the pair's ratio, does not depend on the load. A ratio is only known to within `margin`, so each point counts as
 * a normal spread around its value: otherwise a clean signal would make any trifling change perfectly separable.
 */
export function separate(baseline: ChangePoint[], current: ChangePoint[], margin: number): Separation {
  const deviation = (margin * PROBIT) / (2 * logit(ACCURACY_AT_MARGIN));
  const labelled = (group: ChangePoint[], label: number): Labelled[] => {
    const total = 2 * weightOf(group);
    return group.map(({ change, weight }) => ({ x: change / deviation, weight: weight / total, label }));
  };
  const points = labelled(baseline, 0).concat(labelled(current, 1));
  const { slope, intercept } = fit(points);
  const boundary = -intercept / slope;
  if (!Number.isFinite(boundary)) return { accuracy: 0.5, boundary: Number.NaN };
  const accuracy = sumOf(
    points,
    ({ x, weight, label }) => weight * sigmoid(PROBIT * (x - boundary) * Math.sign(slope) * (2 * label - 1)),
  );
  return { accuracy: Math.round(accuracy * 1e4) / 1e4, boundary: boundary * deviation };
}

/** Newton's method on the logistic loss. */
function fit(points: Labelled[]): { slope: number; intercept: number } {
  let slope = 0;
  let intercept = 0;
  for (let step = 0; step < NEWTON_STEPS; step++) {
    let [bySlope, byIntercept, xx, x1, ones] = [PENALTY * slope, 0, PENALTY, 0, 0];
    for (const point of points) {
      for (let i = 0; i < OFFSETS.length; i++) {
        const share = SHARES[i];
        const x = point.x + OFFSETS[i];
        const probability = sigmoid(slope * x + intercept);
        const error = point.weight * share * (probability - point.label);
        const curvature = point.weight * share * probability * (1 - probability);
        bySlope += error * x;
        byIntercept += error;
        xx += curvature * x * x;
        x1 += curvature * x;
        ones += curvature;
      }
    }
    const determinant = xx * ones - x1 * x1;
    const slopeStep = (ones * bySlope - x1 * byIntercept) / determinant;
    slope -= slopeStep;
    intercept -= (xx * byIntercept - x1 * bySlope) / determinant;
    if (Math.abs(slopeStep) < 0.01 * Math.abs(slope)) break;
  }
  return { slope, intercept };
}
