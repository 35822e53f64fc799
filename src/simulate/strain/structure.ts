import type { Random } from '../random.js';
import type { Truss } from './box-truss.js';
import type { LoadCase } from './stiffness.js';

export const GRAVITY_M_PER_S2 = 9.81;

/** A run of consecutive samples. Sample `i` of it is taken at `(first + i) / sampleRateHz + delayS`. */
export interface Run {
  first: number;
  count: number;
  sampleRateHz: number;
  delayS: number;
}

/** The size of each load case at each sample of a run. Case `c` is zero outside `from[c]` to `to[c]`. */
export interface LoadHistory {
  sizes: Float64Array[];
  from: Int32Array;
  to: Int32Array;
}

export interface Lift {
  /** When the rope starts to take the load. */
  startS: number;
  /** When the load is down and the rope slack. */
  endS: number;
  loadKg: number;
}

/** Where loads go, as shares of a bridge's width or of a crane's reach. */
export type Places = readonly [from: number, to: number];

export const EVERYWHERE: Places = [0, 1];

export interface StructureOptions {
  random: Random;
  gaugeCount: number;
  loadScaleAt(timeS: number): number;
  placesAt(timeS: number): Places;
}

/** A truss and what loads it. */
export interface Structure {
  truss: Truss;
  /** Each of one newton in all. */
  loadCases: LoadCase[];
  /** A heavy but ordinary load, to size gauge faults by. */
  typicalLoadN: number;
  /** Adds the loads of a run. Runs come in time order, but for the delay between loggers. */
  load(run: Run, history: LoadHistory): void;
  /** Cranes only: the lifts begun so far, and the load case whose size is the rope force. */
  hoist?: { lifts: Lift[]; ropeCase: number };
}

/** The most by which loggers may be skewed. Past loads are remembered for this long. */
export const MAX_SKEW_S = 10;

export function timeOf(run: Run, sample: number): number {
  return (run.first + sample) / run.sampleRateHz + run.delayS;
}

export function addLoad(history: LoadHistory, loadCase: number, sample: number, newtons: number): void {
  history.sizes[loadCase][sample] += newtons;
  if (sample < history.from[loadCase]) history.from[loadCase] = sample;
  if (sample >= history.to[loadCase]) history.to[loadCase] = sample + 1;
}

/** Shares a load between the sections on either side of it, as a deck or a rail does. */
export function addMovingLoad(history: LoadHistory, position: number, sample: number, newtons: number): void {
  const before = Math.floor(position);
  addLoad(history, before, sample, newtons * (1 - position + before));
  addLoad(history, before + 1, sample, newtons * (position - before));
}

/** The free vibration that follows a knock at time zero, of unit size at first. */
export function ringing(sinceS: number, frequencyHz: number, dampingRatio: number): number {
  if (sinceS <= 0) return 0;
  const phase = 2 * Math.PI * frequencyHz * sinceS;
  return Math.exp(-dampingRatio * phase) * Math.sin(phase);
}
