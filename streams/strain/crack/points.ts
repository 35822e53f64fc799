import { sumOf } from './matrix.js';
import { type Partners, responseIn } from './partners.js';

/** A gauge's change against its partner over one stretch of time, weighted by the partner's sum of squares. */
export interface ChangePoint {
  change: number;
  weight: number;
}

/** A gauge's point in each of some segments, given as matrices. */
export function changePoints(partners: Partners, place: number, matrices: Float64Array[]): ChangePoint[] {
  return matrices.map((matrix) => {
    const { change, partnerSquares } = responseIn(partners, place, matrix);
    return { change, weight: partnerSquares };
  });
}

export function weightOf(points: ChangePoint[]): number {
  let sum = 0;
  for (const { weight } of points) sum += weight;
  return sum;
}

/** How many points of equal weight some points are worth. */
export function effectiveCount(points: ChangePoint[]): number {
  return weightOf(points) ** 2 / sumOf(points, ({ weight }) => weight * weight);
}

export function meanChange(points: ChangePoint[]): number {
  return sumOf(points, ({ change, weight }) => change * weight) / weightOf(points);
}

export function weightedMedian(points: ChangePoint[]): number {
  const ascending = points.toSorted((a, b) => a.change - b.change);
  let at = 0;
  for (let left = weightOf(points) / 2; left > ascending[at].weight; ) left -= ascending[at++].weight;
  return ascending[at].change;
}

/** The root mean square of the changes. */
export function scatterOf(points: ChangePoint[]): number {
  return Math.sqrt(sumOf(points, ({ change, weight }) => change * change * weight) / weightOf(points));
}

/** Where the run of latest points starts that departs most surely from no change. */
export function onsetOf(points: ChangePoint[]): number {
  const runs = points.map((_, first) => points.slice(first));
  const sureness = runs.map((run) => meanChange(run) ** 2 * weightOf(run) || 0);
  return sureness.indexOf(Math.max(...sureness));
}
