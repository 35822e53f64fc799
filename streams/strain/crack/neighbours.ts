import { growthOf, type Reading } from './explain.js';
import { MIN_STEPS } from './horizons.js';
import { historyOf, type Inquiry, type Mover, strainMoved } from './inquiry.js';
import { meanChange, onsetOf } from './points.js';
import { regressOut, remainderOf } from './sources.js';

/** A gauge that moves with another, by less than this share as much, is its neighbour. */
export const NEIGHBOUR_SHARE = 0.42;
/** More sources than this could account for a new load pattern as well. */
const MAX_AT_ONCE = 3;
/** A second crack must exceed its margin by this factor, since the first has cost it part of its partner. */
const SECOND_CRACK_MARGINS = 1.3;
/** A gauge follows its own partner, and not a source, if the source leaves this many times its misfit... */
const WORSE_FIT = 1.3;
/** ...and this share of its residual besides. */
const WORSE_FIT_SHARE = 0.03;
/** A fit that is only a little worse tells nothing unless the gauge's residual is this many times its misfit. */
const PLAIN_RESIDUAL = 4;
/** A residual follows a source if it is this many times both the usual one and what the source leaves of it. */
const FOLLOWED_FACTOR = 2;
/** A gauge whose residual grows this much without the sources leaned on them, and is too close to tell apart. */
const TWIN_GROWTH = 1.5;
/** Shed load shows on further gauges by at least this share of the strain that the first neighbour took. */
const SPREAD_SHARE = 0.1;
const SPREAD_SCATTERS = 3;
const ALONE_MARGINS = 2;
/** The shares of their present change that a gauge which stepped, and one which did not, showed before. */
const STEPPED_FROM = 0.3;
const HELD_FROM = 0.8;

/** Whether a gauge's change is a crack of its own, and not load that the `sources` have shed. */
export function isSeparate(inquiry: Inquiry, mover: Mover, sources: Mover[]): boolean {
  if (sources.length === 0) return true;
  if (Math.abs(mover.change) < SECOND_CRACK_MARGINS * mover.margin) return false;
  if (steppedAlone(inquiry, mover, sources)) return true;
  // Gauges that only a few loads reach have too little in their signals to tell one from following the other.
  if (mover.matched && sources.some(({ matched }) => matched)) return false;
  if (sources.length >= MAX_AT_ONCE || !inquiry.explanation.quiet) return false;
  if (sources.some((source) => Math.abs(mover.change) < NEIGHBOUR_SHARE * Math.abs(source.change))) return false;
  if (inquiry.baseline.onePattern) return leavesOthersAlone(inquiry, mover, sources);
  const misfitAsNeighbour = leftBy(inquiry, mover, sources);
  if (misfitAsNeighbour > WORSE_FIT * mover.misfitSquares + WORSE_FIT_SHARE * mover.residualSquares) return true;
  const isTwin = growthOf(inquiry.baseline, inquiry.explanation.comparison, mover.place) > TWIN_GROWTH;
  const isPlain = mover.residualSquares > PLAIN_RESIDUAL * mover.misfitSquares;
  return misfitAsNeighbour > mover.misfitSquares && isPlain && !isTwin && leavesOthersAlone(inquiry, mover, sources);
}

/** Whether a gauge has a residual that the `sources` account for, and better than a gain of its own would. */
export function followsSources(inquiry: Inquiry, reading: Reading, sources: Mover[]): boolean {
  const left = leftBy(inquiry, reading, sources);
  const { misfitSquares, residualSquares, expectedSquares } = reading;
  return left < misfitSquares && residualSquares > FOLLOWED_FACTOR * Math.max(left, expectedSquares);
}

/** The sum of squares of the part of a gauge's residual that does not follow the `sources`. */
function leftBy({ explanation }: Inquiry, reading: Reading, sources: Mover[]): number {
  const remainder = remainderOf(explanation.comparison, [reading]);
  for (const { place } of sources) regressOut(remainder, place);
  return remainder.residuals[0].squares;
}

/** True if the gauge's change began while the sources stayed as they were. */
function steppedAlone(inquiry: Inquiry, mover: Mover, sources: Mover[]): boolean {
  const onset = onsetOf(historyOf(inquiry, mover.place));
  if (onset < MIN_STEPS) return false;
  const shareBefore = ({ place }: Mover): number => {
    const history = historyOf(inquiry, place);
    return meanChange(history.slice(onset - MIN_STEPS, onset)) / meanChange(history.slice(onset));
  };
  return shareBefore(mover) < STEPPED_FROM && sources.every((source) => shareBefore(source) > HELD_FROM);
}

/**
 * Where all signals have one shape, shed load shows only in that it spreads: it reaches further gauges too, which two
 * separate changes leave alone.
 */
function leavesOthersAlone({ baseline, explanation }: Inquiry, mover: Mover, sources: Mover[]): boolean {
  const involved = [mover, ...sources].map(({ place }) => place);
  const spreads = [...explanation.moved, ...explanation.steady].some(
    (other) =>
      !involved.includes(other.place) &&
      Math.abs(other.change) > SPREAD_SCATTERS * baseline.heldOut[other.place].scatter &&
      strainMoved(other) > SPREAD_SHARE * strainMoved(mover),
  );
  return !spreads && Math.abs(mover.change) > ALONE_MARGINS * mover.margin;
}
