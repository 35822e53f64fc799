import type { Series } from './strain.js';

export function periodMs(series: Series): number {
  return 1000 / series.sampleRateHz;
}

export function seriesEndMs(series: Series): number {
  return series.startMs + (series.values.length * 1000) / series.sampleRateHz;
}

/** How many readings were taken before an instant. One within a rounding error of it counts as taken at it. */
export function readingsBefore(series: Series, timeMs: number): number {
  const period = periodMs(series);
  const count = Math.ceil((timeMs - series.startMs - Math.min(1, period / 4)) / period);
  return Math.max(0, Math.min(series.values.length, count));
}

/** Readings `from` up to `to`, sharing their memory with the original. */
export function sliceSeries(series: Series, from: number, to: number = series.values.length): Series {
  if (from === 0 && to === series.values.length) return series;
  return {
    channel: series.channel,
    startMs: series.startMs + (from * 1000) / series.sampleRateHz,
    sampleRateHz: series.sampleRateHz,
    values: series.values.subarray(from, to),
  };
}

/**
 * Joins each channel's pieces, given in time order. Gaps become NaN, and no reading is lost. The results share one
 * buffer, since allocating a buffer costs more than filling it.
 */
export function joinSeries(channels: readonly (readonly Series[])[]): Series[] {
  const lengths = channels.map((pieces) => (pieces.length === 1 ? 0 : layOut(pieces)));
  const buffer = new Float64Array(lengths.reduce((sum, length) => sum + length, 0));
  let used = 0;
  return channels.map((pieces, index) => {
    const [first] = pieces;
    if (pieces.length === 1) return first;
    const values = buffer.subarray(used, used + lengths[index]);
    used += values.length;
    layOut(pieces, values);
    return { channel: first.channel, startMs: first.startMs, sampleRateHz: first.sampleRateHz, values };
  });
}

/** The length that the pieces take on the grid of the first. Given an array, it also copies them there. */
function layOut(pieces: readonly Series[], into?: Float64Array): number {
  const { startMs, sampleRateHz } = pieces[0];
  let length = 0;
  for (const piece of pieces) {
    const offset = Math.max(length, Math.round(((piece.startMs - startMs) * sampleRateHz) / 1000));
    if (offset > length) into?.fill(Number.NaN, length, offset);
    into?.set(piece.values, offset);
    length = offset + piece.values.length;
  }
  return length;
}

/** Running figures over valid readings. */
export interface Extent {
  samples: number;
  min: number;
  max: number;
  sum: number;
}

export function emptyExtent(): Extent {
  return { samples: 0, min: Number.POSITIVE_INFINITY, max: Number.NEGATIVE_INFINITY, sum: 0 };
}

export function extend(extent: Extent, values: Float64Array): Extent {
  let { min, max, sum } = extent;
  let missing = 0;
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    if (Number.isNaN(value)) {
      missing++;
      continue;
    }
    if (value < min) min = value;
    if (value > max) max = value;
    sum += value;
  }
  extent.samples += values.length - missing;
  extent.min = min;
  extent.max = max;
  extent.sum = sum;
  return extent;
}
