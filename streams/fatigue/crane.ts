import type { DetectorContext } from '../model/messages.js';
import type { CraneSettings } from '../model/settings/fatigue.js';
import type { Lane } from '../strain/messages.js';
import { addCycles, createLedger, type Ledger, onCurve } from './ledger.js';
import { type Coverage, coverageOf, type Life, lifeOf } from './life.js';
import { createLiftDetector, detectLifts, type Lift, type LiftDetector } from './lifts.js';
import type { LoadSignal } from './load-signal.js';
import { periodAt } from './periods.js';
import { createCycles } from './rainflow.js';
import { cubicCurve, type SnCurve } from './sn-curve.js';
import { equivalentRange, spectrumRows, totalCycles } from './spectrum.js';
import { judgeWeighing, type Weighing } from './weighing.js';

export interface Overload {
  atMs: number;
  loadKg: number;
  ratedLoadKg: number;
  /** Absent while the load is on the hook. */
  endMs?: number;
}

/** A design working period is Miner's sum on a slope of 3, with one cycle for each lift and its load as the range. */
export interface CraneDuty {
  ledger: Ledger;
  lanes: Record<Lane, { detector: LiftDetector; overload?: Overload }>;
  overloads: number;
  /** The latest overloads that have ended, oldest first. */
  overloadLog: Overload[];
  /** Absent until a lift has ended. */
  weighing?: Weighing;
}

export interface CraneReport extends Coverage {
  ratedLoadKg: number;
  /** Completed lifts. */
  lifts: number;
  /** Lifts in steps of a tenth of the rated load: each row is the step's upper edge and its count. */
  loadSpectrum: [shareOfRatedLoad: number, lifts: number][];
  /** The mean of (load / rated load)³. */
  spectrumFactor: number;
  overloads: number;
  overloadLog: Overload[];
  /** Set while the load gauges cannot tell load from reach. That time counts as unmonitored. */
  unweighedSinceMs?: number;
  /** The design working period. Absent without the crane's design classes. */
  life?: Life;
}

type Design = NonNullable<CraneSettings['design']>;

const DESIGN_CYCLES: Record<Design['cyclesClass'], number> = {
  U0: 1.6e4,
  U1: 3.15e4,
  U2: 6.3e4,
  U3: 1.25e5,
  U4: 2.5e5,
  U5: 5e5,
  U6: 1e6,
  U7: 2e6,
  U8: 4e6,
  U9: 8e6,
};
const DESIGN_SPECTRUM_FACTOR: Record<Design['spectrumClass'], number> = {
  Qp0: 0.0313,
  Qp1: 0.0625,
  Qp2: 0.125,
  Qp3: 0.25,
  Qp4: 0.5,
  Qp5: 1,
};
/** ISO 12482 counts duty more heavily the less well it is known. */
const DUTY_FACTOR: Record<CraneSettings['earlierDuty'], number> = { recorded: 1, estimated: 1.3, unknown: 1.5 };

const OVERLOADS_KEPT = 100;
const SPECTRUM_STEPS = 10;

export function createCraneDuty(firstMs: number): CraneDuty {
  return {
    ledger: createLedger(firstMs),
    lanes: { live: { detector: createLiftDetector() }, backfill: { detector: createLiftDetector() } },
    overloads: 0,
    overloadLog: [],
  };
}

export function trackCrane(
  duty: CraneDuty,
  { series, rules }: LoadSignal,
  crane: CraneSettings,
  lane: Lane,
  emit: DetectorContext['emit'],
): void {
  duty.ledger = onCurve(duty.ledger, designCurve(crane));
  const { ledger } = duty;
  ledger.firstMs = Math.min(ledger.firstMs, series.startMs);
  const period = periodAt(ledger.periods, series.startMs);
  const byGauges = rules.maxTareKg === undefined;
  const weighs = (): boolean => !byGauges || !duty.weighing?.fault;
  const readings = detectLifts(duty.lanes[lane].detector, series, rules, (lift, timeMs, ended) => {
    if (ended) {
      duty.weighing ??= { doubt: 0 };
      judgeWeighing(duty.weighing, lift, { channel: series.channel, timeMs, byGauges }, emit);
    }
    if (weighs() || duty.lanes[lane].overload) watchOverload(duty, lane, { lift, timeMs, ended }, crane, emit);
    if (!ended || !weighs()) return;
    const cycle = createCycles(1);
    cycle.ranges[0] = lift.loadKg;
    cycle.halves[cycle.length++] = 2;
    addCycles(ledger, period, cycle);
  });
  if (weighs()) period.monitoredMs += (readings * 1000) / series.sampleRateHz;
}

/** An overload is reported as soon as it is held, and again with its full load once it is set down. */
function watchOverload(
  duty: CraneDuty,
  lane: Lane,
  { lift, timeMs, ended }: { lift: Lift; timeMs: number; ended: boolean },
  { ratedLoadKg, overloadLimit }: CraneSettings,
  emit: DetectorContext['emit'],
): void {
  const hook = duty.lanes[lane];
  const begins = !hook.overload && lift.loadKg > overloadLimit * ratedLoadKg;
  if (begins) {
    hook.overload = { atMs: timeMs, loadKg: lift.loadKg, ratedLoadKg };
    duty.overloads++;
  }
  const { overload } = hook;
  if (!overload) return;
  overload.loadKg = lift.loadKg;
  if (begins || ended) {
    emit({
      type: 'finding',
      finding: { kind: 'overload', subject: 'hook', ...overload, updatedMs: timeMs, active: !ended },
    });
  }
  if (!ended) return;
  duty.overloadLog = [...duty.overloadLog, { ...overload, endMs: timeMs }]
    .sort((a, b) => a.atMs - b.atMs)
    .slice(-OVERLOADS_KEPT);
  hook.overload = undefined;
}

export function reportCrane(duty: CraneDuty, crane: CraneSettings, nowMs: number, idleInGaps: boolean): CraneReport {
  const ledger = onCurve(duty.ledger, designCurve(crane));
  const { ratedLoadKg } = crane;
  const steps = new Map<number, number>();
  for (const [loadKg, lifts] of spectrumRows(ledger.spectrum, 1)) {
    const step = Math.ceil((SPECTRUM_STEPS * Math.round(loadKg)) / ratedLoadKg) / SPECTRUM_STEPS;
    steps.set(step, (steps.get(step) ?? 0) + lifts);
  }
  const onHook = Object.values(duty.lanes).flatMap(({ overload }) => (overload ? [{ ...overload }] : []));
  const usedBefore = crane.periodUsedBefore * DUTY_FACTOR[crane.earlierDuty];
  return {
    ratedLoadKg,
    lifts: totalCycles(ledger.spectrum),
    loadSpectrum: [...steps],
    spectrumFactor: (equivalentRange(ledger.spectrum) / ratedLoadKg) ** 3,
    overloads: duty.overloads,
    overloadLog: [...duty.overloadLog, ...onHook],
    unweighedSinceMs: duty.weighing?.fault?.atMs,
    ...coverageOf(ledger, nowMs),
    life: lifeOf(ledger, { nowMs, usedBefore, gapFactor: DUTY_FACTOR.estimated, idleInGaps }),
  };
}

export function designCurve({ design, ratedLoadKg }: CraneSettings): SnCurve | undefined {
  return (
    design && cubicCurve(ratedLoadKg, DESIGN_CYCLES[design.cyclesClass] * DESIGN_SPECTRUM_FACTOR[design.spectrumClass])
  );
}
