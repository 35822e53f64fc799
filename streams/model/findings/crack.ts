import type { FindingBase } from './base.js';

/** The partner's name in the pair of a gauge and its prediction from the other gauges. */
export const VIRTUAL_PARTNER = 'virtual partner';

export interface CrackFinding extends FindingBase {
  kind: 'crack';
  channel: string;
  /** The gauge's response over its baseline response, less one. */
  change: number;
  onsetMs: number;
  /** Other gauges that moved too. With none, a debonded gauge would look the same. */
  neighbours: { channel: string; change: number }[];
  /** Gauges whose member would explain the data about as well. Inspect those too. */
  alternatives?: string[];
  /** True when the damage seems to be on a member with no gauge, and `channel` is the gauge that shows it most. */
  nearby?: boolean;
  /** True when a member seems to have stopped carrying load. */
  severed: boolean;
  /** How well the logistic regression tells baseline from now, for the gauge with each partner. */
  pairs: { partner: string; accuracy: number }[];
  baselineVersion: number;
}

/** For hours the gauges have not related as they did in the baseline, and no member accounts for it. */
export interface UnexplainedFinding extends FindingBase {
  kind: 'unexplained';
  onsetMs: number;
}
