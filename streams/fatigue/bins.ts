import { RESOLUTION } from './rainflow.js';

/** A histogram that stores only the stretch of bins in use. `values[0]` belongs to bin `first`. */
export interface Bins {
  first: number;
  values: number[];
}

/** Range bins split each doubling into 64 equal steps, so a bin is 0.8 to 1.6% wide at any size. */
const STEP_BITS = 6;
const STEPS_PER_DOUBLING = 1 << STEP_BITS;
const LAST_RANGE_BIN = 24 * STEPS_PER_DOUBLING;
const HIGH_WORD_MANTISSA_BITS = 20;
const EXPONENT_BIAS = 1023;
const float = new DataView(new ArrayBuffer(8));

export const MEAN_BIN_MICROSTRAIN = 25;
const LAST_MEAN_BIN = 400;

export function createBins(): Bins {
  return { first: 0, values: [] };
}

export function addToBin(bins: Bins, bin: number, amount: number): void {
  if (bin < bins.first || bin >= bins.first + bins.values.length) widen(bins, bin);
  bins.values[bin - bins.first] += amount;
}

export function addBins(target: Bins, source: Bins): void {
  for (const [bin, amount] of usedBins(source)) addToBin(target, bin, amount);
}

export function usedBins({ first, values }: Bins): [bin: number, amount: number][] {
  return values.flatMap((amount, index): [number, number][] => (amount > 0 ? [[first + index, amount]] : []));
}

/** Read from the exponent and leading mantissa bits, which is exact at bin edges and costs no logarithm. */
export function rangeBin(range: number): number {
  float.setFloat64(0, range + RESOLUTION);
  const bin = (float.getUint32(0) >>> (HIGH_WORD_MANTISSA_BITS - STEP_BITS)) - (EXPONENT_BIAS << STEP_BITS);
  return Math.max(0, Math.min(bin, LAST_RANGE_BIN));
}

/** The lower edge of a bin. The first also holds every range under 1. */
export function rangeBinEdge(bin: number): number {
  return bin === 0 ? 0 : 2 ** (bin >> STEP_BITS) * (1 + (bin % STEPS_PER_DOUBLING) / STEPS_PER_DOUBLING);
}

export function meanBin(mean: number): number {
  return Math.max(-LAST_MEAN_BIN, Math.min(Math.floor(mean / MEAN_BIN_MICROSTRAIN), LAST_MEAN_BIN)) | 0;
}

function widen(bins: Bins, bin: number): void {
  if (bins.values.length === 0) bins.first = bin;
  for (; bins.first > bin; bins.first--) bins.values.unshift(0);
  while (bins.first + bins.values.length <= bin) bins.values.push(0);
}
