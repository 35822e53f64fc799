import { precedents } from './patterns.js';
import { othersThan, type Peers } from './peers.js';
import { flatFault } from './plateaus.js';
import { durationS, type GaugeHealth, type HealthState, type Observed, type Silence, type Symptom } from './state.js';
import { isCoarse, isFlat, isSmooth } from './summary.js';

/**
 * Seconds of load without a response that make a gauge dead. It takes longer with no precedent for the load, and much
 * longer where loads pass some gauges by.
 */
const PATIENCE_S = {
  precedent: { everywhere: 30, local: 120 },
  none: { everywhere: 60, local: 900 },
};

/** Variance ratios: a response over the idle gauge, and the typical gauge over a silent or a strong one. */
const SMOOTH_RESPONSE = 4;
const ANY_RESPONSE = 12;
const SILENT_BELOW = 36;
const STRONG_WITHIN = 25;
/** A precedent counts if it would have stood this many standard deviations above the gauge's present scatter. */
const EXPECTED_DEVIATIONS = 12;
/** More gauges than this silent together means that the load is elsewhere. */
const LARGEST_SILENT_SHARE = 0.1;
/** A coarse logger shows nothing of a lightly loaded gauge until the others move by this many of its steps. */
const COARSE_LOAD_STEPS = 50;
const COARSEST_STEP_MICROSTRAIN = 1;

function responds({ summary, habits }: GaugeHealth): boolean {
  if (isSmooth(summary)) return summary.variance > SMOOTH_RESPONSE * habits.idleVariance;
  return habits.idleVariance > 0 && summary.variance > ANY_RESPONSE * habits.idleVariance;
}

function isSilent(gauge: GaugeHealth, peers: Peers): boolean {
  return gauge.summary.variance * SILENT_BELOW < peers.variance && !responds(gauge);
}

/** Over many windows, a response far below the noise still shows. It is how a lightly loaded gauge proves alive. */
function respondsFaintly({ habits }: GaugeHealth, { readings, varianceSum, stepVarianceSum }: Silence): boolean {
  const overIdle = varianceSum / (readings * habits.idleVariance);
  const curved = varianceSum > stepVarianceSum * (1 + 3 / Math.sqrt(readings));
  return (curved && overIdle > 1.1) || (habits.idleVariance > 0 && overIdle > 2);
}

function loggerStep(peers: Observed[]): number {
  let least = COARSEST_STEP_MICROSTRAIN;
  for (const { values } of peers.map(({ series }) => series)) {
    for (let sample = 1; sample < values.length; sample++) {
      const step = Math.abs(values[sample] - values[sample - 1]);
      if (step > 0 && step < least) least = step;
    }
  }
  return least;
}

/** How long a silence like this window's must last to be a fault; for ever, if it proves nothing. */
function patienceS(state: HealthState, self: Observed, peers: Peers, silence: Silence): number {
  const { summary } = self.gauge;
  const reach = state.hasLocalLoads ? 'local' : 'everywhere';
  const others = othersThan(self, peers.all);
  const step = isCoarse(summary) ? loggerStep(others) : 0;
  const expected = precedents(state, self, peers, silence.patternCount).map(({ microstrain }) => Math.abs(microstrain));
  const least = EXPECTED_DEVIATIONS * Math.max(Math.sqrt(summary.variance), step / 2);
  if (expected.length > 0 && Math.min(...expected) > least) {
    silence.unexpected = true;
    return PATIENCE_S.precedent[reach];
  }
  const company = others.filter(({ gauge }) => isSilent(gauge, peers)).length;
  const telling = company + 1 <= Math.max(1, LARGEST_SILENT_SHARE * peers.all.length);
  const heavy = Math.sqrt(peers.variance) > COARSE_LOAD_STEPS * step;
  return telling && heavy ? PATIENCE_S.none[reach] : Number.POSITIVE_INFINITY;
}

function extendSilence(state: HealthState, self: Observed, peers: Peers): void {
  const { gauge, series } = self;
  const { valid, variance, stepVariance } = gauge.summary;
  const patternCount = state.patternCount - 1;
  gauge.silence ??= { patternCount, unexpected: false, evidence: 0, readings: 0, varianceSum: 0, stepVarianceSum: 0 };
  const { silence } = gauge;
  if (silence.evidence >= 1) return;
  silence.readings += valid;
  silence.varianceSum += valid * variance;
  silence.stepVarianceSum += valid * stepVariance;
  silence.evidence += durationS(series) / patienceS(state, self, peers, silence);
  if (silence.evidence >= 1 && !silence.unexpected && respondsFaintly(gauge, silence)) gauge.silence = undefined;
}

function endSilence(state: HealthState, gauge: GaugeHealth, silence: Silence, peers: Peers): void {
  const strong = gauge.summary.variance * STRONG_WITHIN > peers.variance;
  if (strong && silence.evidence < 1 && !gauge.episode?.finding.active) state.hasLocalLoads = true;
  gauge.silence = undefined;
}

/** Looks for a gauge that shows only noise while the others show load. It stays suspect until it responds. */
export function silenceSymptom(state: HealthState, self: Observed, peers: Peers): Symptom | undefined {
  const { gauge } = self;
  if (peers.loaded) {
    if (isSilent(gauge, peers)) extendSilence(state, self, peers);
    else if (gauge.silence && responds(gauge)) endSilence(state, gauge, gauge.silence, peers);
  }
  const { silence } = gauge;
  if (!silence || (silence.evidence < 1 && !silence.unexpected)) return undefined;
  return { fault: isFlat(gauge.summary) ? flatFault(self) : 'dead', weight: Math.floor(silence.evidence) };
}
