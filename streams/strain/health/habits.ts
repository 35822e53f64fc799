import { othersThan, type Peers } from './peers.js';
import type { GaugeHealth, Observed } from './state.js';
import { COARSE_REPEAT_SHARE, isCoarse, isFlat, isFlicker, isRough, isSmooth, type Summary } from './summary.js';

const MEMORY_READINGS = 200;
/** This many readings of noise show that a gauge is never still. */
const NOISE_PROOF_READINGS = 100;
/** It takes more with no other gauge moving, when the data might only be free of noise. */
const LONE_PROOF_READINGS = 2000;
/** Scatter larger than this may be load that is sampled too slowly to look smooth. */
const LARGEST_NOISE_VARIANCE = 25;
/** One lorry must not teach a gauge that large steps are usual, nor one car that it is restless when idle. */
const LARGEST_GROWTH = 2;

/** Moves a running level towards a new value. A level of 0 has yet to be set. */
function follow(level: number, value: number, rate: number): number {
  return level > 0 ? level + rate * (Math.min(value, LARGEST_GROWTH * level) - level) : value;
}

function looksLikeNoise(summary: Summary): boolean {
  // Load takes a coarse logger through many steps too, so under load far fewer readings may repeat.
  if (isSmooth(summary) && 2 * summary.repeats > COARSE_REPEAT_SHARE * summary.valid) return false;
  return summary.stepVariance < LARGEST_NOISE_VARIANCE && isRough(summary) && !isFlicker(summary);
}

/** Learns from a window in which the gauge was trusted. */
export function learnHabits({ habits, summary, lastMicrostrain }: GaugeHealth, loaded: boolean): void {
  if (!loaded) habits.restMicrostrain = lastMicrostrain;
  if (isFlat(summary)) {
    // A gauge that has lain still and been believed may do so again.
    habits.noiseReadings = Math.max(
      -LONE_PROOF_READINGS,
      Math.min(habits.noiseReadings, habits.noiseReadings / 2) - summary.valid,
    );
    return;
  }
  const { valid, repeats, variance, stepVariance } = summary;
  const rate = valid / (valid + Math.min(habits.readings, MEMORY_READINGS));
  habits.readings += valid;
  habits.stepMicrostrain = follow(habits.stepMicrostrain, Math.sqrt(2 * stepVariance), rate);
  habits.repeatShare += rate * (repeats / (valid - 1) - habits.repeatShare);
  if (!loaded) habits.idleVariance = follow(habits.idleVariance, variance, rate);
  if (isCoarse(summary)) habits.noiseReadings = Math.min(habits.noiseReadings, habits.noiseReadings / 2);
  else if (looksLikeNoise(summary)) habits.noiseReadings += valid;
}

/** Whether the gauge's readings have always differed from one to the next, even with nothing moving. */
function showsNoise({ habits }: GaugeHealth, proofReadings: number): boolean {
  return habits.noiseReadings >= proofReadings && habits.repeatShare < COARSE_REPEAT_SHARE;
}

/** Whether the gauge ought to show noise. One with too little past of its own is taken to be like the others. */
export function shouldShowNoise(self: Observed, peers: Peers): boolean {
  const others = othersThan(self, peers.all);
  const moving = others.filter(({ gauge }) => !isCoarse(gauge.summary));
  if (showsNoise(self.gauge, moving.length > 0 ? NOISE_PROOF_READINGS : LONE_PROOF_READINGS)) return true;
  if (self.gauge.habits.repeatShare >= COARSE_REPEAT_SHARE) return false;
  return 2 * moving.filter(({ gauge }) => showsNoise(gauge, NOISE_PROOF_READINGS)).length > others.length;
}
