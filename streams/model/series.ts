import type { MeasuredSeries, Series } from './strain.js';

export function periodMs({ sampleRateHz }: Pick<Series, 'sampleRateHz'>): number {
  return 1000 / sampleRateHz;
}

export function seriesEndMs(series: Series): number {
  return series.startMs + (series.values.length * 1000) / series.sampleRateHz;
}

export function sumBetween(values: Float64Array, from: number, to: number): number {
  let sum = 0;
  let i = from | 0;
  // Five at a time, which divides a cell and a window at the usual rates. `| 0` spares an overflow check.
  for (; ((i + 4) | 0) < to; i = (i + 5) | 0) {
    sum += values[i] + values[(i + 1) | 0] + (values[(i + 2) | 0] + values[(i + 3) | 0]) + values[(i + 4) | 0];
  }
  for (; i < to; i++) sum += values[i];
  return sum;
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

/** Extends the extent of the series' channel, or starts one. */
export function extendChannel(extents: Map<string, Extent>, { channel, measures }: MeasuredSeries): void {
  let extent = extents.get(channel);
  if (!extent) {
    extent = emptyExtent();
    extents.set(channel, extent);
  }
  extent.samples += measures.samples;
  extent.sum += measures.sum;
  if (measures.min < extent.min) extent.min = measures.min;
  if (measures.max > extent.max) extent.max = measures.max;
}
