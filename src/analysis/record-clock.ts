import { showInstant } from '../adapters/files/summary.js';
import type { Placed } from '../adapters/files/timeline.js';

/** Seconds of record before an instant of the timeline. The pauses put between records do not count. */
export function secondsInto(records: readonly Placed[], timeMs: number): number {
  let elapsedMs = 0;
  for (const [index, { startMs, firstMs = startMs, endMs, carriesOn }] of records.entries()) {
    const fromMs = carriesOn && index > 0 ? records[index - 1].endMs : firstMs;
    elapsedMs += Math.max(0, Math.min(timeMs, endMs) - fromMs);
  }
  return Math.round(elapsedMs) / 1000;
}

/** An instant of the timeline by the logger's own clock, if that has dates. */
export function loggerMs(records: readonly Placed[], timeMs: number): number | undefined {
  const placed = records.findLast(({ startMs, firstMs = startMs }) => firstMs <= timeMs);
  if (!placed?.record.sources[0].absoluteTime) return undefined;
  return timeMs - placed.startMs + placed.record.startMs;
}

export function loggerTime(records: readonly Placed[], timeMs: number): string | undefined {
  const ms = loggerMs(records, timeMs);
  return ms === undefined ? undefined : showInstant(ms);
}
