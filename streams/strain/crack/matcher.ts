import type { Baseline } from './baseline.js';
import { median } from './matrix.js';
import type { ChangePoint } from './points.js';
import {
  collectPrecedents,
  type Precedents,
  type Prediction,
  predict,
  type Query,
  queryOfRow,
  queryOfSwing,
} from './precedents.js';
import type { Segment } from './segment.js';
import type { Swing } from './swings.js';

/** One gauge in one swing, against its precedents. Its weight is one over the variance of a healthy gauge's change. */
export interface Match extends ChangePoint {
  /** The row of the nearest precedent. */
  nearest: number;
  /** How many times further the swing is from its precedents than they are from theirs. */
  strangeness: number;
}

/** Precedents, with all that has been worked out from them so far. It only saves work, so it is no part of the state. */
export interface Matcher {
  precedents: Precedents;
  /** The baseline's gauges. */
  gauges: number[];
  /** By place and row: how well each precedent is predicted from the other folds. */
  heldOut: { errors: number[]; distances: number[] }[];
  typicalErrors: number[];
  /** By swing and place. Null where the swing says nothing of the gauge. */
  matches: WeakMap<Swing, (Match | null)[]>;
  /** Of the latest few swings only, since they are large. */
  queries: Map<Swing, Query | undefined>;
}

/** A prediction's error is told by its own precedents' errors, and to this share by the gauge's typical one. */
const TYPICAL_SHARE = 0.2;
const TYPICAL_SAMPLES = 32;
/** Precedents within this squared sine of a swing are all equally close. */
const CLOSE_ANGLE = 1e-3;
/** Fewer precedents than this may well have missed the loadings that are worst predicted, and variances grow for that. */
const ENOUGH_PRECEDENTS = 120;
/** No prediction is better than this share of itself. */
const LEAST_ERROR = 0.01;
/** A prediction that is not this many times its error says nothing of the gauge's gain. */
const LEAST_SIGNAL = 3;
/** Nor does a swing that gives the gauge less than this of its usual share of the squares: the load was elsewhere. */
const LEAST_EXPOSURE = 0.02;
/** A load is missed if this much strain was due, at this many times the prediction's error, and the change is below this. */
const MISSED = { microstrain: 15, errors: 6, change: -0.8 };
const MATCHERS_KEPT = 6;
const QUERIES_KEPT = 32;

const matchers = new WeakMap<Baseline, Map<string, Matcher | undefined>>();

/** Compares loadings by all gauges but those at some places. Undefined if the baseline has no precedents. */
export function matcherOf(baseline: Baseline, leftOut: number[]): Matcher | undefined {
  if (baseline.onePattern) return undefined;
  const kept = matchers.get(baseline) ?? new Map<string, Matcher | undefined>();
  const key = leftOut.toSorted().join();
  if (kept.has(key)) return kept.get(key);
  // The first is for all gauges, and is always in use.
  if (kept.size >= MATCHERS_KEPT) kept.delete([...kept.keys()][1]);
  const { gauges } = baseline;
  const precedents = collectPrecedents(baseline, leftOut);
  const matcher = precedents && {
    precedents,
    gauges,
    heldOut: [],
    typicalErrors: [],
    matches: new WeakMap(),
    queries: new Map(),
  };
  matchers.set(baseline, kept.set(key, matcher));
  return matcher;
}

/** A gauge in each of a segment's swings that says something of it. The segment must have all the references. */
export function matchesIn(matcher: Matcher, { swings = [], gauges }: Segment, place: number): Match[] {
  const matches: Match[] = [];
  for (const swing of swings) {
    let byPlace = matcher.matches.get(swing);
    if (!byPlace) {
      byPlace = [];
      matcher.matches.set(swing, byPlace);
    }
    if (byPlace[place] === undefined) {
      const query = queryFor(matcher, swing, gauges);
      byPlace[place] =
        query && exposes(query, place) ? weigh(matcher, place, predict(matcher.precedents, query, place)) : null;
    }
    const match = byPlace[place];
    if (match) matches.push(match);
  }
  return matches;
}

