import { othersThan, type Peers } from './peers.js';
import type { GaugeHealth, Observed } from './state.js';
import { isCoarse, isFlat, isRough } from './summary.js';

const MEMORY_READINGS = 200;
/** This many readings of noise show that a gauge is never still. */
const NOISE_PROOF_READINGS = 100;
const NOISE_REPEAT_SHARE = 0.25;
/** Scatter larger than this may be load that is sampled too slowly to look smooth. */
const LARGEST_NOISE_VARIANCE = 25;
/** One lorry must not teach a gauge that large steps are usual. */
const LARGEST_STEP_GROWTH = 2;
const LEAST_STEP_MICROSTRAIN = 0.1;

/** Learns from a window in which the gauge was trusted. */
export function learnHabits({ habits, summary }: GaugeHealth, loaded: boolean): void {
  if (isFlat(summary)) return;
  const { valid, repeats, variance, stepVariance } = summary;
  const rate = valid / (valid + Math.min(habits.readings, MEMORY_READINGS));
  const step = Math.sqrt(2 * stepVariance);
  const stepLimit = habits.readings > 0 ? LARGEST_STEP_GROWTH * habits.stepMicrostrain + LEAST_STEP_MICROSTRAIN : step;
  habits.stepMicrostrain += rate * (Math.min(step, stepLimit) - habits.stepMicrostrain);
  habits.repeatShare += rate * (repeats / (valid - 1) - habits.repeatShare);
  habits.readings += valid;
  if (isCoarse(summary)) habits.noiseReadings /= 2;
  else if (repeats < NOISE_REPEAT_SHARE * valid && stepVariance < LARGEST_NOISE_VARIANCE && isRough(summary)) {
    habits.noiseReadings += valid;
  }
  if (!loaded) habits.idleVariance += (habits.idleVariance > 0 ? rate : 1) * (variance - habits.idleVariance);
}

/** Whether the gauge's readings have always differed from one to the next, even with nothing moving. */
export function showsNoise({ habits }: GaugeHealth): boolean {
  return habits.noiseReadings >= NOISE_PROOF_READINGS && habits.repeatShare < NOISE_REPEAT_SHARE;
}

/** Whether the gauge ought to show noise. One with too little past of its own is taken to be like the others. */
export function shouldShowNoise(self: Observed, peers: Peers): boolean {
  if (showsNoise(self.gauge)) return true;
  if (self.gauge.habits.repeatShare >= NOISE_REPEAT_SHARE) return false;
  const others = othersThan(self, peers.all);
  return 2 * others.filter(({ gauge }) => showsNoise(gauge)).length > others.length;
}
