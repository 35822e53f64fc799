import { merge, type Segment } from './segment.js';
import type { Span } from './state.js';

/** The latest steps, judged together. Short horizons find large changes quickly, and long ones small changes surely. */
export interface Horizon {
  segments: Segment[];
  total: Segment;
  steps: number;
}

/** No verdict rests on fewer steps. */
export const MIN_STEPS = 3;
const HORIZON_STEPS = [MIN_STEPS, 6, 12, 24, 48, 96, 192];
const SPANS_OF_A_SIZE = 3;
const LONGEST_SPAN_STEPS = 32;

/** Adds a step. When there are too many spans of one length, the oldest two become one, or drop out if long. */
export function remember(recent: Span[], step: Segment): void {
  recent.push({ segment: step, steps: 1 });
  for (let steps = 1; recent.filter((span) => span.steps === steps).length > SPANS_OF_A_SIZE; steps *= 2) {
    const oldest = recent.findIndex((span) => span.steps === steps);
    if (steps === LONGEST_SPAN_STEPS) recent.shift();
    else
      recent.splice(oldest, 2, {
        segment: merge([recent[oldest].segment, recent[oldest + 1].segment]),
        steps: 2 * steps,
      });
  }
}

/** The shortest run of latest spans with at least `steps` steps, or all of them. */
export function latest(recent: Span[], steps: number): Horizon {
  let first = recent.length;
  let covered = 0;
  while (first > 0 && covered < steps) covered += recent[--first].steps;
  const segments = recent.slice(first).map(({ segment }) => segment);
  return { segments, total: merge(segments), steps: covered };
}

/** The horizons to judge after step number `step`, shortest first: each one three times over its own length. */
export function dueHorizons(recent: Span[], step: number): Horizon[] {
  const horizons: Horizon[] = [];
  if (recent.length < MIN_STEPS) return horizons;
  for (const steps of HORIZON_STEPS) {
    if (step % (steps / MIN_STEPS) !== 0) break;
    const horizon = latest(recent, steps);
    if (horizon.steps !== horizons.at(-1)?.steps) horizons.push(horizon);
  }
  return horizons;
}
