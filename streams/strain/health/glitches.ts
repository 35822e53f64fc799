import type { Series } from '../../model/strain.js';
import { matchingSample, othersThan } from './peers.js';
import { upperMedian, valueAtRank } from './rank.js';
import type { Excursion, GaugeHealth, Observed, Repair } from './state.js';
import { LEAST_SMOOTH_RATE_HZ } from './summary.js';

/** About 3 MPa in steel: a smaller glitch does no fatigue damage, and is left alone. */
const LEAST_GLITCH_MICROSTRAIN = 15;
/** How far a glitch stands above the gauge's usual step, and above the steps around it. */
const GLITCH_CONTRAST = 7;
const NEIGHBOURHOOD_SAMPLES = 8;
const LONGEST_SPIKE_SAMPLES = 3;

/** Another gauge vouches for a step if it moves this much as far, or less far but as abruptly. */
const COMPARABLE_SHARE = 1 / 3;
const ABRUPT_SHARE = 1 / 30;
const ABRUPT_CONTRAST = 10;
const SKEW_ALLOWED_S = 0.05;
/** On a slow logger any load looks abrupt, so another gauge vouches for a step just by moving with it. */
const MOVED_DEVIATIONS = 4;
/** A step next to one of this share of its size, the same way, is part of a ramp. */
const RAMP_SHARE = 0.25;

/** With no other gauge to ask, only what no structure can do is a glitch: far out and back within 0.1 s. */
const LEAST_LONE_SPIKE_MICROSTRAIN = 100;
const LEAST_LONE_RATE_HZ = 20;

function leastGlitch({ habits }: GaugeHealth): number {
  return Math.max(LEAST_GLITCH_MICROSTRAIN, GLITCH_CONTRAST * habits.stepMicrostrain);
}

/** The steps around the one that ends at `sample`. */
function stepsAround(values: Float64Array, sample: number): number[] {
  const steps: number[] = [];
  const last = Math.min(values.length - 1, sample + NEIGHBOURHOOD_SAMPLES);
  for (let index = Math.max(1, sample - NEIGHBOURHOOD_SAMPLES); index <= last; index++) {
    const step = values[index] - values[index - 1];
    if (index !== sample && !Number.isNaN(step)) steps.push(step);
  }
  return steps;
}

function standsOut(size: number, contrast: number, values: Float64Array, sample: number): boolean {
  const around = stepsAround(values, sample).map(Math.abs);
  // A handful of steps has no reliable median. The largest of them may be the way back from a spike.
  const secondLargest = valueAtRank(around, around.length - 2);
  return size > contrast * (around.length < NEIGHBOURHOOD_SAMPLES ? secondLargest : upperMedian(around));
}

function vouches(peer: Observed, self: Observed, sample: number, size: number): boolean {
  if (peer.gauge.summary.largestStep < ABRUPT_SHARE * size) return false;
  const { values, sampleRateHz } = peer.series;
  const usualStep = peer.gauge.habits.stepMicrostrain;
  const idleDeviation = Math.sqrt(peer.gauge.habits.idleVariance) || usualStep;
  const centre = matchingSample(self, sample, peer);
  const reach = Math.ceil(sampleRateHz * Math.max(SKEW_ALLOWED_S, 1 / self.series.sampleRateHz));
  for (let index = Math.max(0, centre - reach); index <= Math.min(values.length - 1, centre + reach); index++) {
    const step = Math.abs(values[index] - (index > 0 ? values[index - 1] : peer.gauge.lastMicrostrain));
    if (step >= COMPARABLE_SHARE * size) return true;
    if (step < ABRUPT_SHARE * size) continue;
    if (sampleRateHz < LEAST_SMOOTH_RATE_HZ && step > MOVED_DEVIATIONS * Math.min(idleDeviation, usualStep))
      return true;
    if (step > GLITCH_CONTRAST * usualStep && standsOut(step, ABRUPT_CONTRAST, values, index)) return true;
  }
  return false;
}

function mayBeLoneSpike({ values, sampleRateHz }: Series, sample: number, size: number): boolean {
  const stays = Math.abs(values[sample + 1] - values[sample]) < size / 2;
  return size >= LEAST_LONE_SPIKE_MICROSTRAIN && sampleRateHz >= LEAST_LONE_RATE_HZ && !stays;
}

