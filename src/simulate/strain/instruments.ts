import type { Random } from '../random.js';
import { noiseKey, normalAt, wanderAt } from './noise.js';
import type { LoadHistory, Run } from './structure.js';

export interface Environment {
  /** Half the range of temperature: 40% of it daily, and the rest seasonal. */
  temperatureSwingK: number;
  seasonDays: number;
  driftMicrostrainPerDay: number;
  noiseMicrostrain: number;
}

/** What one gauge adds to the strain that loads cause. */
export interface Instrument {
  key: number;
  zeroMicrostrain: number;
  microstrainPerK: number;
  /** Members warm at different times of day. */
  lagS: number;
  driftMicrostrainPerDay: number;
  noiseMicrostrain: number;
}

/** Temperature and drift are worked out this often, and are straight lines between. */
export const KNOT_S = 30;

const DAY_S = 86_400;
const MEAN_TEMPERATURE_C = 12;
const DAILY_SHARE = 0.4;

export function temperatureAt({ temperatureSwingK, seasonDays }: Environment, timeS: number): number {
  const dayAngle = (2 * Math.PI * timeS) / DAY_S;
  const swing = DAILY_SHARE * Math.sin(dayAngle) + (1 - DAILY_SHARE) * Math.sin(dayAngle / seasonDays);
  return MEAN_TEMPERATURE_C + temperatureSwingK * swing;
}

export function drawInstrument(random: Random, environment: Environment): Instrument {
  return {
    key: noiseKey(random),
    zeroMicrostrain: random.normal(0, 30),
    microstrainPerK: random.normal(0, 3),
    lagS: random.uniform(0, 7200),
    driftMicrostrainPerDay: random.normal(0, environment.driftMicrostrainPerDay),
    noiseMicrostrain: environment.noiseMicrostrain * random.uniform(0.7, 1.3),
  };
}

function unloadedLevel(instrument: Instrument, environment: Environment, timeS: number): number {
  const warmingK = temperatureAt(environment, timeS - instrument.lagS) - MEAN_TEMPERATURE_C;
  const driftDays = timeS / DAY_S + wanderAt(instrument.key + 2, (4 * timeS) / DAY_S) / 2;
  return (
    instrument.zeroMicrostrain + instrument.microstrainPerK * warmingK + instrument.driftMicrostrainPerDay * driftDays
  );
}

/** Writes what an unloaded gauge reads, over a run that lies between two knots. */
export function writeUnloaded(
  instrument: Instrument,
  environment: Environment,
  knot: number,
  run: Run,
  readings: Float64Array,
): void {
  const { key, noiseMicrostrain } = instrument;
  const { first, count, sampleRateHz } = run;
  const level = unloadedLevel(instrument, environment, knot * KNOT_S);
  const slope = (unloadedLevel(instrument, environment, (knot + 1) * KNOT_S) - level) / (KNOT_S * sampleRateHz);
  const intercept = level - slope * knot * KNOT_S * sampleRateHz;
  for (let sample = 0; sample < count; sample++) {
    readings[sample] = intercept + slope * (first + sample) + noiseMicrostrain * normalAt(key, first + sample);
  }
}

export function addResponse(influence: Float64Array, history: LoadHistory, readings: Float64Array): void {
  for (let loadCase = 0; loadCase < influence.length; loadCase++) {
    const sizes = history.sizes[loadCase];
    const perNewton = influence[loadCase];
    const to = history.to[loadCase];
    for (let sample = history.from[loadCase]; sample < to; sample++) readings[sample] += perNewton * sizes[sample];
  }
}
