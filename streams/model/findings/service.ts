import type { FindingBase } from './base.js';

export interface StrainLimitFinding extends FindingBase {
  kind: 'strain-limit';
  channel: string;
  peakMicrostrain: number;
  limitMicrostrain: number;
}

/** One logger, or the whole structure, has stopped sending. */
export interface SilentLoggerFinding extends FindingBase {
  kind: 'silent-logger';
  channels: string[];
  lastSampleMs: number;
  silentS: number;
}