/** The same for the baseline's own swings, each predicted from the other folds. */
export function heldOutMatches(matcher: Matcher, place: number): Match[] {
  const predictions = matcher.precedents.folds.map((_, row) => holdOut(matcher, place, row));
  return predictions.flatMap((prediction) => weigh(matcher, place, prediction) ?? []);
}

/** Whether a gauge showed next to nothing, or was absent, in a swing in which its precedents surely responded. */
export function missesLoadIn(matcher: Matcher, { swings = [], gauges }: Segment, place: number): boolean {
  const { precedents } = matcher;
  return swings.some((swing) => {
    const query = queryFor(matcher, swing, gauges);
    if (!query) return false;
    const prediction = predict(precedents, query, place);
    const microstrain = (prediction.predicted * Math.sqrt(query.squares)) / precedents.scales[place];
    const match = Math.abs(microstrain) > MISSED.microstrain && weigh(matcher, place, prediction);
    return !!match && match.weight > MISSED.errors ** 2 && match.change < MISSED.change;
  });
}

function queryFor({ queries, precedents, gauges }: Matcher, swing: Swing, present: number[]): Query | undefined {
  if (!queries.has(swing)) {
    if (queries.size >= QUERIES_KEPT) queries.clear();
    const at = gauges.map((gauge, k) => (present[k] === gauge ? k : present.indexOf(gauge)));
    queries.set(swing, queryOfSwing(precedents, swing, at));
  }
  return queries.get(swing);
}

function exposes({ values, squares }: Query, place: number): boolean {
  return values[place] ** 2 * values.length > LEAST_EXPOSURE * squares;
}

/** Expects a prediction to be as far out as those of its precedents were, and further if it is further from them. */
function weigh(
  matcher: Matcher,
  place: number,
  { predicted, error, distance, rows, angles }: Prediction,
): Match | null {
  let errors = 0;
  let distances = 0;
  let closeness = 0;
  for (let i = 0; i < rows.length; i++) {
    const close = 1 / (angles[i] + CLOSE_ANGLE);
    errors += close * heldOutError(matcher, place, rows[i]);
    distances += close * matcher.heldOut[place].distances[rows[i]];
    closeness += close;
  }
  const usualDistance = distances / closeness;
  const expected = ((1 - TYPICAL_SHARE) * errors) / closeness + TYPICAL_SHARE * typicalError(matcher, place);
  const scarcity = Math.max(1, ENOUGH_PRECEDENTS / matcher.precedents.folds.length);
  const strangeness = distance / usualDistance;
  // Beyond its precedents a prediction is an extrapolation, whose error, and not its variance, grows with the distance.
  const variance = scarcity * expected * usualDistance * Math.max(1, strangeness * strangeness);
  const weight = 1 / (variance / predicted ** 2 + LEAST_ERROR ** 2);
  if (!(weight > LEAST_SIGNAL ** 2)) return null;
  return { change: error / predicted, weight, nearest: rows[0], strangeness };
}

function typicalError(matcher: Matcher, place: number): number {
  const rowsApart = matcher.precedents.folds.length / TYPICAL_SAMPLES;
  matcher.typicalErrors[place] ??= median(
    Array.from({ length: TYPICAL_SAMPLES }, (_, i) => heldOutError(matcher, place, Math.floor(i * rowsApart))),
  );
  return matcher.typicalErrors[place];
}

/** A precedent's squared error over its distance. */
function heldOutError(matcher: Matcher, place: number, row: number): number {
  if (!(matcher.heldOut[place]?.errors[row] >= 0)) holdOut(matcher, place, row);
  return matcher.heldOut[place].errors[row];
}

function holdOut({ precedents, heldOut }: Matcher, place: number, row: number): Prediction {
  const { folds } = precedents;
  const prediction = predict(precedents, queryOfRow(precedents, row), place, folds[row]);
  heldOut[place] ??= { errors: folds.map(() => Number.NaN), distances: folds.map(() => Number.NaN) };
  heldOut[place].errors[row] = prediction.error ** 2 / prediction.distance || 0;
  heldOut[place].distances[row] = prediction.distance;
  return prediction;
}
