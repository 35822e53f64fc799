import { lender } from '../../model/lender.js';
import { sameItems } from '../../model/same-items.js';
import { sumBetween } from '../../model/series.js';
import { dotAllRows, isAscending, sumOf } from './matrix.js';
import { largest, type Swing } from './swings.js';

/** All that the detector keeps of a stretch of time: sums of products between the gauges that were sound throughout. */
export interface Segment {
  fromMs: number;
  toMs: number;
  /** Ascending gauge numbers. Segments share the list, so it is never changed. */
  gauges: number[];
  /** The lower triangle, row after row, in microstrain². */
  products: Float32Array;
  rows: number;
  /** The mean over the gauges of their sums of squares. */
  load: number;
  /** The sum of the squared loads of the blocks merged here. It tells a few heavy loads from many light ones. */
  loadSquares: number;
  /** The part of `load` that changes little within a window, as a held lift does. */
  slowLoad: number;
  /** The largest swings of its blocks, where they are kept. */
  swings?: Swing[];
}

/** A window whose means hold less than this share of its load has them taken out. */
const CENTRED_BELOW = 0.3;
/** A lift lasts for about three loaded blocks. */
const LEAST_BRISKNESS = 1 / 3;
const SLOW_BRISKNESS = 0.6;

const borrowMatrix = lender(Float64Array);

/** Where the product of a segment's `a`th and `b`th gauges is kept. */
export function productIndex(a: number, b: number): number {
  return a > b ? (a * (a + 1)) / 2 + b : (b * (b + 1)) / 2 + a;
}

/** One window as a segment. `values` holds `rows` readings for each of `gauges`, which may come in any order. */
export function segmentOf(fromMs: number, toMs: number, gauges: number[], values: Float64Array, rows: number): Segment {
  const size = gauges.length;
  const square = dotAllRows(values, values, size, borrowMatrix(size * size));
  const sums = gauges.map((_, c) => sumBetween(values, c * rows, (c + 1) * rows));
  const slowSquares = sumOf(sums, (sum) => sum * sum) / rows;
  let squares = 0;
  for (let a = 0; a < size; a++) squares += square[a * size + a];
  // Under brisk loading the means hold little but the filter's memory of any step, as when a member gives way.
  const centring = slowSquares < CENTRED_BELOW * squares ? 1 / rows : 0;
  const products = new Float32Array(productIndex(size, 0));
  for (let a = 0, next = 0; a < size; a++) {
    for (let b = 0; b <= a; b++) products[next++] = square[a * size + b] - centring * sums[a] * sums[b];
  }
  const slowLoad = slowSquares / size;
  const asGiven = asOneBlock({
    fromMs,
    toMs,
    gauges,
    products,
    rows,
    load: 0,
    loadSquares: 0,
    slowLoad,
    swings: undefined,
  });
  if (isAscending(gauges)) return asGiven;
  return restrict(
    asGiven,
    gauges.toSorted((a, b) => a - b),
  );
}

/** Makes a new segment count as a single loading, however it was put together. */
export function asOneBlock(segment: Segment): Segment {
  let squares = 0;
  for (let a = 0; a < segment.gauges.length; a++) squares += segment.products[productIndex(a, a)];
  segment.load = squares / Math.max(1, segment.gauges.length);
  segment.loadSquares = segment.load * segment.load;
  return segment;
}

/** A gauge's sum of squares, or NaN if the segment lacks it. */
export function squaresOf(segment: Segment, gauge: number): number {
  const at = segment.gauges.indexOf(gauge);
  return at < 0 ? Number.NaN : segment.products[productIndex(at, at)];
}

export function peakRms(segment: Segment): number {
  let peak = 0;
  for (let a = 0; a < segment.gauges.length; a++) peak = Math.max(peak, segment.products[productIndex(a, a)]);
  return Math.sqrt(peak / segment.rows);
}

export function hasGauges(segment: Segment, gauges: readonly number[]): boolean {
  return gauges.every((gauge) => segment.gauges.includes(gauge));
}

/** Keeps only `gauges`, all of which the segment must have. */
export function restrict(segment: Segment, gauges: readonly number[]): Segment {
  if (sameItems(segment.gauges, gauges)) return segment;
  const at = gauges.map((gauge) => segment.gauges.indexOf(gauge));
  const products = new Float32Array(productIndex(gauges.length, 0));
  let next = 0;
  for (let a = 0; a < at.length; a++) {
    for (let b = 0; b <= a; b++) products[next++] = segment.products[productIndex(at[a], at[b])];
  }
  const swings = segment.swings?.map((swing) => Float32Array.from(at, (k) => swing[k]));
  return { ...segment, gauges: [...gauges], products, swings };
}

export function withoutGauge(segment: Segment, gauge: number): Segment {
  const others = segment.gauges.filter((other) => other !== gauge);
  return restrict(segment, others);
}

