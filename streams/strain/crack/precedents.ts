import { lender } from '../../model/lender.js';
import type { Baseline } from './baseline.js';
import { dot, dotRows, solve, sumOf } from './matrix.js';
import { MAX_GAUGES_WITH_SWINGS, type Swing, sizeOf } from './swings.js';

/**
 * The baseline's swings, to predict a gauge from loadings like the one at hand. No one set of weights predicts a member
 * that only some load positions strain. But the other gauges tell where the load is, and a few precedents from about
 * there do. Gauges are counted by their place in the baseline.
 */
export interface Precedents {
  /** What each gauge is multiplied by, so that all count about equally. */
  scales: number[];
  /** 1 for the gauges by which loadings are compared, and 0 for the others. */
  isReference: number[];
  /** A scaled swing in each row. */
  rows: Float64Array;
  /** Each row's sum of squares over the references. */
  squares: number[];
  /** The fold that each row came from. */
  folds: number[];
  /** A scaled swing with a smaller sum of squares is mostly noise. */
  leastSize: number;
}

/** A scaled swing, ready to be compared. */
export interface Query {
  values: Float64Array;
  /** Its sum of squares, and its product with each row, over the references. */
  squares: number;
  products: Float64Array;
}

interface Nearest {
  /** Closest first. */
  rows: number[];
  /** The squared sine of the angle to each. */
  angles: number[];
}

/** One gauge in one swing. Its reading is a share of the size of the references' swing. */
export interface Prediction extends Nearest {
  predicted: number;
  error: number;
  /** How far the precedents are from covering the swing. The squared error grows in proportion. */
  distance: number;
}

const NEIGHBOURS = 10;
const LEAST_PRECEDENTS = 40;
/** No swing is trusted to better than 1% of its size... */
const RIDGE = 1e-4;
/** ...nor to stand for another to better than this share of the squared sine between them. */
const CURVATURE = 0.3;
/** A gauge is scaled up no further than if it had this share of the mean square of all. */
const LEAST_SQUARES_SHARE = 0.04;
/** Swings count from this share of the size of a large one. */
const LEAST_SIZE_SHARE = 0.15;
const LARGE_QUANTILE = 0.9;

/** Each gauge of a swing asks about much the same rows. Their queries are too large to keep for every structure. */
let lastAsked: { precedents: Precedents; byRow: Map<number, Query> } | undefined;
const borrowProducts = lender(Float64Array);
/** Working memory of `predict`. */
const directions = new Float64Array(NEIGHBOURS * MAX_GAUGES_WITH_SWINGS);
const system = new Float64Array(NEIGHBOURS * NEIGHBOURS);
const [readings, targets, shares] = [0, 0, 0].map(() => new Float64Array(NEIGHBOURS));

/** The precedents, compared by all gauges but those at some places. Undefined if the baseline has too few swings. */
export function collectPrecedents({ folds, gauges }: Baseline, leftOut: number[]): Precedents | undefined {
  if (gauges.length > MAX_GAUGES_WITH_SWINGS) return undefined;
  const all = folds.flatMap(({ swings = [] }, fold) => swings.map((swing) => ({ swing, fold })));
  const squares = gauges.map((_, place) => sumOf(all, ({ swing }) => swing[place] ** 2));
  const floor = (LEAST_SQUARES_SHARE * sumOf(squares, (one) => one || 0)) / gauges.length;
  const scales = squares.map((one) => (one + floor) ** -0.5 || 0);
  const isReference = scales.map((scale, place) => Number(scale > 0 && !leftOut.includes(place)));
  const scaled = all.map(({ swing, fold }) => ({ values: scales.map((scale, k) => scale * swing[k] || 0), fold }));
  const sizes = scaled.map(({ values }) => sizeOf(values)).sort((a, b) => a - b);
  const leastSize = LEAST_SIZE_SHARE ** 2 * sizes[Math.floor(LARGE_QUANTILE * sizes.length)];
  const kept = scaled.filter(({ values }) => sizeOf(values) > leastSize);
  if (kept.length < LEAST_PRECEDENTS) return undefined;
  const rows = new Float64Array(kept.length * gauges.length);
  for (const [row, { values }] of kept.entries()) rows.set(values, row * gauges.length);
  return {
    scales,
    isReference,
    rows,
    squares: kept.map(({ values }) => sizeOf(values.map((value, k) => value * isReference[k]))),
    folds: kept.map(({ fold }) => fold),
    leastSize,
  };
}

