import { createBridge } from './bridge.js';
import { createCrane } from './crane.js';
import type { SimulatedEvent } from './events.js';
import type { Environment } from './instruments.js';
import { createRig } from './rig.js';
import type { Places } from './structure.js';

export const STRUCTURES = {
  rig: { create: createRig, sampleRateHz: 80, noiseMicrostrain: 1, temperatureSwingK: 1 },
  crane: { create: createCrane, sampleRateHz: 10, noiseMicrostrain: 1, temperatureSwingK: 15 },
  bridge: { create: createBridge, sampleRateHz: 20, noiseMicrostrain: 0.5, temperatureSwingK: 15 },
} as const;

export type StructureKind = keyof typeof STRUCTURES;

export interface StrainSimulatorOptions extends Partial<Environment> {
  structure: StructureKind;
  /** Decides the sections, the gauge layout, the loads and the noise. */
  seed: number;
  gaugeCount?: number;
  sampleRateHz?: number;
  startMs?: number;
  /** Multiplies every lift, vehicle or rig load. 0 leaves the structure idle. */
  loadScale?: number | ((timeS: number) => number);
  /** Confines the loads: `[0, 0.5]` closes one lane of a bridge, or keeps a crane to the inner half of its reach. */
  places?: (timeS: number) => Places;
  /** The second half of the gauges is on a logger whose readings are this much later than their stamps. */
  skewMs?: number;
  /** Readings are rounded to multiples of this. */
  resolutionMicrostrain?: number;
  /** Cranes only: the name of a last channel that carries the hook load in kg. */
  loadChannel?: string;
  events?: SimulatedEvent[];
}

export const DEFAULT_GAUGE_COUNT = 24;
export const DEFAULT_START_MS = Date.UTC(2025, 0, 1);

export function environmentOf(options: StrainSimulatorOptions): Environment {
  const usual = STRUCTURES[options.structure];
  return {
    temperatureSwingK: options.temperatureSwingK ?? usual.temperatureSwingK,
    seasonDays: options.seasonDays ?? 365,
    driftMicrostrainPerDay: options.driftMicrostrainPerDay ?? 1,
    noiseMicrostrain: options.noiseMicrostrain ?? usual.noiseMicrostrain,
  };
}
