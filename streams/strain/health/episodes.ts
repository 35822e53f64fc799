import type { DetectorContext } from '../../model/messages.js';
import type { GaugeFault } from '../../model/screened.js';
import { hasProvenRail } from './plateaus.js';
import { durationS, type Episode, type GaugeHealth, type Observed, type Symptom } from './state.js';

/** How long unconfirmed suspicion takes to fade from 1 to 0. Glitches are rare, so they are remembered longer. */
const FADE_S: Record<GaugeFault, number> = {
  stuck: 120,
  dead: 120,
  missing: 120,
  noisy: 120,
  saturated: 120,
  spiking: 3600,
  'offset-jump': 3600,
};

/** A faulty gauge is used again after this long without a symptom. Its finding stays open for the off-delay. */
const BACK_IN_SERVICE_S = 30;
const OFF_DELAY_S = 300;
/** A fault that returns this soon is the same finding, and must then stay away for longer. */
const RELAPSE_S = 6 * 3600;
const RELAPSE_GROWTH = 6;
/** Weights are sums of fractions. */
const CONFIRMED = 1 - 1e-9;

/** These are repaired, so the gauge stays in service until they are frequent enough to be a fault. */
export function isRepaired(fault: GaugeFault): boolean {
  return fault === 'spiking' || fault === 'offset-jump';
}

/** Returns whether the symptom's fault is now confirmed. */
function weighSymptom({ suspicion }: GaugeHealth, symptom: Symptom | undefined, elapsedS: number): boolean {
  for (const [fault, level] of suspicion) {
    if (fault === symptom?.fault && symptom.weight > 0) continue;
    const faded = level - elapsedS / FADE_S[fault];
    if (faded > 0) suspicion.set(fault, faded);
    else suspicion.delete(fault);
  }
  if (!symptom || symptom.weight === 0) return false;
  const level = Math.min(1, (suspicion.get(symptom.fault) ?? 0) + symptom.weight);
  suspicion.set(symptom.fault, level);
  return level >= CONFIRMED;
}

function publish(episode: Episode, fault: GaugeFault, active: boolean, nowMs: number, context: DetectorContext): void {
  episode.finding = { ...episode.finding, fault, active, updatedMs: nowMs };
  context.emit({ type: 'finding', finding: { ...episode.finding } });
}

function confirm({ gauge, series }: Observed, fault: GaugeFault, nowMs: number, context: DetectorContext): void {
  const { channel } = series;
  const known = gauge.episode;
  if (known?.finding.active) {
    // Renamed only once the first symptom has gone, so that a gauge with two of them does not flip between names.
    const superseded = known.sinceNamedS > BACK_IN_SERVICE_S;
    if (known.finding.fault !== fault && superseded) publish(known, fault, true, nowMs, context);
    return;
  }
  const finding = { kind: 'sensor-fault', subject: channel, channel, fault, atMs: nowMs, updatedMs: nowMs } as const;
  gauge.episode =
    known?.finding.fault === fault
      ? { ...known, offDelayS: Math.min(RELAPSE_S, known.offDelayS * RELAPSE_GROWTH) }
      : { finding: { ...finding, active: true }, sinceNamedS: 0, cleanS: 0, offDelayS: OFF_DELAY_S };
  publish(gauge.episode, fault, true, nowMs, context);
}

/**
 * Takes one window's symptom, or none, through the on-delay and off-delay, and emits the findings that are due.
 * Returns the fault to set the gauge aside for. Delays count recorded time, so a gap clears nothing.
 */
export function advanceEpisode(
  self: Observed,
  symptom: Symptom | undefined,
  nowMs: number,
  context: DetectorContext,
): GaugeFault | undefined {
  const { gauge } = self;
  if (!symptom && !gauge.episode && gauge.suspicion.size === 0) return undefined;
  const elapsedS = durationS(self.series);
  const confirmed = weighSymptom(gauge, symptom, elapsedS);
  if (symptom && confirmed) confirm(self, symptom.fault, nowMs, context);
  const suspected = symptom && !isRepaired(symptom.fault) ? symptom.fault : undefined;
  const { episode } = gauge;
  if (!episode) return suspected;

  const { fault, active } = episode.finding;
  const named = active && symptom?.fault === fault;
  episode.sinceNamedS = named ? 0 : episode.sinceNamedS + elapsedS;
  episode.cleanS = named || confirmed ? 0 : episode.cleanS + elapsedS;
  if (active && episode.cleanS >= episode.offDelayS && !hasProvenRail(gauge)) {
    publish(episode, fault, false, nowMs, context);
  }
  if (!active && episode.cleanS >= episode.offDelayS + RELAPSE_S) gauge.episode = undefined;
  return active && episode.cleanS < BACK_IN_SERVICE_S ? fault : suspected;
}
