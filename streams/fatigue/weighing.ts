import type { DetectorContext } from '../model/messages.js';
import type { Lift } from './lifts.js';

/**
 * Whether a crane's gauges weigh its hook. A gauge on a jib reads load times reach, so what it takes for the load
 * grows as the trolley runs out, and a light lift at the tip would be reported as an overload.
 */
export interface Weighing {
  /** The share of recent lifts that grew while they hung. */
  growingShare: number;
  /** Set while the gauges are not believed. */
  fault?: { channel: string; atMs: number };
}

/** More than swing, wind and a good fit's error add to a hanging load. */
const GROWTH = 1.2;
const RECENT_LIFTS = 20;
/** Three growing lifts in a dozen pass the first, and it takes about 40 steady ones to come back under the second. */
const DOUBTED_SHARE = 0.11;
const BELIEVED_SHARE = 0.015;

/** Takes a lift that has ended, and tells people when the gauges stop or start being believed. */
export function judgeWeighing(
  weighing: Weighing,
  { growth = 1 }: Lift,
  { channel, timeMs, byGauges }: { channel: string; timeMs: number; byGauges: boolean },
  emit: DetectorContext['emit'],
): void {
  const { growingShare } = weighing;
  weighing.growingShare = byGauges ? growingShare + (Number(growth > GROWTH) - growingShare) / RECENT_LIFTS : 0;
  const active = weighing.growingShare > (weighing.fault ? BELIEVED_SHARE : DOUBTED_SHARE);
  if (active === (weighing.fault !== undefined)) return;
  const fault = weighing.fault ?? { channel, atMs: timeMs };
  weighing.fault = active ? fault : undefined;
  const finding = { kind: 'sensor-fault', subject: 'load gauges', fault: 'follows-reach', ...fault } as const;
  emit({ type: 'finding', finding: { ...finding, updatedMs: timeMs, active } });
}
