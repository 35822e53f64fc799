import { matcherOf, missesLoadIn } from './matcher.js';
import type { CrackState } from './state.js';

/** A swing reaches this far back from its block. */
const SWING_MS = 30_000;

/**
 * Whether precedents say that a load since `fromMs` must have strained a gauge which has shown nothing since
 * `silentSinceMs`. They remember the whole baseline, so they know a member that only rare loads reach. Undefined if
 * the gauge has none.
 */
export function hasMissedLoad(
  state: CrackState,
  channel: string,
  silentSinceMs: number,
  fromMs: number,
): boolean | undefined {
  if (!state.phase.watch) return undefined;
  const { baseline, archive } = state.phase.watch;
  const place = baseline.gauges.indexOf(state.channels.indexOf(channel));
  if (place < 0 || !matcherOf(baseline, [])) return undefined;
  return archive.some((segment) => {
    if (segment.toMs <= fromMs || segment.fromMs < silentSinceMs + SWING_MS) return false;
    const absent = [...baseline.gauges.keys()].filter((k) => !segment.gauges.includes(baseline.gauges[k]));
    const matcher = matcherOf(baseline, absent);
    return matcher !== undefined && missesLoadIn(matcher, segment, place);
  });
}
