import type { HealthState } from './state.js';

/** Whether a load since `fromMs` must have strained a gauge that has been silent since `silentSinceMs`. */
export type MissedLoad = (channel: string, silentSinceMs: number, fromMs: number) => boolean;

const PERIOD_MS = 300_000;
/** Short silences are the rule on a crane, and asking about them all would cost more than it tells. */
const LEAST_SILENT_WINDOWS = 40;
/** One lift can fall into two periods. */
const MISSED_PERIODS = 3;

/**
 * Gauge health remembers only the latest loads, so it cannot convict a gauge that few loads reach, as at the tip of a
 * jib. At the end of each period it asks one that remembers more.
 */
export function reviewSilences(
  { gauges }: HealthState,
  { startMs, endMs }: { startMs: number; endMs: number },
  missedLoad: MissedLoad,
): void {
  if (Math.floor(startMs / PERIOD_MS) === Math.floor(endMs / PERIOD_MS)) return;
  for (const [channel, { silence }] of gauges) {
    if (!silence || silence.evidence >= 1 || silence.windows < LEAST_SILENT_WINDOWS) continue;
    if (missedLoad(channel, silence.sinceMs, endMs - PERIOD_MS)) silence.missedPeriods++;
    if (silence.missedPeriods >= MISSED_PERIODS) silence.evidence = 1;
  }
}
