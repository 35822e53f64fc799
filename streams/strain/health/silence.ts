import { echoesLoad, listen, stirsUnderLoad } from './faint.js';
import { loadsPass } from './loading.js';
import { precedents } from './patterns.js';
import { othersThan, type Peers } from './peers.js';
import { flatFault } from './plateaus.js';
import {
  createSilence,
  durationS,
  type GaugeHealth,
  type HealthState,
  type Observed,
  type Silence,
  type Symptom,
} from './state.js';
import { BEYOND_NOISE_VARIANCE, isCoarse, isFlat, isSmooth, LEAST_SMOOTH_RATE_HZ } from './summary.js';

/** Seconds of load without a response that make a gauge dead, by how sure we are that it should have responded. */
const PATIENCE_S = {
  /** Under passing loads, of which it has felt every one this heavy, or none. */
  alwaysResponded: 20,
  neverResponded: 60,
  /** Under held loads: it has felt every one this heavy, or those placed like this one, or none at all. */
  alwaysReached: 60,
  precedent: 80,
  neverReached: 600,
  /** It has always responded, but never to a load placed like this one, such as the first in the far lane. */
  unfamiliarLoad: 120,
  /** Its level fell to nothing in one step, as when a circuit opens. */
  collapsed: 30,
  unknown: 7200,
};
/** The responses that show a habit: a few vehicles, or some thirty lifts. */
const HABIT_RESPONSES = { passing: 5, held: 150 };
/** With less evidence than this, one load that is known to pass the gauge by lifts the suspicion. */
const DOUBT_BELOW = 0.2;
/** It takes this many readings to see a response well below the noise. */
const FAINT_TEST_READINGS = 400;
const COLLAPSED_GAIN = 0.15;
const RESPONSES_REMEMBERED = 50;
/** It takes this many other gauges to tell where a load is. */
const LOCATING_GAUGES = 4;
/** With this many, one that no load has reached is unlikely to be merely the furthest out. */
const SURROUNDING_GAUGES = 8;
/** More gauges than this silent together means that the load is elsewhere. */
const LARGEST_SILENT_SHARE = 0.1;

/** Ratios of variance. A response stands this far above the idle gauge; a rough one must stand further. */
const SMOOTH_RESPONSE = 4;
const ROUGH_RESPONSE = 12;
/** The typical gauge over a silent one, and over one that still responds strongly. */
const SILENT_BELOW = 16;
const STRONG_WITHIN = 25;
/** A load over the heaviest that has passed the gauge by, to be sure to reach it. */
const HEAVIER = 9;
/** The usual response over what is left of it. A smooth remnant may be a load in the far lane. */
const MISSED_RESPONSE = { rough: 12, smooth: 2000 };
const MISSED_PRECEDENT = 150;

/** A coarse logger shows nothing of a lightly loaded gauge until the others move by this many of its steps. */
const LOAD_STEPS = { flat: 50, flickering: 5 };
const COARSEST_STEP_MICROSTRAIN = 1;

function responds({ gauge: { summary, habits }, series }: Observed): boolean {
  if (summary.variance > BEYOND_NOISE_VARIANCE) return true;
  if (isSmooth(summary)) return summary.variance > SMOOTH_RESPONSE * habits.idleVariance;
  const roughWhenLoaded = series.sampleRateHz < LEAST_SMOOTH_RATE_HZ && habits.idleVariance > 0;
  return roughWhenLoaded && summary.variance > ROUGH_RESPONSE * habits.idleVariance;
}

