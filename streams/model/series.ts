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
  const { length } = values;
  extent.samples += length;
  for (let i = sumWithin(extent, values, 0); i < length; i = sumWithin(extent, values, i)) {
    for (const end = Math.min(length, i + 4); i < end; i++) {
      const value = values[i];
      if (value < extent.min) extent.min = value;
      if (value > extent.max) extent.max = value;
      if (Number.isNaN(value)) extent.samples--;
      else extent.sum += value;
    }
  }
  return extent;
}

/** Most readings are valid and set no record. This adds those up four at a time, and returns where it had to stop. */
function sumWithin(extent: Extent, values: Float64Array, from: number): number {
  // Without the plus signs V8 may keep these boxed.
  const min = +extent.min;
  const max = +extent.max;
  let sum = +extent.sum;
  let i = from;
  for (; i + 3 < values.length; i += 4) {
    const a = values[i];
    const b = values[i + 1];
    const c = values[i + 2];
    const d = values[i + 3];
    if (!(a >= min && a <= max && b >= min && b <= max && c >= min && c <= max && d >= min && d <= max)) break;
    sum += a + b + (c + d);
  }
  extent.sum = sum;
  return i;
}

/** Extends the extent of the series' channel, or starts one. */
export function extendChannel(extents: Map<string, Extent>, { channel, values }: Series): void {
  const extent = extents.get(channel);
  if (extent) extend(extent, values);
  else extents.set(channel, extend(emptyExtent(), values));
}
