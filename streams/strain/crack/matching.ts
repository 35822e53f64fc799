import { sameItems } from '../../model/same-items.js';
import type { Baseline } from './baseline.js';
import type { Span } from './horizons.js';
import { heldOutMatches, type Match, type Matcher, matcherOf, matchesIn } from './matcher.js';
import { median, sumOf } from './matrix.js';
import { type ChangePoint, weightedMedian, weightOf } from './points.js';

/** A gauge over some swings, read against its precedents. */
export interface Matched {
  place: number;
  change: number;
  /** How large a change a healthy structure could show in these swings. */
  margin: number;
  standardError: number;
  /** The typical `strangeness` of the swings. */
  strangeness: number;
  /** One for each span. */
  points: ChangePoint[];
}

/** Errors have long tails, since a load can stand where no precedent did. */
const STANDARD_ERRORS = 6.5;
/** Precedents bring errors of their own, which do not average out. The allowance, in errors of one swing. */
const LASTING_ERRORS = 1.6;
/** Swings with the same nearest precedent share this much of their error. */
const SHARED_ERROR = 0.4;
/** The narrowest margin, in `minChange`s. Errors of the other gauges add to a gauge's own. */
const LEAST_MARGIN = 1.5;
/** No verdict rests on this many swings, however telling: they weigh no more than the next. */
const FREAKS = 2;
/** A swing further than this many of its own errors from the median counts as if it were there. */
const CLIP_ERRORS = 1.5;
/** The standard deviation of a normal distribution, over its median absolute deviation. */
const DEVIATION_OVER_MEDIAN = 1.48;
/** A plain mean below this share of the narrowest possible margin needs no closer look. */
const NOTABLE_SHARE = 0.7;
/** The baseline's swings are dealt into this many parts, each like a later stretch of that share of its length. */
const BASELINE_PARTS = 3;

/** Reads gauges against precedents that are chosen without those that have `moved`. It omits any that it cannot read. */
export function matchGauges(
  baseline: Baseline,
  spans: Span[],
  places: number[],
  moved: number[],
  minChange: number,
): Matched[] {
  return collectMatches(baseline, spans, places, moved).flatMap(
    ({ place, bySpan }) => summarise(place, bySpan, minChange) ?? [],
  );
}

/** The same, at less cost, for only the gauges that may be near their margin. */
export function matchNotable(
  baseline: Baseline,
  spans: Span[],
  places: number[],
  moved: number[],
  minChange: number,
): Matched[] {
  const notable: Matched[] = [];
  for (const { place, bySpan } of collectMatches(baseline, spans, places, moved)) {
    let weight = 0;
    let sum = 0;
    for (const matches of bySpan) {
      for (const match of matches) {
        weight += match.weight;
        sum += match.weight * match.change;
      }
    }
    const narrowest = Math.max(LEAST_MARGIN * minChange, STANDARD_ERRORS / Math.sqrt(weight));
    const matched = Math.abs(sum / weight) > NOTABLE_SHARE * narrowest && summarise(place, bySpan, minChange);
    if (matched) notable.push(matched);
  }
  return notable;
}

const heldOutParts = new WeakMap<Matcher, Matched[][]>();

/** A gauge in a few parts of the baseline, each read against the precedents of other folds. Margins have no floor. */
function matchHeldOut(baseline: Baseline, place: number): Matched[] {
  const matcher = matcherOf(baseline, []);
  if (!matcher) return [];
  const byPlace = heldOutParts.get(matcher) ?? [];
  if (!byPlace[place]) {
    const all = heldOutMatches(matcher, place);
    const parts = Array.from({ length: BASELINE_PARTS }, (_, part) =>
      all.filter((_, i) => i % BASELINE_PARTS === part),
    );
    byPlace[place] = parts.flatMap((matches) => summarise(place, [matches], 0) ?? []);
    heldOutParts.set(matcher, byPlace);
  }
  return byPlace[place];
}

/** A gauge's baseline points against its precedents. */
export function heldOutPoints(baseline: Baseline, place: number): ChangePoint[] {
  return matchHeldOut(baseline, place).flatMap(({ points }) => points);
}

/** The margin that precedents leave a gauge after a third as much loading as the baseline had. */
export function typicalMatchedMargin(baseline: Baseline, place: number, minChange: number): number {
  const margins = matchHeldOut(baseline, place).map(({ margin }) => margin);
  return margins.length < BASELINE_PARTS ? Infinity : Math.max(LEAST_MARGIN * minChange, median(margins));
}

function collectMatches(
  baseline: Baseline,
  spans: Span[],
  places: number[],
  moved: number[],
): { place: number; bySpan: Match[][] }[] {
  if (places.length === 0) return [];
  const { gauges } = baseline;
  const partial = spans.filter(({ segment }) => !sameItems(segment.gauges, gauges));
  const absent =
    partial.length === 0
      ? []
      : [...gauges.keys()].filter((k) => partial.some(({ segment }) => !segment.gauges.includes(gauges[k])));
  // No gauge is ever its own reference, so one that moved alone need not be left out.
  const alone = moved.length === 1 && sameItems(places, moved);
  const matcher = matcherOf(baseline, [...new Set(alone ? absent : [...absent, ...moved])]);
  if (!matcher) return [];
  return places
    .filter((place) => !absent.includes(place))
    .map((place) => ({ place, bySpan: spans.map(({ segment }) => matchesIn(matcher, segment, place)) }));
}

function summarise(place: number, matches: Match[][], minChange: number): Matched | undefined {
  const weights = matches
    .flat()
    .map(({ weight }) => weight)
    .sort((a, b) => b - a);
  if (weights.length <= FREAKS) return undefined;
  const bySpan = matches.map((own) =>
    own.map((match) => ({ ...match, weight: Math.min(match.weight, weights[FREAKS]) })),
  );
  const all = bySpan.flat();
  const centre = weightedMedian(all);
  const deviations = all.map(({ change, weight }) => Math.abs(change - centre) * Math.sqrt(weight));
  const standardError = errorOfMean(all);
  const errorOfOne = Math.sqrt(weightOf(all) / sumOf(all, ({ weight }) => weight * weight));
  const margin = Math.max(
    STANDARD_ERRORS * standardError * Math.max(1, DEVIATION_OVER_MEDIAN * median(deviations)),
    LASTING_ERRORS * errorOfOne,
    LEAST_MARGIN * minChange,
  );
  // A span from before a change began must be free to show none.
  const points = bySpan.map((own) => ({
    change: clippedMean(own, Math.min(0, centre), Math.max(0, centre)),
    weight: weightOf(own),
  }));
  const strangeness = median(all.map((match) => match.strangeness));
  return { place, change: clippedMean(all, centre, centre), margin, standardError, strangeness, points };
}

function clippedMean(points: ChangePoint[], least: number, most: number): number {
  const clipped = ({ change, weight }: ChangePoint): number => {
    const reach = CLIP_ERRORS / Math.sqrt(weight);
    return weight * Math.min(most + reach, Math.max(least - reach, change));
  };
  return sumOf(points, clipped) / weightOf(points) || 0;
}

function errorOfMean(matches: Match[]): number {
  const roots = new Map<number, number>();
  for (const { nearest, weight } of matches) roots.set(nearest, (roots.get(nearest) ?? 0) + Math.sqrt(weight));
  const shared = sumOf([...roots.values()], (root) => root * root);
  const weight = weightOf(matches);
  return Math.sqrt((1 - SHARED_ERROR) * weight + SHARED_ERROR * shared) / weight;
}
