import type { GaugeFault } from '../../../streams/model/screened.js';
import { normalAt, uniformAt } from './noise.js';
import { type Run, timeOf } from './structure.js';

/** A fault as it acts on one gauge's readings. */
export interface FaultInjection {
  fault: GaugeFault;
  key: number;
  atS: number;
  sizeMicrostrain: number;
  /** The gauge's reading when the fault began. */
  onsetMicrostrain?: number;
}

const SPIKE_EVERY_S = 8;
const MAX_SPIKE_CHANCE = 0.04;
const JUMP_EVERY_S = 23;
const DEAD_NOISE_MICROSTRAIN = 0.3;

/** A fault's default size, over the gauge's response to a heavy load. */
const RELATIVE_SIZES: Partial<Record<GaugeFault, number>> = {
  spiking: 8,
  noisy: 0.5,
  saturated: 0.2,
  'offset-jump': 4,
};

export function defaultFaultSize(fault: GaugeFault, responseMicrostrain: number): number {
  return (RELATIVE_SIZES[fault] ?? 0) * responseMicrostrain;
}

function faultyReading(injection: FaultInjection, onset: number, reading: number, run: Run, sample: number): number {
  const { key, sizeMicrostrain: size } = injection;
  const index = run.first + sample;
  switch (injection.fault) {
    case 'stuck':
      return onset;
    case 'dead':
      return DEAD_NOISE_MICROSTRAIN * normalAt(key, index);
    case 'missing':
      return Number.NaN;
    case 'noisy':
      return reading + size * normalAt(key, index);
    case 'saturated':
      return Math.min(onset + size, Math.max(onset - size, reading));
    case 'spiking': {
      if (uniformAt(key, index) >= Math.min(MAX_SPIKE_CHANCE, 1 / (SPIKE_EVERY_S * run.sampleRateHz))) return reading;
      const draw = normalAt(key + 2, index);
      return reading + size * (Math.sign(draw) + draw / 4);
    }
    case 'offset-jump': {
      const jumps = Math.max(0, Math.floor((timeOf(run, sample) - injection.atS) / JUMP_EVERY_S));
      return reading + size * (jumps % 2 === 0 ? 1 : -1) * (0.5 + uniformAt(key, jumps) / 2);
    }
  }
}

/** Spoils a run of readings in place. */
export function applyFault(injection: FaultInjection, run: Run, readings: Float64Array): void {
  injection.onsetMicrostrain ??= readings[0];
  for (let sample = 0; sample < run.count; sample++) {
    readings[sample] = faultyReading(injection, injection.onsetMicrostrain, readings[sample], run, sample);
  }
}
