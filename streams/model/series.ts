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

/** Joins one channel's pieces, given in time order. Gaps become NaN, and no reading is lost. */
export function joinSeries(pieces: readonly Series[]): Series {
  const [first] = pieces;
  if (pieces.length === 1) return first;
  let length = 0;
  const offsets = pieces.map((piece) => {
    const offset = Math.max(length, Math.round((piece.startMs - first.startMs) / periodMs(first)));
    length = offset + piece.values.length;
    return offset;
  });
  const values = new Float64Array(length);
  let filled = 0;
  for (const [index, piece] of pieces.entries()) {
    if (offsets[index] > filled) values.fill(Number.NaN, filled, offsets[index]);
    values.set(piece.values, offsets[index]);
    filled = offsets[index] + piece.values.length;
  }
  return { channel: first.channel, startMs: first.startMs, sampleRateHz: first.sampleRateHz, values };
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
