import type { Measures } from './measures.js';

/** A block of evenly spaced readings from one logger. Strain is in microstrain, and NaN is a missing reading. */
export interface StrainFrame {
  /** Time of the first sample, in milliseconds since 1970 UTC. It may be fractional. */
  startMs: number;
  sampleRateHz: number;
  channels: readonly string[];
  /** Channel after channel: reading `i` of channel `c` is `values[c * samplesIn(frame) + i]`. */
  values: Float64Array;
}

/** One channel's evenly spaced readings, at its logger's own rate and phase. */
export interface Series {
  channel: string;
  startMs: number;
  sampleRateHz: number;
  values: Float64Array;
}

export interface MeasuredSeries extends Series {
  measures: Measures;
}

/** The gap left between files that are placed one after another, so that each is a record of its own. */
export const RECORD_GAP_MS = 1000;

export const WINDOW_MS = 5000;

/**
 * The readings of all loggers over `WINDOW_MS` of event time, or less at the end of a record.
 * Windows are counted from the start of a record, so they do not depend on how the data was cut into frames.
 */
export interface StrainWindow {
  startMs: number;
  endMs: number;
  /** False for the first window after a gap. */
  continues: boolean;
  /** At most one for each channel, in the order in which channels were first seen. A silent logger has none. */
  series: MeasuredSeries[];
}

export function samplesIn(frame: StrainFrame): number {
  return frame.values.length / frame.channels.length;
}

export function frameEndMs(frame: StrainFrame): number {
  return frame.startMs + (samplesIn(frame) * 1000) / frame.sampleRateHz;
}

export function channelValues(frame: StrainFrame, channelIndex: number): Float64Array {
  const samples = samplesIn(frame);
  return frame.values.subarray(channelIndex * samples, (channelIndex + 1) * samples);
}
