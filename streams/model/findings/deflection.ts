import type { FindingBase } from './base.js';

/** A local defect. A pass that shows it again gives an update, with `known` set. */
export interface DeflectionFinding extends FindingBase {
  kind: 'deflection';
  positionM: number;
  lengthM: number;
  /** Positive for a rise, negative for a dip. */
  sizeMm: number;
  confidence: number;
  nearestQuarter: '1/4' | '1/2' | '3/4';
  /** Set when the deck looks the same from both ends: where the defect is if the trolley ran the other way. */
  mirrorPositionM?: number;
  /** The class that the structure's own model gives it. */
  label?: string;
  known: boolean;
  file?: string;
}

export interface SagFinding extends FindingBase {
  kind: 'sag';
  positionM: number;
  /** Negative for a sag, positive for a rise. */
  sizeMm: number;
  limitMm: number;
  known: boolean;
  file?: string;
}

/** A pass that could not be judged. It says nothing about the structure. */
export interface BadPassFinding extends FindingBase {
  kind: 'bad-pass';
  reason: string;
  file?: string;
}