function isUnexplained(self: Observed, witnesses: Observed[], sample: number, size: number): boolean {
  if (!standsOut(size, GLITCH_CONTRAST, self.series.values, sample)) return false;
  if (witnesses.length === 0) return mayBeLoneSpike(self.series, sample, size);
  return !witnesses.some((peer) => vouches(peer, self, sample, size));
}

/** Whether a window needs `repairGlitches`. `typicalStep` is the largest step of the typical gauge. */
export function mayNeedRepair(gauge: GaugeHealth, typicalStep: number): boolean {
  const { largestStep } = gauge.summary;
  if (gauge.excursion || gauge.offsetMicrostrain !== 0) return true;
  return largestStep > leastGlitch(gauge) && typicalStep < COMPARABLE_SHARE * largestStep;
}

function isRamp(step: number, neighbour: number): boolean {
  return neighbour / step > RAMP_SHARE;
}

/** Follows an excursion for one more sample. Returns true if `step` ended it, and must be left as it is. */
function followExcursion(gauge: GaugeHealth, excursion: Excursion, step: number, alone: boolean, to: Repair): boolean {
  const returned = Math.abs(excursion.sizeMicrostrain + step) < Math.abs(excursion.sizeMicrostrain) / 2;
  // A step that goes on, or that stays with no other gauge to ask, may be a lift, so it is put back.
  const real = !returned && (alone || isRamp(excursion.sizeMicrostrain, step));
  if (returned || real) {
    gauge.offsetMicrostrain = excursion.offsetBeforeMicrostrain;
    gauge.excursion = undefined;
    if (returned) to.spikes++;
    return true;
  }
  if (++excursion.samples > LONGEST_SPIKE_SAMPLES) {
    to.jumps.push(excursion);
    gauge.excursion = undefined;
  }
  return false;
}

/**
 * Takes out the steps that no other gauge saw. Each goes into the gauge's offset at once, and comes out again if it is
 * undone, so a spike on a window's last reading needs no look ahead. The series itself is left as it is.
 */
export function repairGlitches(self: Observed, peers: Observed[]): Repair {
  const { gauge, series } = self;
  const { values } = series;
  const witnesses = othersThan(self, peers);
  const repair: Repair = { values: new Float64Array(values.length), spikes: 0, jumps: [] };
  const least = leastGlitch(gauge);
  let stepBefore = gauge.lastStepMicrostrain;
  for (let sample = 0; sample < values.length; sample++) {
    const previous = sample > 0 ? values[sample - 1] : gauge.lastMicrostrain;
    const step = values[sample] - previous;
    const ended = gauge.excursion && followExcursion(gauge, gauge.excursion, step, witnesses.length === 0, repair);
    const sudden = !ended && Math.abs(step) > least && !isRamp(step, stepBefore);
    stepBefore = step;
    if (sudden && isUnexplained(self, witnesses, sample, Math.abs(step))) {
      const sizeMicrostrain = step - upperMedian(stepsAround(values, sample));
      if (sample === 1 && Number.isNaN(gauge.lastMicrostrain) && Math.abs(values[2] - values[1]) < least) {
        // With nothing before it, a record's first reading is the odd one out.
        repair.values[0] += sizeMicrostrain;
        repair.spikes++;
      } else {
        const offsetBeforeMicrostrain = gauge.offsetMicrostrain;
        gauge.excursion ??= { sizeMicrostrain: 0, fromMicrostrain: previous, offsetBeforeMicrostrain, samples: 1 };
        gauge.excursion.sizeMicrostrain += sizeMicrostrain;
        gauge.offsetMicrostrain += sizeMicrostrain;
      }
    }
    repair.values[sample] = values[sample] - gauge.offsetMicrostrain;
  }
  return repair;
}

/** Steps across a gap mean nothing. The offset stays only if the logger has not been zeroed meanwhile. */
export function bridgeGap({ gauge, series }: Observed): void {
  const change = series.values[0] - gauge.lastMicrostrain;
  if (Math.abs(change + gauge.offsetMicrostrain) < Math.abs(change)) gauge.offsetMicrostrain = 0;
  gauge.lastMicrostrain = Number.NaN;
  gauge.excursion = undefined;
}

export function forgetGlitches(gauge: GaugeHealth): void {
  gauge.offsetMicrostrain = 0;
  gauge.excursion = undefined;
  gauge.jump = undefined;
}
