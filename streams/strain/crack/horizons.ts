import { sumOf } from './matrix.js';
import { merge, mergeToKeep, type Segment } from './segment.js';

/** One or more steps of recent loading that was familiar enough to judge. A step is about one loaded block. */
export interface Span {
  segment: Segment;
  steps: number;
  /** How many separate crossings or lifts the steps are worth. */
  loadings: number;
}

/** The latest spans, judged together. Short horizons find large changes quickly, and long ones small changes surely. */
export interface Horizon extends Span {
  spans: Span[];
}

/** No verdict rests on fewer steps. */
export const MIN_STEPS = 3;
const HORIZON_STEPS = [MIN_STEPS, 6, 12, 24, 48, 96, 192];
const SPANS_OF_A_SIZE = 3;
const LONGEST_SPAN_STEPS = 32;

/** Adds a step. When there are too many spans of one length, the oldest two become one, or the oldest drops out. */
export function remember(recent: Span[], segment: Segment, loadings: number): void {
  recent.push({ segment, steps: 1, loadings });
  for (let steps = 1; recent.filter((span) => span.steps === steps).length > SPANS_OF_A_SIZE; steps *= 2) {
    const oldest = recent.findIndex((span) => span.steps === steps);
    if (steps === LONGEST_SPAN_STEPS) recent.shift();
    else recent.splice(oldest, 2, join(recent.slice(oldest, oldest + 2), mergeToKeep));
  }
}

export function horizonOf(spans: Span[]): Horizon {
  return { spans, ...join(spans, merge) };
}

/** The shortest run of latest spans with at least `steps` steps, or all of them. */
export function latest(recent: Span[], steps: number): Span[] {
  let first = recent.length;
  for (let covered = 0; first > 0 && covered < steps; ) covered += recent[--first].steps;
  return recent.slice(first);
}

/** Every horizon, shortest first. Given a step's number, only those due: each comes up three times over its length. */
export function horizonsOf(recent: Span[], step = 0, skipShortest = false): Horizon[] {
  if (recent.length < MIN_STEPS) return [];
  return HORIZON_STEPS.filter((steps) => step % (steps / MIN_STEPS) === 0 && !(skipShortest && steps === MIN_STEPS))
    .map((steps) => latest(recent, steps))
    .filter((spans, i, all) => spans.length !== all[i - 1]?.length)
    .map(horizonOf);
}

function join(spans: Span[], add: typeof merge): Span {
  return {
    segment: add(spans.map(({ segment }) => segment)),
    steps: sumOf(spans, ({ steps }) => steps),
    loadings: sumOf(spans, ({ loadings }) => loadings),
  };
}
