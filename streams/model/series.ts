import type { Series } from './strain.js';

export function periodMs({ sampleRateHz }: Pick<Series, 'sampleRateHz'>): number {
  return 1000 / sampleRateHz;
}

export function seriesEndMs(series: Series): number {
  return series.startMs + (series.values.length * 1000) / series.sampleRateHz;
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
  const { length } = values;
  for (let i = 0; i < length; ) {
    // Most readings are valid and set no record, and go four at a time.
    for (; i + 3 < length; i += 4) {
      const a = values[i];
      const b = values[i + 1];
      const c = values[i + 2];
      const d = values[i + 3];
      if (!(a >= min && a <= max && b >= min && b <= max && c >= min && c <= max && d >= min && d <= max)) break;
      sum += a + b + (c + d);
    }
    for (const end = Math.min(length, i + 4); i < end; i++) {
      const value = values[i];
      if (value < min) min = value;
      if (value > max) max = value;
      if (Number.isNaN(value)) missing++;
      else sum += value;
    }
  }
  extent.samples += length - missing;
  extent.min = min;
  extent.max = max;
  extent.sum = sum;
  return extent;
}

/** Extends the extent of the series' channel, or starts one. */
export function extendChannel(extents: Map<string, Extent>, { channel, values }: Series): void {
  const extent = extents.get(channel);
  if (extent) extend(extent, values);
  else extents.set(channel, extend(emptyExtent(), values));
}
