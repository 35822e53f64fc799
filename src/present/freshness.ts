import { DAY_MS } from '../../streams/model/time.js';
import type { StructureSummary } from '../runtime/views/summary.js';

/** Passes are made by hand, from time to time, so they age more slowly than strain. */
const PASS_STALE_MS = 90 * DAY_MS;

/** Whether a structure's status rests on data too old to speak for the present. */
export function isStale({ briefs: { strain, deflection }, silentAfterS }: StructureSummary, nowMs: number): boolean {
  const olderThan = (limitMs: number, timeMs = nowMs): boolean => nowMs - timeMs > limitMs;
  return olderThan(silentAfterS * 1000, strain?.lastDataMs) || olderThan(PASS_STALE_MS, deflection?.lastDataMs);
}
