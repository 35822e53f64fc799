import type { Baseline } from './baseline.js';
import { sumOf } from './matrix.js';
import { type Comparison, compare, dropReference, type Response, responseOf } from './partners.js';
import { type Segment, toMatrix } from './segment.js';

/** One gauge over some recent data, beside what the baseline leads us to expect of it. */
export interface Reading extends Response {
  /** The gauge's place in the baseline. */
  place: number;
  /** How large a change a healthy structure could show in this much data. */
  margin: number;
  /** The residual's sum of squares on a healthy structure. */
  expectedSquares: number;
}

export interface Explanation {
  comparison: Comparison;
  /** The gauges that had to be taken out of the partners, each read against the rest. */
  moved: Reading[];
  steady: Reading[];
  /** True if the steady gauges relate to each other as they did in the baseline. */
  familiar: boolean;
}

/** A margin in standard errors, before it is widened for a baseline of few folds. */
const STANDARD_ERRORS = 4.5;
/** A lasting shift in the mix of loads does not average out. This allows for it, in deviations of one block. */
const LOAD_MIX_DEVIATIONS = 1.5;
const MAX_BLOCKS_IN_FOLD = 16;
/** A change must also stand out from the part of the gauge that its partner cannot predict. */
const MISFIT_SHARE = 0.4;
/** The mean residual, over the expected one, above which gauges no longer relate as they did. */
const FAMILIAR_RESIDUAL = 4;
/** A crack is local: it moves at most a third of the gauges, and at most this many. */
const MAX_MOVED = 8;
/** What a crack leaves on distant gauges, as a share of its own disturbance. */
const FAR_FIELD = 0.02;

/** The margin of a gauge whose partner has `growth` times its usual residual, given `share` of the baseline's load. */
export function marginOf(baseline: Baseline, place: number, share: number, growth: number, misfit: number): number {
  const { scatter, residualSquares, partnerSquares } = baseline.heldOut[place];
  const folds = baseline.effectiveFolds;
  const blocksInFold = Math.min(MAX_BLOCKS_IN_FOLD, baseline.load / baseline.blockLoad / folds);
  const chance = STANDARD_ERRORS * (1 + 4 / folds) * Math.sqrt((1 / share + 1) / folds);
  const loadMix = LOAD_MIX_DEVIATIONS * Math.sqrt(blocksInFold);
  const unpredicted = Math.sqrt(Math.max(misfit, (growth * residualSquares) / partnerSquares));
  // Noise in a partner shrinks the ratio by the square of its share, so that term takes over on a weak signal.
  const margin = Math.max(
    scatter * Math.sqrt(growth) * Math.max(chance, loadMix),
    unpredicted * Math.max(MISFIT_SHARE, 2 * unpredicted),
  );
  return Number.isNaN(margin) ? Infinity : margin;
}

/**
 * Looks for the fewest gauges whose change accounts for a segment. One changed gauge disturbs every partner that it is
 * part of, so the most disturbed is taken out and the others are read again. A load pattern that the baseline never
 * saw disturbs the gauges whichever few are taken out.
 */
export function explain(baseline: Baseline, segment: Segment, known: number[], minChange: number): Explanation {
  const comparison = compare(baseline.partners, toMatrix(segment, baseline.gauges));
  baseline.gauges.forEach((gauge, place) => {
    if (!segment.gauges.includes(gauge)) dropReference(comparison, place);
  });
  const present = [...comparison.references];
  const budget = Math.min(present.length - 1, Math.max(1, Math.min(MAX_MOVED, Math.floor(present.length / 3))));
  const read = (places: number[]): Reading[] => readGauges(baseline, segment, comparison, places, minChange);
  const moved: number[] = [];
  let steady = read(present);
  let strongest = 0;
  while (moved.length < budget) {
    const next =
      steady.find(({ place }) => known.includes(place)) ?? (isQuiet(steady) ? undefined : mostDisturbed(steady));
    if (!next) break;
    strongest = Math.max(strongest, disturbance(next));
    moved.push(next.place);
    dropReference(comparison, next.place);
    steady = read([...comparison.references]);
  }
  const familiar =
    present.length >= 2 && (isQuiet(steady) || disturbance(mostDisturbed(steady)) < FAR_FIELD * strongest);
  return { comparison, moved: read(moved), steady, familiar };
}

function readGauges(
  baseline: Baseline,
  segment: Segment,
  comparison: Comparison,
  places: number[],
  minChange: number,
): Reading[] {
  const { size, products, references, unexplained } = comparison;
  const others = [...references];
  const loadShare = sumOf(others, (k) => products[k * size + k]) / sumOf(others, (k) => baseline.squares[k]);
  // Noise grows with time and a partner's error with load. The larger share covers any mixture of the two.
  const share = Math.max(segment.rows / baseline.rows, loadShare);
  return places.map((place) => {
    const { change, partnerSquares, residualSquares, misfitSquares } = responseOf(comparison, place);
    const heldOut = baseline.heldOut[place];
    const growth = unexplained[place] / baseline.partners.unexplained[place];
    const expectedSquares = heldOut.residualSquares * growth * share;
    // A gain above one amplifies the gauge's usual misfit with its signal.
    const misfit = misfitSquares / Math.max(1, 1 + change) ** 2;
    const excess = Math.max(1, misfit / expectedSquares);
    const margin = marginOf(
      baseline,
      place,
      partnerSquares / heldOut.partnerSquares,
      growth * excess,
      misfit / partnerSquares,
    );
    return {
      place,
      change,
      partnerSquares,
      residualSquares,
      misfitSquares,
      expectedSquares,
      margin: Math.max(minChange, margin),
    };
  });
}

function isQuiet(readings: Reading[]): boolean {
  const residual = sumOf(readings, ({ residualSquares, expectedSquares }) => residualSquares / expectedSquares);
  return (
    residual <= FAMILIAR_RESIDUAL * readings.length && readings.every(({ change, margin }) => Math.abs(change) < margin)
  );
}

/** The residual beyond the expected, in units of it. The part that follows the partner counts in full. */
export function disturbance({ residualSquares, misfitSquares, expectedSquares }: Reading): number {
  return (residualSquares - Math.min(misfitSquares, 2 * expectedSquares)) / expectedSquares;
}

function mostDisturbed(readings: Reading[]): Reading {
  return readings.reduce((a, b) => (disturbance(b) > disturbance(a) ? b : a));
}