/** The sum of one or more segments, over the gauges that all of them have. */
export function merge(segments: readonly Segment[]): Segment {
  let gauges = segments[0].gauges;
  for (const segment of segments) {
    if (!sameItems(segment.gauges, gauges)) gauges = gauges.filter((gauge) => segment.gauges.includes(gauge));
  }
  const sum = {
    fromMs: Infinity,
    toMs: -Infinity,
    gauges,
    products: new Float32Array(productIndex(gauges.length, 0)),
    rows: 0,
    load: 0,
    loadSquares: 0,
    slowLoad: 0,
    swings: undefined,
  };
  for (const segment of segments) addSegment(sum, restrict(segment, gauges));
  return sum;
}

/** Adds a segment to one of the same gauges. */
export function addSegment(sum: Segment, segment: Segment): Segment {
  addInto(sum.products, segment.products);
  sum.fromMs = Math.min(sum.fromMs, segment.fromMs);
  sum.toMs = Math.max(sum.toMs, segment.toMs);
  sum.rows += segment.rows;
  sum.load += segment.load;
  sum.slowLoad += segment.slowLoad;
  sum.loadSquares += segment.loadSquares;
  return sum;
}

function addInto(sums: Float32Array, added: Float32Array): void {
  for (let i = 0; i < sums.length; i++) sums[i] += added[i];
}

/** The sum of some segments that is to be stored, and so keeps swings. */
export function mergeToKeep(segments: readonly Segment[]): Segment {
  const sum = merge(segments);
  sum.swings = largest(segments.flatMap((segment) => restrict(segment, sum.gauges).swings ?? []));
  return sum;
}

/** Weights a segment down to at most `load`, so that one exceptional loading cannot outvote the rest. */
export function capLoad(segment: Segment, load: number): Segment {
  if (segment.load <= load) return segment;
  const weight = load / segment.load;
  const products = segment.products.slice();
  for (let i = 0; i < products.length; i++) products[i] *= weight;
  return {
    ...segment,
    products,
    rows: segment.rows * weight,
    slowLoad: segment.slowLoad * weight,
    load,
    loadSquares: segment.loadSquares * weight * weight,
  };
}

/** The products between `gauges` as a square matrix, with zeros for those that the segment lacks. */
export function toMatrix(segment: Segment, gauges: readonly number[]): Float64Array {
  const size = gauges.length;
  const at = sameItems(segment.gauges, gauges) ? undefined : gauges.map((gauge) => segment.gauges.indexOf(gauge));
  const matrix = new Float64Array(size * size);
  for (let a = 0; a < size; a++) {
    for (let b = 0; b <= a; b++) {
      if (at && (at[a] < 0 || at[b] < 0)) continue;
      const product = segment.products[at ? productIndex(at[a], at[b]) : productIndex(a, b)];
      matrix[a * size + b] = product;
      matrix[b * size + a] = product;
    }
  }
  return matrix;
}

/**
 * Merges the cheapest pairs until `count` segments remain. A segment pairs with the next one that has the same gauges,
 * so that a spell with a faulty gauge does not cost that gauge its sound spells too.
 */
export function compact(segments: Segment[], count: number, cost: (a: Segment, b: Segment) => number): void {
  while (segments.length > count) {
    const [first, second] = cheapestPair(segments, cost, true) ?? cheapestPair(segments, cost, false) ?? [0, 1];
    segments[first] = mergeToKeep([segments[first], segments[second]]);
    segments.splice(second, 1);
  }
}

function cheapestPair(
  segments: Segment[],
  cost: (a: Segment, b: Segment) => number,
  alike: boolean,
): [number, number] | undefined {
  let cheapest: [number, number] | undefined;
  let least = Number.POSITIVE_INFINITY;
  for (let i = 0; i < segments.length; i++) {
    let j = i + 1;
    while (alike && j < segments.length && !sameItems(segments[i].gauges, segments[j].gauges)) j++;
    if (j === segments.length) continue;
    const price = cost(segments[i], segments[j]);
    if (!cheapest || price < least) [cheapest, least] = [[i, j], price];
  }
  return cheapest;
}

/** Large structures keep fewer segments, since each grows with the square of the number of gauges. */
export function segmentsToKeep(gauges: number): number {
  return gauges > 64 ? 12 : 24;
}

/** How much of a separate loading each block is worth: nearly one for a crossing, a fraction for part of a slow lift. */
export function briskness({ load, slowLoad }: Segment): number {
  return Math.min(1, Math.max(LEAST_BRISKNESS, 1 - slowLoad / load));
}

/** Whether its loads dwell, as lifts do and crossings do not. */
export function isSlow(segment: Segment): boolean {
  return briskness(segment) < SLOW_BRISKNESS;
}
