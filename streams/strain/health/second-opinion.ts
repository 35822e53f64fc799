import { loadsPass } from './loading.js';
import type { HealthState } from './state.js';

/** Whether a load since `fromMs` must have strained a gauge that has been silent since `silentSinceMs`, if known. */
export type MissedLoad = (channel: string, silentSinceMs: number, fromMs: number) => boolean | undefined;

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
  { gauges, loading }: HealthState,
  { startMs, endMs }: { startMs: number; endMs: number },
  missedLoad: MissedLoad,
): void {
  if (Math.floor(startMs / PERIOD_MS) === Math.floor(endMs / PERIOD_MS)) return;
  for (const [channel, { silence, responses }] of gauges) {
    if (!silence || silence.evidence >= 1 || silence.windows < LEAST_SILENT_WINDOWS) continue;
    const missed = missedLoad(channel, silence.sinceMs, endMs - PERIOD_MS);
    if (missed) silence.missedPeriods++;
    // A crane can work short of a sound gauge for weeks, so time alone must not convict one that has responded.
    if (missed === false && responses > 0 && !silence.unexpected && !loadsPass(loading)) silence.evidence = 0;
    if (silence.missedPeriods >= MISSED_PERIODS) silence.evidence = 1;
  }
}