function isSilent(self: Observed, peers: Peers): boolean {
  return self.gauge.summary.variance * SILENT_BELOW < peers.variance && !responds(self);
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

/** Whether the gauge has answered every load this heavy, with far more than the `remnant` variance that it shows. */
function breaksHabit(gauge: GaugeHealth, peers: Peers, passing: boolean, remnant: number): boolean {
  return (
    gauge.responses >= HABIT_RESPONSES[passing ? 'passing' : 'held'] &&
    peers.variance > HEAVIER * gauge.passedByVariance &&
    gauge.responseShare * peers.variance > MISSED_RESPONSE[isSmooth(gauge.summary) ? 'smooth' : 'rough'] * remnant
  );
}

/** How long a silence like this window's must last to be a fault; for ever, if it proves nothing. */
function patienceS(state: HealthState, self: Observed, peers: Peers, silence: Silence): number {
  const { gauge } = self;
  const others = othersThan(self, peers.all);
  const passing = loadsPass(state.loading);
  const step = isCoarse(gauge.summary) ? loggerStep(others) : 0;
  const remnant = Math.max(gauge.summary.variance, step ** 2 / 4);
  const silent = 1 + others.filter((other) => isSilent(other, peers)).length;
  const alone = silent <= Math.max(1, LARGEST_SILENT_SHARE * peers.all.length);
  const locating = others.length >= LOCATING_GAUGES;
  const alike = locating ? precedents(state, self, peers, silence.patternCount) : [];
  const felt = alike.filter(({ microstrain }) => microstrain ** 2 > MISSED_PRECEDENT * remnant).length;
  // A held load that stops just short of a gauge looks much like one that reaches it, so there every precedent counts.
  const missed = felt > 0 && (passing ? 2 * felt > alike.length : felt === alike.length);
  silence.precedented ||= missed;
  if (silence.collapsed && alone) {
    silence.unexpected = true;
    return PATIENCE_S.collapsed;
  }
  if ((alone || passing) && breaksHabit(gauge, peers, passing, remnant)) {
    silence.unexpected = true;
    if (locating && !silence.precedented) return PATIENCE_S.unfamiliarLoad;
    return passing ? PATIENCE_S.alwaysResponded : PATIENCE_S.alwaysReached;
  }
  if (alike.length > 0) silence.unexpected = missed || (silence.unexpected && silence.evidence > DOUBT_BELOW);
  if (missed) return PATIENCE_S.precedent;
  const heavy = Math.sqrt(peers.variance) > LOAD_STEPS[isFlat(gauge.summary) ? 'flat' : 'flickering'] * step;
  if (!alone || !heavy) return Number.POSITIVE_INFINITY;
  if (passing && gauge.responses < HABIT_RESPONSES.passing) return PATIENCE_S.neverResponded;
  return others.length >= SURROUNDING_GAUGES && gauge.responses === 0 ? PATIENCE_S.neverReached : PATIENCE_S.unknown;
}

function extendSilence(state: HealthState, self: Observed, peers: Peers): void {
  const { gauge, series } = self;
  const collapsed = Math.abs(gauge.jump?.impliedGain ?? 1) < COLLAPSED_GAIN;
  gauge.silence ??= createSilence(series.startMs, state.patternCount - 1, collapsed);
  const { silence } = gauge;
  if (silence.evidence >= 1) return;
  silence.heaviestVariance = Math.max(silence.heaviestVariance, peers.variance);
  listen(silence, self, peers);
  const weight = durationS(series) / patienceS(state, self, peers, silence);
  silence.evidence += silence.unexpected ? weight : Math.min(weight, gauge.summary.valid / FAINT_TEST_READINGS);
  if (silence.precedented) return;
  const lastChance = silence.evidence >= 1 && !silence.unexpected;
  if (echoesLoad(silence) || (lastChance && stirsUnderLoad(gauge, silence))) {
    gauge.passedByVariance = Math.max(gauge.passedByVariance, silence.heaviestVariance);
    gauge.silence = undefined;
  }
}

function noteResponse(gauge: GaugeHealth, peers: Peers): void {
  const { silence } = gauge;
  const share = gauge.summary.variance / peers.variance;
  if (silence && silence.evidence < 1 && share * STRONG_WITHIN > 1) {
    gauge.passedByVariance = Math.max(gauge.passedByVariance, silence.heaviestVariance);
  }
  gauge.silence = undefined;
  gauge.responses++;
  gauge.responseShare += (Math.min(share, 1) - gauge.responseShare) / Math.min(gauge.responses, RESPONSES_REMEMBERED);
}

/** Looks for a gauge that shows only noise while the others show load. It stays suspect until it responds. */
export function silenceSymptom(state: HealthState, self: Observed, peers: Peers): Symptom | undefined {
  const { gauge } = self;
  if (peers.loaded) {
    if (responds(self)) noteResponse(gauge, peers);
    else if (isSilent(self, peers)) extendSilence(state, self, peers);
  }
  const { silence } = gauge;
  if (!silence || (silence.evidence < 1 && !silence.unexpected)) return undefined;
  return { fault: isFlat(gauge.summary) ? flatFault(self) : 'dead', weight: Math.floor(silence.evidence) };
}
