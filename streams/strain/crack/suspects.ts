import type { Baseline } from './baseline.js';
import type { Horizon } from './horizons.js';
import { MAX_MARGIN, typicalMargin } from './margin.js';
import { type Matched, matchNotable } from './matching.js';

/** A gauge whose virtual partner leaves a wider margin than this, in `minChange`s, is watched by its precedents too. */
const WEAK_MARGIN = 2.25;
/** A shorter horizon holds too few swings. */
const LEAST_STEPS = 12;
const MAX_SUSPECTS = 3;
/** A crack is local: it moves at most one gauge in this many. */
const GAUGES_PER_SUSPECT = 3;

const lastWeak = new WeakMap<Baseline, { minChange: number; places: number[] }>();

/** The places of the gauges that their virtual partners see poorly. */
export function weakPlaces(baseline: Baseline, minChange: number): number[] {
  const last = lastWeak.get(baseline);
  if (last?.minChange === minChange) return last.places;
  const places = [...baseline.gauges.keys()].filter(
    (place) => typicalMargin(baseline, place, 1) > WEAK_MARGIN * minChange,
  );
  lastWeak.set(baseline, { minChange, places });
  return places;
}

/**
 * The fewest gauges, beside those `accounted` for, whose change explains what precedents show of the weak gauges. One
 * changed gauge misplaces the load for all the others, so the surest is taken out and the others are read again.
 */
export function suspectsIn(
  baseline: Baseline,
  { spans, steps }: Horizon,
  accounted: number[],
  minChange: number,
): number[] {
  if (steps < LEAST_STEPS) return [];
  const weak = weakPlaces(baseline, minChange).filter((place) => !accounted.includes(place));
  if (!matchNotable(baseline, spans, weak, accounted, minChange).some(hasMoved)) return [];
  const budget = Math.max(1, Math.min(MAX_SUSPECTS, baseline.gauges.length / GAUGES_PER_SUSPECT));
  for (const suspects: number[] = []; suspects.length <= budget; ) {
    const moved = [...accounted, ...suspects];
    const others = [...baseline.gauges.keys()].filter((place) => !moved.includes(place));
    const readings = matchNotable(baseline, spans, others, moved, minChange);
    if (!readings.some(hasMoved)) return suspects;
    suspects.push(readings.reduce((a, b) => (sureness(b) > sureness(a) ? b : a)).place);
  }
  return [];
}

function hasMoved({ change, margin }: Matched): boolean {
  return margin <= MAX_MARGIN && Math.abs(change) > margin;
}

function sureness({ change, standardError }: Matched): number {
  return Math.abs(change) / standardError;
}
