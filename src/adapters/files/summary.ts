import type { Pass } from '../../../streams/model/pass.js';
import type { StrainFrame } from '../../../streams/model/strain.js';
import type { Quantity } from './table/units.js';

export type Recorded = { type: 'frame'; frame: StrainFrame } | { type: 'pass'; pass: Pass };

export interface Skip {
  reason: string;
  count: number;
  /** The first case. */
  example: string;
}

/** What the reader understood of one file. The counts grow as the file is read. */
export interface FileSummary {
  file: string;
  format: string;
  kind: 'strain' | 'pass';
  /** False when times count from the file's own zero, so that it has to be placed. */
  absoluteTime: boolean;
  /** True for local time in a zone that nobody named. */
  zoneUnknown: boolean;
  /** How far a stamp may lie from where the rate puts it. */
  stampToleranceMs: number;
  /** How many time columns have gauges of their own. */
  clocks: number;
  columns: { name: string; role: string; unit: string }[];
  ignoredColumns: { name: string; reason: string; quantity?: Quantity }[];
  rows: number;
  sampleRateHz?: number;
  startMs?: number;
  endMs?: number;
  gaps: number;
  missingReadings: number;
  /** What was taken for granted, and the flag that changes it. */
  assumptions: string[];
  skipped: Skip[];
}

export function countSkip(summary: FileSummary, reason: string, example: string, count = 1): void {
  const known = summary.skipped.find((skip) => skip.reason === reason);
  if (known) known.count += count;
  else summary.skipped.push({ reason, count, example });
}

const EXCERPT_LENGTH = 60;

/** A piece of a file, made safe to show in a terminal. */
export function excerpt(text: string): string {
  const shown = text.length > EXCERPT_LENGTH ? `${text.slice(0, EXCERPT_LENGTH)}…` : text;
  return `"${shown.replace(/\p{Cc}/gu, ' ')}"`;
}

export function showInstant(timeMs: number): string {
  return new Date(timeMs).toJSON() ?? `${timeMs} ms`;
}

/** For the end of a message about a file that gave too few rows. */
export function describeRefusals({ skipped }: FileSummary): string {
  return skipped.map(({ reason, example }) => ` It has ${reason}, as at ${example}.`).join('');
}
