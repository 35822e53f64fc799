import { addTo, sumOf } from './matrix.js';
import { compare, learnPartners, type Partners, type Response, responseOf } from './partners.js';
import { type ChangePoint, scatterOf, weightedMedian, weightOf } from './points.js';
import type { Segment } from './segment.js';

/** How one gauge behaved in parts of the baseline that its partner was not learned from. */
export interface HeldOut {
  /** One for each fold, scaled down to what an ordinary fold would have shown. */
  points: ChangePoint[];
  /** The root mean square of their changes. */
  scatter: number;
  partnerSquares: number;
  residualSquares: number;
  /** The same, had every fold been ordinary. */
  ordinarySquares: number;
  /** The part of it that comes with time and not with load. */
  noiseSquares: number;
}

/** A baseline's folds, each also as a matrix, with their sum and the partners learned from it. */
export interface Folded {
  folds: Segment[];
  matrices: Float64Array[];
  total: Float64Array;
  partners: Partners;
}

/** The least residual of a few folds may be far above the noise, so it is discounted by this many of them. */
const LUCKY_FOLDS = 2;

/**
 * How many times further than usual a healthy gauge strays in data whose residuals have `misfit` times their ordinary
 * squares. A strange load errs more in gain than in shape. The power was fitted on measured bridges.
 */
export function strayingOf(misfit: number): number {
  return misfit > 1 ? Math.sqrt(misfit * Math.sqrt(misfit)) : 1;
}

/** Turns a residual over the expected one into that residual over an ordinary one. */
export function overOrdinary({ residualSquares, ordinarySquares }: HeldOut, misfit: number): number {
  return (misfit * residualSquares) / ordinarySquares;
}

/**
 * Reads every gauge in each fold, against partners learned without it and its `reach` neighbours on either side. One
 * odd loading, such as the only crossing in a lane, would set every gauge's scatter. So it is scaled down here, and
 * later data gets the wider margin only while it is as odd.
 */
export function holdOut({ folds, matrices, total, partners }: Folded, reach: number): HeldOut[] {
  const places = [...partners.unexplained.keys()];
  const responses = matrices.map((matrix, fold) => {
    const held = matrices.slice(Math.max(0, fold - reach), fold + reach + 1);
    const comparison = compare(learnPartners(addTo(total.slice(), held, -1), partners.size), matrix);
    return places.map((place) => responseOf(comparison, place));
  });
  const misfits = misfitsOf(folds, responses, partners);
  return places.map((place) => {
    const own = responses.map((fold) => fold[place]);
    const points = own.map(({ change, partnerSquares }, fold) => ({
      change: change / strayingOf(misfits[fold]),
      weight: partnerSquares,
    }));
    const residuals = own.map(({ residualSquares }) => residualSquares);
    const ordinary = residuals.map((squares, fold) => squares / misfits[fold]);
    const [residualSquares, ordinarySquares] = [residuals, ordinary].map((squares) =>
      Math.max(partners.unexplained[place], sumOf(squares, Number)),
    );
    return {
      points,
      scatter: scatterOf(points),
      partnerSquares: weightOf(points),
      residualSquares,
      ordinarySquares,
      noiseSquares: noiseIn(folds, residuals),
    };
  });
}

/** Each fold's residuals over those of the median fold, and at least 1. */
function misfitsOf(folds: Segment[], responses: Response[][], { unexplained }: Partners): number[] {
  const [rows, load] = [sumOf(folds, (fold) => fold.rows), sumOf(folds, (fold) => fold.load)];
  const levels = folds.map((fold, f) => {
    const level = sumOf([...unexplained.keys()], (k) => responses[f][k].residualSquares / unexplained[k]);
    return { change: level / Math.max(fold.rows / rows, fold.load / load), weight: fold.load };
  });
  const ordinary = weightedMedian(levels);
  return levels.map(({ change }) => (change > ordinary && ordinary > 0 ? change / ordinary : 1));
}

/** The residual that every fold has, however it was loaded. */
function noiseIn(folds: Segment[], residuals: number[]): number {
  const leastInRow = Math.min(...folds.map(({ rows }, f) => residuals[f] / rows));
  return (1 - LUCKY_FOLDS / folds.length) * leastInRow * sumOf(folds, ({ rows }) => rows);
}
