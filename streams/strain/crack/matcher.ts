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
  /** By place and row: how each precedent is predicted from the other folds. */
  heldOut: Prediction[][];
  typicalErrors: number[];
  /** By swing and place. Null where the swing says nothing of the gauge. */
  matches: WeakMap<Swing, { query?: Query; byPlace: (Match | null)[] }>;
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
const MATCHERS_KEPT = 6;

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
    heldOut: gauges.map(() => []),
    typicalErrors: [],
    matches: new WeakMap(),
  };
  matchers.set(baseline, kept.set(key, matcher));
  return matcher;
}

/** A gauge in each of a segment's swings that says something of it. The segment must have all the references. */
export function matchesIn(matcher: Matcher, { swings = [], gauges }: Segment, place: number): Match[] {
  const matches: Match[] = [];
  for (const swing of swings) {
    let known = matcher.matches.get(swing);
    if (!known) {
      const at = matcher.gauges.map((gauge, k) => (gauges[k] === gauge ? k : gauges.indexOf(gauge)));
      known = { query: queryOfSwing(matcher.precedents, swing, at), byPlace: [] };
      matcher.matches.set(swing, known);
    }
    const { query, byPlace } = known;
    if (!query || !exposes(query, place)) continue;
    if (byPlace[place] === undefined) byPlace[place] = weigh(matcher, place, predict(matcher.precedents, query, place));
    const match = byPlace[place];
    if (match) matches.push(match);
  }
  return matches;
}

/** The same for the baseline's own swings, each predicted from the other folds. */
export function heldOutMatches(matcher: Matcher, place: number): Match[] {
  return matcher.precedents.folds.flatMap((_, row) => weigh(matcher, place, heldOut(matcher, place, row)) ?? []);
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
    const precedent = heldOut(matcher, place, rows[i]);
    errors += close * errorOverDistance(precedent);
    distances += close * precedent.distance;
    closeness += close;
  }
  const usualDistance = distances / closeness;
  const expected = ((1 - TYPICAL_SHARE) * errors) / closeness + TYPICAL_SHARE * typicalError(matcher, place);
  const scarcity = Math.max(1, ENOUGH_PRECEDENTS / matcher.precedents.folds.length);
  const weight = 1 / ((scarcity * Math.max(distance, usualDistance) * expected) / predicted ** 2 + LEAST_ERROR ** 2);
  if (!(weight > LEAST_SIGNAL ** 2)) return null;
  return { change: error / predicted, weight, nearest: rows[0], strangeness: distance / usualDistance };
}

function errorOverDistance({ error, distance }: Prediction): number {
  return error ** 2 / distance || 0;
}

function typicalError(matcher: Matcher, place: number): number {
  const rowsApart = matcher.precedents.folds.length / TYPICAL_SAMPLES;
  matcher.typicalErrors[place] ??= median(
    Array.from({ length: TYPICAL_SAMPLES }, (_, i) =>
      errorOverDistance(heldOut(matcher, place, Math.floor(i * rowsApart))),
    ),
  );
  return matcher.typicalErrors[place];
}

function heldOut({ precedents, heldOut: known }: Matcher, place: number, row: number): Prediction {
  known[place][row] ??= predict(precedents, queryOfRow(precedents, row), place, precedents.folds[row]);
  return known[place][row];
}