/** A new swing as a query, unless it is too small. `at` says where it holds each gauge, or -1 for one that it lacks. */
export function queryOfSwing(precedents: Precedents, swing: Swing, at: number[]): Query | undefined {
  const values = precedents.scales.map((scale, place) => (at[place] < 0 ? 0 : scale * swing[at[place]]));
  return sizeOf(values) > precedents.leastSize
    ? queryOf(precedents, new Float64Array(values), new Float64Array(precedents.folds.length))
    : undefined;
}

/** One of the precedents as a query, which lasts until other precedents are asked about. */
export function queryOfRow(precedents: Precedents, row: number): Query {
  if (lastAsked?.precedents !== precedents) lastAsked = { precedents, byRow: new Map() };
  const known = lastAsked.byRow.get(row);
  if (known) return known;
  const [size, count] = [precedents.scales.length, precedents.folds.length];
  const products = borrowProducts(count * count).subarray(row * count, (row + 1) * count);
  const query = queryOf(precedents, precedents.rows.subarray(row * size, (row + 1) * size), products);
  lastAsked.byRow.set(row, query);
  return query;
}

function queryOf({ rows, folds, isReference }: Precedents, values: Float64Array, products: Float64Array): Query {
  const size = values.length;
  for (let k = 0; k < size; k++) directions[k] = values[k] * isReference[k];
  dotRows(directions, 0, rows, folds.length, size, products, 0);
  return { values, squares: dot(directions, 0, directions, 0, size), products };
}

/** Finds the mix of the nearest precedents that gives the other references' readings, and reads the gauge from it.
 * A loading can reach into the next fold, so those on either side of `withoutFold` are held out with it. */
export function predict(precedents: Precedents, query: Query, place: number, withoutFold = Infinity): Prediction {
  const { isReference, squares } = precedents;
  const size = isReference.length;
  const { rows, angles } = nearest(precedents, query, place, withoutFold);
  const count = rows.length;
  const length = Math.sqrt(query.squares - isReference[place] * query.values[place] ** 2);
  for (let i = 0; i < count; i++) {
    const start = rows[i] * size;
    const reading = precedents.rows[start + place];
    const scale = 1 / Math.sqrt(squares[rows[i]] - isReference[place] * reading * reading);
    for (let k = 0; k < size; k++) directions[i * size + k] = precedents.rows[start + k] * isReference[k] * scale;
    directions[i * size + place] = 0;
    readings[i] = reading * scale;
    targets[i] = ((query.products[rows[i]] - isReference[place] * reading * query.values[place]) * scale) / length;
    dotRows(directions, i, directions, i + 1, size, system, i * count);
    system[i * count + i] += RIDGE + CURVATURE * angles[i];
  }
  shares.set(targets);
  solve(system, shares, count);
  const predicted = dot(shares, 0, readings, 0, count);
  const distance = 1 - dot(shares, 0, targets, 0, count) + RIDGE;
  return { rows, angles, predicted, error: query.values[place] / length - predicted, distance };
}

/** The gauge to be predicted has no say in which precedents are nearest, or its change would choose them. */
function nearest(precedents: Precedents, query: Query, place: number, withoutFold: number): Nearest {
  const { isReference, squares, folds, rows: all } = precedents;
  const { products } = query;
  const [counts, size] = [isReference[place], isReference.length];
  const own = counts * query.values[place];
  const querySquares = query.squares - own * own;
  const rows: number[] = [];
  const angles: number[] = [];
  let leastCosine = 0;
  for (let row = 0; row < folds.length; row++) {
    const reading = counts * all[row * size + place];
    const product = products[row] - own * reading;
    const lengths = querySquares * (squares[row] - reading * reading);
    if (!(lengths > 0 && product * product > leastCosine * lengths) || Math.abs(folds[row] - withoutFold) <= 1)
      continue;
    const angle = Math.max(0, 1 - (product * product) / lengths);
    let at = Math.min(rows.length, NEIGHBOURS - 1);
    for (; at > 0 && angles[at - 1] > angle; at--) {
      rows[at] = rows[at - 1];
      angles[at] = angles[at - 1];
    }
    rows[at] = row;
    angles[at] = angle;
    if (rows.length === NEIGHBOURS) leastCosine = 1 - angles[NEIGHBOURS - 1];
  }
  return { rows, angles };
}
