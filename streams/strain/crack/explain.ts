import type { Baseline } from './baseline.js';
import { overOrdinary } from './held-out.js';
import { mixDistance } from './load-mix.js';
import { MAX_EXPOSURE, MAX_MARGIN, marginOf } from './margin.js';
import { median, sumOf } from './matrix.js';
import { type Comparison, compare, dropReference, type Response, responseOf } from './partners.js';
import { briskness, type Segment, squaresOf, toMatrix } from './segment.js';

/** One gauge over some recent data, beside what the baseline leads us to expect of it. */
export interface Reading extends Response {
  /** The gauge's place in the baseline. */
  place: number;
  /** How large a change a healthy structure could show in this data. */
  margin: number;
  /** The same, had the gauge fitted its partner as well as it did in the baseline. */
  usualMargin: number;
  /** The residual's sum of squares on a healthy structure. */
  expectedSquares: number;
  /** The residual that a change of gain leaves, over the expected one. */
  misfit: number;
  /** The gauge's share of the load, over its share in the baseline. */
  exposure: number;
  /** How much taking this gauge out would calm the others. */
  disturbance: number;
}

/** Some data, with each sound gauge read against its partner. */
export interface Survey {
  comparison: Comparison;
  /** The gauges that partners are made from. */
  steady: Reading[];
}

export interface Explanation extends Survey {
  /** The gauges that had to be taken out of the partners, each read against the rest. */
  moved: Reading[];
  /** True if the steady gauges relate to each other as they did in the baseline. */
  quiet: boolean;
  /** True also if what they show is the far field of a large change. */
  familiar: boolean;
}

/** The mean residual, over the expected one, above which gauges no longer relate as they did. */
const FAMILIAR_RESIDUAL = 4;
/** A crack is local: it moves at most a third of the gauges, and at most this many. */
const MAX_MOVED = 8;
/** A large crack reaches every gauge, but dies away: the worst disturbance and the typical change, over its own. */
const FAR_FIELD = { disturbance: 0.1, change: 0.12 };
/** A strong member's load is much to weak ones. Allowing for that under varied loads lets new patterns pass for cracks. */
const ONE_PATTERN_FAR_FIELDS = [FAR_FIELD, { disturbance: 0.06, change: 0.2 }];
/** Even a severed member changes the typical gauge by less than this. */
const MAX_FAR_CHANGE = 0.12;
/** A misfit of up to this many times the expected one is no disturbance. */
const ORDINARY_MISFIT = 2;
/** A gain above one amplifies a gauge's usual misfit with its signal. A crack accounts for at most this much. */
const MAX_GAIN = 2;

export function survey(baseline: Baseline, segment: Segment, minChange: number): Survey {
  const comparison = compare(baseline.partners, toMatrix(segment, baseline.gauges));
  baseline.gauges.forEach((gauge, place) => {
    if (!segment.gauges.includes(gauge)) dropReference(comparison, place);
  });
  return { comparison, steady: readGauges(baseline, segment, comparison, [...comparison.references], minChange) };
}

/**
 * Looks for the fewest gauges, beside the `known` ones, whose change accounts for a segment. One changed gauge disturbs
 * every partner that it is part of, so the most disturbed is taken out and the others are read again. A load pattern
 * that the baseline never saw disturbs the gauges whichever few are taken out.
 */
export function explain(baseline: Baseline, segment: Segment, known: number[], minChange: number): Explanation {
  let { comparison, steady } = survey(baseline, segment, minChange);
  if (steady.length < 2) return { comparison, steady, moved: [], quiet: false, familiar: false };
  const budget = Math.max(1, Math.min(MAX_MOVED, Math.floor(steady.length / 3))) + Math.max(0, known.length - 1);
  const strongest = mostDisturbed(steady).disturbance;
  const moved: number[] = [];
  while (steady.length > 1) {
    const cracked = steady.find(({ place }) => known.includes(place));
    if (!cracked && (moved.length >= budget || isQuiet(steady))) break;
    const { place } =
      cracked ?? (steady.length === 2 ? furtherFromBaseline(baseline, segment, steady) : mostDisturbed(steady));
    moved.push(place);
    dropReference(comparison, place);
    steady = readGauges(baseline, segment, comparison, [...comparison.references], minChange);
  }
  const readings = readGauges(baseline, segment, comparison, moved, minChange, ordinaryMisfitOf(baseline, steady));
  const quiet = isQuiet(steady);
  return {
    comparison,
    moved: readings,
    steady,
    quiet,
    familiar: quiet || isFarField(baseline, steady, readings[0], strongest),
  };
}

