import { dot, dotRows, invert, multiply, subtractRow } from './matrix.js';

/**
 * Each gauge's virtual partner: its prediction from the other gauges. Under a moving load no two gauges keep one
 * ratio, but a gauge and its partner do. Gauges are counted by their place in the baseline.
 */
export interface Partners {
  size: number;
  /** Row `k` holds the weights that give gauge `k` less its partner. */
  residuals: Float64Array;
  /** Each residual's sum of squares over the baseline. */
  unexplained: Float64Array;
}

/** Partners applied to some data. Gauges can be taken out of everyone's partner without going back to the data. */
export interface Comparison extends Partners {
  products: Float64Array;
  /** `residuals` times `products`. */
  crossed: Float64Array;
  /** The gauges that partners are still made from. */
  references: Set<number>;
}

/** A gauge against its partner. Sums of squares are in microstrain². */
export interface Response {
  /** The gauge's response over its partner's, less one. */
  change: number;
  partnerSquares: number;
  residualSquares: number;
  /** The part of the residual that a change of gain does not explain. */
  misfitSquares: number;
}

/** No gauge is trusted to better than 1% of its own signal, however clean the baseline was. */
const RIDGE = 1e-4;
/** Keeps the matrix invertible when a gauge shows nothing at all. */
const RIDGE_OF_MEAN = 1e-7;

export function learnPartners(products: Float64Array, size: number): Partners {
  const residuals = products.slice();
  let mean = 0;
  for (let k = 0; k < size; k++) mean += products[k * size + k] / size;
  for (let k = 0; k < size; k++) residuals[k * size + k] += RIDGE * products[k * size + k] + RIDGE_OF_MEAN * mean;
  invert(residuals, size);
  const unexplained = Float64Array.from({ length: size }, (_, k) => 1 / residuals[k * size + k]);
  for (let k = 0; k < size; k++) subtractRow(residuals, size, k, k, 0, unexplained[k]);
  return { size, residuals, unexplained };
}

export function compare({ size, residuals, unexplained }: Partners, products: Float64Array): Comparison {
  return {
    size,
    residuals: residuals.slice(),
    unexplained: unexplained.slice(),
    products,
    crossed: multiply(residuals, products, size),
    references: new Set(unexplained.keys()),
  };
}

/** Replaces a gauge, in every other gauge's partner, by its own partner. This equals learning without it. */
export function dropReference(comparison: Comparison, dropped: number): void {
  const { size, residuals, unexplained, crossed, references } = comparison;
  if (!references.delete(dropped)) return;
  for (let k = 0; k < size; k++) {
    if (k === dropped) continue;
    const weight = residuals[k * size + dropped];
    const scale = 1 / (1 - weight * residuals[dropped * size + k]);
    subtractRow(residuals, size, k, dropped, weight, scale);
    subtractRow(crossed, size, k, dropped, weight, scale);
    if (references.has(k)) unexplained[k] *= scale;
    else unexplained[k] += weight * weight * unexplained[dropped];
  }
}

export function responseOf({ size, residuals, products, crossed }: Comparison, k: number): Response {
  return response(products[k * size + k], crossed[k * size + k], dot(crossed, k * size, residuals, k * size, size));
}

/** Working memory of `responseIn`. */
let crossedRow = new Float64Array(0);

/** The response of one gauge in other data than the comparison's own. */
export function responseIn({ size, residuals }: Partners, k: number, products: Float64Array): Response {
  if (crossedRow.length < size) crossedRow = new Float64Array(size);
  dotRows(residuals, k, products, size, size, crossedRow, 0);
  return response(products[k * size + k], crossedRow[k], dot(crossedRow, 0, residuals, k * size, size));
}

function response(gaugeSquares: number, residualByGauge: number, residualSquares: number): Response {
  const partnerSquares = gaugeSquares - 2 * residualByGauge + residualSquares;
  // What is left of a partner with no signal is rounding error.
  if (!(partnerSquares > 1e-6 * gaugeSquares)) {
    return { change: 0, partnerSquares: 0, residualSquares, misfitSquares: residualSquares };
  }
  const change = (residualByGauge - residualSquares) / partnerSquares;
  const misfitSquares = Math.max(0, residualSquares - change * change * partnerSquares);
  return { change, partnerSquares, residualSquares, misfitSquares };
}
