import { dot, median } from '../crack/matrix.js';
import { featureOf } from './logistic.js';
import { type Columns, rangeOf } from './pairs.js';

/** One load cycle, from one rise through the middle of its range to the next. Its first half holds the maximum. */
export interface Cycle {
  start: number;
  length: number;
}

/** The load must swing this share of its range past the middle, so that noise cannot end a cycle. */
const HYSTERESIS = 0.15;
/** A steady cycle's length and range are within this share of the usual ones. */
const STEADY_WITHIN = 0.15;
const SHORTEST_CYCLE_SAMPLES = 4;

/** Loading and unloading lie outside this part of a test. */
function middleHalf(values: Float64Array): Float64Array {
  return values.subarray(values.length >> 2, values.length - (values.length >> 2));
}

/** How each gauge moves with the liveliest one. Their weighted sum follows the load even if a crack reverses one. */
export function loadWeights(columns: Columns): number[] {
  const features = columns.map((column) => featureOf(middleHalf(column)));
  const leader = features.reduce((best, feature) => (feature.squares > best.squares ? feature : best));
  return features.map(({ values }) => dot(values, 0, leader.values, 0, values.length));
}

function loadOf(columns: Columns, weights: number[]): Float64Array {
  return columns[0].map((_, row) => columns.reduce((sum, column, gauge) => sum + weights[gauge] * column[row], 0));
}

function risesThroughMiddle(load: Float64Array): number[] {
  const { min, max } = rangeOf([middleHalf(load)]);
  const middle = (min + max) / 2;
  const margin = HYSTERESIS * (max - min);
  const rises: number[] = [];
  let low = false;
  let lastBelow = 0;
  load.forEach((value, row) => {
    if (value < middle) lastBelow = row;
    if (value < middle - margin) low = true;
    if (low && value > middle + margin) {
      rises.push(lastBelow + 1);
      low = false;
    }
  });
  return rises;
}

/** The whole cycles of a test, without its loading and unloading; none, unless most of its cycles are alike. */
export function steadyCycles(columns: Columns, weights: number[]): Cycle[] {
  const load = loadOf(columns, weights);
  const rises = risesThroughMiddle(load);
  const cycles = rises.slice(1).map((end, index) => {
    const { min, max } = rangeOf([load.subarray(rises[index], end)]);
    return { start: rises[index], length: end - rises[index], range: max - min };
  });
  const usualLength = median(cycles.map(({ length }) => length));
  const usualRange = median(cycles.map(({ range }) => range));
  const steady = cycles.filter(
    ({ length, range }) =>
      Math.abs(length - usualLength) <= Math.max(1, STEADY_WITHIN * usualLength) &&
      Math.abs(range - usualRange) <= STEADY_WITHIN * usualRange,
  );
  return 2 * steady.length > cycles.length && usualLength >= SHORTEST_CYCLE_SAMPLES ? steady : [];
}
