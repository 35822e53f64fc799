export const TICK_MS = 5000;

/** A longer pause between ticks means that the service was down, which says nothing about a logger. */
const LONGEST_TICK_MS = 3 * TICK_MS;

/** Time spent listening, as told by the ticks in the log. */
export interface Uptime {
  elapsedMs: number;
  /** The wall clock at the last tick, or 0 before the first. */
  nowMs: number;
}

export function advanceUptime(uptime: Uptime, nowMs: number): void {
  if (uptime.nowMs > 0) uptime.elapsedMs += Math.max(0, Math.min(nowMs - uptime.nowMs, LONGEST_TICK_MS));
  uptime.nowMs = nowMs;
}