/** The mean residual of some gauges, over that in an ordinary part of the baseline. It tells how odd the loading is. */
function ordinaryMisfitOf(baseline: Baseline, readings: Reading[]): number {
  const misfitOf = ({ place, residualSquares, expectedSquares }: Reading): number =>
    overOrdinary(baseline.heldOut[place], residualSquares / expectedSquares);
  return sumOf(readings, misfitOf) / readings.length;
}

function isFarField({ onePattern }: Baseline, steady: Reading[], lead: Reading, strongest: number): boolean {
  const changes = steady.filter(({ usualMargin }) => usualMargin <= MAX_MARGIN).map(({ change }) => Math.abs(change));
  const [worst, typical] = [mostDisturbed(steady).disturbance, median(changes)];
  return (
    typical < MAX_FAR_CHANGE &&
    (onePattern ? ONE_PATTERN_FAR_FIELDS : [FAR_FIELD]).some(
      ({ disturbance, change }) => worst < disturbance * strongest && typical < change * Math.abs(lead.change),
    )
  );
}

/** Two gauges disturb each other equally. Only their own strength can hint at which one changed. */
function furtherFromBaseline(baseline: Baseline, segment: Segment, [a, b]: Reading[]): Reading {
  const drift = ({ place }: Reading): number =>
    Math.abs(
      Math.log(((squaresOf(segment, baseline.gauges[place]) / segment.rows) * baseline.rows) / baseline.squares[place]),
    );
  return drift(a) > drift(b) ? a : b;
}

export function mostDisturbed(readings: Reading[]): Reading {
  return readings.reduce((a, b) => (b.disturbance > a.disturbance ? b : a));
}

/** How many times larger a gauge's residual has become through the gauges taken out of its partner. */
export function growthOf(baseline: Baseline, comparison: Comparison, place: number): number {
  return comparison.unexplained[place] / baseline.partners.unexplained[place];
}

function readGauges(
  baseline: Baseline,
  segment: Segment,
  comparison: Comparison,
  places: number[],
  minChange: number,
  steadyMisfit = 1,
): Reading[] {
  const { size, products, references, unexplained } = comparison;
  const others = [...references];
  const loadShare = sumOf(others, (k) => products[k * size + k]) / sumOf(others, (k) => baseline.squares[k]);
  // Noise grows with time and a partner's error with load. The larger share covers any mixture of the two.
  const residualShare = Math.max(segment.rows / baseline.rows, loadShare);
  const mix = mixDistance(products, baseline.squares, others);
  const brisk = briskness(segment);
  return places.map((place) => {
    const { change, partnerSquares, residualSquares, misfitSquares } = responseOf(comparison, place);
    const heldOut = baseline.heldOut[place];
    const growth = growthOf(baseline, comparison, place);
    const expectedSquares = heldOut.residualSquares * growth * residualShare;
    const ownMisfit = misfitSquares / Math.min(MAX_GAIN, Math.max(1, 1 + change)) ** 2;
    const misfit = ownMisfit / expectedSquares;
    const exposure = partnerSquares / heldOut.partnerSquares / loadShare;
    const share = loadShare * Math.min(exposure, MAX_EXPOSURE);
    const usual = { share, growth, mix, exposure, brisk };
    const margin = marginOf(baseline, place, {
      share,
      growth,
      mix,
      exposure,
      brisk,
      misfit: Math.max(steadyMisfit, overOrdinary(heldOut, misfit)),
      unpredicted: ownMisfit / partnerSquares,
    });
    const excessSquares = residualSquares - Math.min(misfitSquares, ORDINARY_MISFIT * expectedSquares);
    return {
      place,
      change,
      partnerSquares,
      residualSquares,
      misfitSquares,
      expectedSquares,
      misfit,
      exposure,
      margin: Math.max(minChange, margin),
      usualMargin: Math.max(minChange, marginOf(baseline, place, usual)),
      disturbance: excessSquares / (unexplained[place] * residualShare),
    };
  });
}

function isQuiet(readings: Reading[]): boolean {
  const residual = sumOf(readings, ({ residualSquares, expectedSquares }) => residualSquares / expectedSquares);
  return (
    residual <= FAMILIAR_RESIDUAL * readings.length && readings.every(({ change, margin }) => Math.abs(change) < margin)
  );
}
