import type { Baseline } from './baseline.js';
import type { Reading } from './explain.js';
import { dot, sumOf } from './matrix.js';
import { type Comparison, responseOf } from './partners.js';

/**
 * What is left of every gauge's residual once some signals are regressed out. Damage to one member changes every other
 * member in proportion to the damaged member's own force, so that one signal accounts for all the residuals. A load
 * pattern that the baseline never saw follows no such signal.
 */
export interface Remainder {
  size: number;
  /** Residual by gauge, and gauge by gauge. */
  crossed: Float64Array;
  products: Float64Array;
  /** Each gauge's sum of squares before anything was regressed out. */
  squares: number[];
  residuals: { place: number; squares: number; expectedSquares: number }[];
}

/** A signal of which less than this share is new repeats those already regressed out. */
const MIN_NEW_SHARE = 0.01;

export function remainderOf({ size, crossed, products }: Comparison, readings: Reading[]): Remainder {
  return {
    size,
    crossed: crossed.slice(),
    products: products.slice(),
    squares: Array.from({ length: size }, (_, k) => products[k * size + k]),
    residuals: readings.map(({ place, residualSquares, expectedSquares }) => ({
      place,
      squares: residualSquares,
      expectedSquares,
    })),
  };
}

/** The mean residual over the expected one. It is about 1, or less, when nothing is left to explain. */
export function levelOf({ residuals }: Remainder): number {
  return sumOf(residuals, ({ squares, expectedSquares }) => squares / expectedSquares) / residuals.length;
}

/**
 * How much of all the residuals follows one gauge's signal. Even on a healthy structure a gauge's own residual is part
 * of its signal. That is taken out, or a gauge that rose would always seem to be followed more than one that fell.
 */
export function followingOf({ partners, squares }: Baseline, remainder: Remainder, source: number): number {
  if (!isNew(remainder, source)) return 0;
  const { size, crossed, products } = remainder;
  const signal = products[source * size + source];
  const own = (partners.unexplained[source] / squares[source]) * remainder.squares[source];
  return sumOf(
    remainder.residuals,
    ({ place, expectedSquares }) =>
      (crossed[place * size + source] - (place === source ? own : 0)) ** 2 / signal / expectedSquares,
  );
}

export function regressOut(remainder: Remainder, source: number): void {
  if (!isNew(remainder, source)) return;
  const { size, crossed, products } = remainder;
  for (const residual of remainder.residuals) residual.squares -= explained(remainder, residual.place, source);
  const signal = products.slice(source * size, (source + 1) * size);
  for (const matrix of [crossed, products]) {
    for (let row = 0; row < size; row++) {
      const factor = matrix[row * size + source] / signal[source];
      for (let k = 0; k < size; k++) matrix[row * size + k] -= factor * signal[k];
    }
  }
}

/** The level left if all residuals are copies of one of them, as when the damaged member has no working gauge. */
export function levelOfOneSignal(comparison: Comparison, readings: Reading[], lead: Reading): number {
  const left = ({ place, residualSquares, expectedSquares }: Reading): number =>
    (residualSquares / expectedSquares) * (1 - residualCorrelation(comparison, place, lead.place) ** 2);
  return sumOf(readings, left) / readings.length;
}

export function residualCorrelation({ size, crossed, residuals }: Comparison, a: number, b: number): number {
  const product = (j: number, k: number): number => dot(crossed, j * size, residuals, k * size, size);
  return product(a, b) / Math.sqrt(product(a, a) * product(b, b));
}

/** How much of some gauges' residuals follows what a gauge should have read. It need not have read anything. */
export function followingOfPartner(comparison: Comparison, readings: Reading[], source: number): number {
  const following = sumOf(
    readings,
    ({ place, expectedSquares }) => residualByPartner(comparison, place, source) ** 2 / expectedSquares,
  );
  return following / responseOf(comparison, source).partnerSquares;
}

/** The part of a gauge's change that follows what another should have read. */
export function changeDueTo(comparison: Comparison, source: number, { place, partnerSquares }: Reading): number {
  const { size, crossed, products } = comparison;
  const byResidual = residualByPartner(comparison, place, source);
  const byPartner = products[place * size + source] - crossed[source * size + place] - byResidual;
  return (byResidual * byPartner) / responseOf(comparison, source).partnerSquares / partnerSquares || 0;
}

/** The product of one gauge's residual and another's partner. */
function residualByPartner({ size, crossed, residuals }: Comparison, place: number, source: number): number {
  return crossed[place * size + source] - dot(crossed, place * size, residuals, source * size, size);
}

function isNew({ size, products, squares }: Remainder, source: number): boolean {
  return products[source * size + source] > MIN_NEW_SHARE * squares[source];
}

function explained(remainder: Remainder, place: number, source: number): number {
  const { size, crossed, products } = remainder;
  return isNew(remainder, source) ? crossed[place * size + source] ** 2 / products[source * size + source] : 0;
}
