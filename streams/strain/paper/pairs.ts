import { featureOf, fitPair, type PairFit } from './logistic.js';

/** For each gauge, its readings at the same instants. */
export type Columns = Float64Array[];

export interface Range {
  min: number;
  max: number;
}

export interface PairResult extends PairFit {
  channels: [string, string];
}

export interface PaperResult {
  /** The paper's rule: some pair is told apart with an accuracy of 70% or more. */
  crack: boolean;
  /** The gauge with the highest mean accuracy over its pairs. The paper itself gives no rule for this. */
  channel: string;
  gauges: { channel: string; meanAccuracy: number }[];
  /** Each pair once. Swapping its gauges gives the same fit, so these are half of the paper's ordered pairs. */
  pairs: PairResult[];
  /** The points of each class in each fit. */
  points: number;
}

export const CRACK_ACCURACY = 0.7;

/** One range for every gauge, baseline and current alike: scaling each by itself would erase the change. */
export function rangeOf(columns: Columns): Range {
  let min = Number.POSITIVE_INFINITY;
  let max = Number.NEGATIVE_INFINITY;
  for (const column of columns) {
    for (let row = 0; row < column.length; row++) {
      if (column[row] < min) min = column[row];
      if (column[row] > max) max = column[row];
    }
  }
  return { min, max };
}

/** One gauge's baseline and current readings end to end, scaled so that the range runs from 0 to 1. */
export function normalised(baseline: Float64Array, current: Float64Array, { min, max }: Range): Float64Array {
  const points = new Float64Array(baseline.length + current.length);
  points.set(baseline);
  points.set(current, baseline.length);
  const scale = max > min ? 1 / (max - min) : 0;
  for (let point = 0; point < points.length; point++) points[point] = (points[point] - min) * scale;
  return points;
}

/** Fits every pair of gauges. Both classes must have as many rows, or guessing the larger would look accurate. */
export function comparePairs(
  channels: readonly string[],
  baseline: Columns,
  current: Columns,
  range: Range = rangeOf([...baseline, ...current]),
): PaperResult {
  const features = channels.map((_, gauge) => featureOf(normalised(baseline[gauge], current[gauge], range)));
  const gauges = channels.map((channel) => ({ channel, meanAccuracy: 0 }));
  const pairs: PairResult[] = [];
  for (let first = 0; first < channels.length; first++) {
    for (let second = first + 1; second < channels.length; second++) {
      const { weights, intercept, accuracy } = fitPair(features[first], features[second]);
      pairs.push({ channels: [channels[first], channels[second]], weights, intercept, accuracy });
      gauges[first].meanAccuracy += accuracy / (channels.length - 1);
      gauges[second].meanAccuracy += accuracy / (channels.length - 1);
    }
  }
  return {
    crack: pairs.some(({ accuracy }) => accuracy >= CRACK_ACCURACY),
    channel: gauges.reduce((best, gauge) => (gauge.meanAccuracy > best.meanAccuracy ? gauge : best)).channel,
    gauges,
    pairs,
    points: baseline[0].length,
  };
}
