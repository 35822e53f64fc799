import type { DetectorContext } from '../model/messages.js';
import type { Lift } from './lifts.js';

/**
 * Whether a crane's gauges weigh its hook. A gauge on a jib reads load times reach, so what it takes for the load
 * grows as the trolley runs out, and a light lift at the tip would be reported as an overload.
 */
export interface Weighing {
  /** A running count of lifts that grew while they hung, which steady lifts wear down (a CUSUM). */
  doubt: number;
  /** Set while the gauges are not believed. */
  fault?: { channel: string; atMs: number };
}

/** More than swing, wind and a good fit's error add to a hanging load. */
const GROWTH = 1.2;
/** With a good fit under one lift in ten grows, near the root. Doubt builds when over one in seven does. */
const STEADY_WEIGHT = 1 / 6;
const DOUBTED = 5;
/** From here it takes 42 steady lifts to be believed again. */
const MOST_DOUBT = 7;

/** Takes a lift that has ended, and tells people when the gauges stop or start being believed. */
export function judgeWeighing(
  weighing: Weighing,
  { growth = 1 }: Lift,
  { channel, timeMs, byGauges }: { channel: string; timeMs: number; byGauges: boolean },
  emit: DetectorContext['emit'],
): void {
  const doubt = weighing.doubt + (growth > GROWTH ? 1 : -STEADY_WEIGHT);
  weighing.doubt = byGauges ? Math.max(0, Math.min(doubt, MOST_DOUBT)) : 0;
  const active = weighing.doubt > (weighing.fault ? 0 : DOUBTED);
  if (active === (weighing.fault !== undefined)) return;
  const fault = weighing.fault ?? { channel, atMs: timeMs };
  weighing.fault = active ? fault : undefined;
  const finding = { kind: 'sensor-fault', subject: 'load gauges', fault: 'follows-reach', ...fault } as const;
  emit({ type: 'finding', finding: { ...finding, updatedMs: timeMs, active } });
}
