import type { FindingBase } from './base.js';

export interface FatigueLifeFinding extends FindingBase {
  kind: 'fatigue-life';
  /** Absent for a crane's design working period. */
  channel?: string;
  /** The share of life used, where 1 is all of it. */
  lifeUsed: number;
  /** The part of `lifeUsed` that is estimated for time with no data. */
  estimated?: number;
  limit: number;
}

export interface OverloadFinding extends FindingBase {
  kind: 'overload';
  loadKg: number;
  ratedLoadKg: number;
}

/** The gauges that weigh a crane's lifts cannot tell load from reach. */
export interface LoadGaugesFinding extends FindingBase {
  kind: 'sensor-fault';
  /** The first of them. */
  channel: string;
  fault: 'follows-reach';
}
