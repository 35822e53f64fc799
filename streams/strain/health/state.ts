import type { SensorFaultFinding } from '../../model/findings/sensor.js';
import type { GaugeFault } from '../../model/screened.js';
import type { MeasuredSeries, Series } from '../../model/strain.js';
import { emptySummary, type Summary } from './summary.js';

/** What one check saw in one window. A fault is confirmed when the weights of its symptoms reach 1. */
export interface Symptom {
  fault: GaugeFault;
  weight: number;
}

/** What a gauge's readings are usually like, from the windows in which it was trusted. */
export interface Habits {
  readings: number;
  /** The usual difference between one reading and the next. */
  stepMicrostrain: number;
  /** The share of readings that equal the one before. */
  repeatShare: number;
  /** How many readings have lately looked like noise, as a live gauge's do on a fine enough logger. */
  noiseReadings: number;
  /** The variance of a window while the structure is idle; 0 until it has been. */
  idleVariance: number;
  /** What it read when the structure was last idle; NaN until it has been. */
  restMicrostrain: number;
}

/** A step that no other gauge saw. If it is undone at once it is a spike, and otherwise a jump. */
export interface Excursion {
  sizeMicrostrain: number;
  fromMicrostrain: number;
  offsetBeforeMicrostrain: number;
  samples: number;
}

/** A jump that is not yet told apart from the step that a crack causes. */
export interface OpenJump {
  /** The change of gain that would have made the same step. */
  impliedGain: number;
  /** The number of load patterns seen before it. */
  patternCount: number;
  gains: number[];
  ageS: number;
}

/** The loaded windows since a gauge last responded. */
export interface Silence {
  sinceMs: number;
  /** The number of load patterns seen before it. */
  patternCount: number;
  /** It began with a jump to about zero. */
  collapsed: boolean;
  /** The gauge used to respond to loads like these. */
  unexpected: boolean;
  /** It used to respond to one placed just the same, so that a faint response is no longer enough. */
  precedented: boolean;
  /** The periods in which the baseline's precedents say that it missed a load. */
  missedPeriods: number;
  /** The gauge is dead at 1. */
  evidence: number;
  heaviestVariance: number;
  readings: number;
  varianceSum: number;
  stepVarianceSum: number;
  /** The part of `varianceSum` that follows the load. */
  echoSum: number;
  windows: number;
}

/** A value that readings have piled up against. */
export interface Rail {
  microstrain: number;
  /** 1 for an upper limit, -1 for a lower one. */
  side: number;
  hits: number;
  sinceHitS: number;
}

export interface Episode {
  finding: SensorFaultFinding;
  /** Data time since a symptom of the finding's fault, and of any confirmed fault. */
  sinceNamedS: number;
  cleanS: number;
  offDelayS: number;
}

export interface GaugeHealth {
  /** The current window, rewritten in place so that the hot path allocates nothing. */
  summary: Summary;
  habits: Habits;
  /** The last reading as it came; NaN after a gap. */
  lastMicrostrain: number;
  /** The step that led to it. */
  lastStepMicrostrain: number;
  /** When the next reading is due. */
  nextMs: number;
  /** The sum of the jumps that are being taken out. */
  offsetMicrostrain: number;
  /** For how many readings it has held one value, over whole windows. */
  heldReadings: number;
  /** The loaded windows in which it has responded. */
  responses: number;
  /** Its usual variance in those, over the typical gauge's. */
  responseShare: number;
  /** The typical gauge's variance under the heaviest load that has passed it by, as a trolley short of it does. */
  passedByVariance: number;
  /** Its part in each of the latest load patterns. */
  patterns: Float64Array;
  rails: Rail[];
  suspicion: Map<GaugeFault, number>;
  /** The fault that it was set aside for in the latest window. */
  setAside?: GaugeFault;
  excursion?: Excursion;
  jump?: OpenJump;
  silence?: Silence;
  /** Its noise when it was last found noisy. */
  noisyMicrostrain?: number;
  episode?: Episode;
}

/** How the structure is loaded. Energies are sums of squared peak strain. */
export interface Loading {
  passes: number;
  passedEnergy: number;
  heldEnergy: number;
  /** The load that is on the structure now, as one gauge sees it. */
  spell?: {
    channel: string;
    fromMicrostrain: number;
    reachMicrostrain: number;
    leastReachMicrostrain: number;
    ageS: number;
  };
}

export interface HealthState {
  gauges: Map<string, GaugeHealth>;
  patternCount: number;
  /** The low end of the typical gauge's variance: what an idle window looks like. */
  quietVariance: number;
  loading: Loading;
}

/** A window with its spikes and jumps taken out. */
export interface Repair {
  values: Float64Array;
  spikes: number;
  jumps: Excursion[];
}

/** A gauge with its readings in the current window. */
export interface Observed {
  gauge: GaugeHealth;
  series: MeasuredSeries;
  repair?: Repair;
}

export const PATTERNS_KEPT = 128;

export function createHealthState(): HealthState {
  const loading = { passes: 0, passedEnergy: 0, heldEnergy: 0, spell: undefined };
  return { gauges: new Map(), patternCount: 0, quietVariance: Number.POSITIVE_INFINITY, loading };
}

export function createGaugeHealth(): GaugeHealth {
  return {
    summary: emptySummary(),
    habits: {
      readings: 0,
      stepMicrostrain: 0,
      repeatShare: 0,
      noiseReadings: 0,
      idleVariance: 0,
      restMicrostrain: Number.NaN,
    },
    lastMicrostrain: Number.NaN,
    lastStepMicrostrain: 0,
    nextMs: 0,
    offsetMicrostrain: 0,
    heldReadings: 0,
    responses: 0,
    responseShare: 0,
    passedByVariance: 0,
    patterns: new Float64Array(PATTERNS_KEPT).fill(Number.NaN),
    rails: [],
    suspicion: new Map(),
    setAside: undefined,
    excursion: undefined,
    jump: undefined,
    silence: undefined,
    noisyMicrostrain: undefined,
    episode: undefined,
  };
}

export function createSilence(sinceMs: number, patternCount: number, collapsed: boolean): Silence {
  return {
    sinceMs,
    missedPeriods: 0,
    patternCount,
    collapsed,
    unexpected: false,
    precedented: false,
    evidence: 0,
    heaviestVariance: 0,
    readings: 0,
    varianceSum: 0,
    stepVarianceSum: 0,
    echoSum: 0,
    windows: 0,
  };
}

export function durationS({ values, sampleRateHz }: Series): number {
  return values.length / sampleRateHz;
}
