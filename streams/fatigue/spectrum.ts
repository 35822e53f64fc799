import { addToBin, type Bins, createBins, rangeBinEdge } from './bins.js';
import { bandDamage, type SnCurve } from './sn-curve.js';

/**
 * Every cycle since monitoring began, by range. Each bin keeps the sum of its cubed ranges beside its count, so
 * binning costs a slope of 3 nothing, and other slopes very little.
 */
export interface Spectrum {
  halves: Bins;
  /** The sum of range³ over the half cycles of each bin. */
  cubes: Bins;
  largest: number;
}

export type CycleRow = [range: number, count: number];

export function createSpectrum(): Spectrum {
  return { halves: createBins(), cubes: createBins(), largest: 0 };
}

export function copySpectrum({ halves, cubes, largest }: Spectrum): Spectrum {
  return {
    halves: { first: halves.first, values: halves.values.slice() },
    cubes: { first: cubes.first, values: cubes.values.slice() },
    largest,
  };
}

export function addToSpectrum(spectrum: Spectrum, bin: number, range: number, halves: number): void {
  addToBin(spectrum.halves, bin, halves);
  addToBin(spectrum.cubes, bin, halves * range * range * range);
  if (range > spectrum.largest) spectrum.largest = range;
}

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

export function totalCycles(spectrum: Spectrum): number {
  return sum(spectrum.halves.values) / 2;
}

/** The constant range that does the same damage in the same number of cycles, on a slope of 3. */
export function equivalentRange(spectrum: Spectrum): number {
  return spectrum.largest > 0 ? Math.cbrt(sum(spectrum.cubes.values) / sum(spectrum.halves.values)) : 0;
}

/** One row for every `binSpan` bins, in rising order, each at the equivalent range of its own cycles. */
export function spectrumRows({ halves, cubes }: Spectrum, binSpan: number): CycleRow[] {
  const rows: CycleRow[] = [];
  let rowHalves = 0;
  let rowCubes = 0;
  for (let i = 0; i < halves.values.length; i++) {
    rowHalves += halves.values[i];
    rowCubes += cubes.values[i];
    const endsRow = (halves.first + i + 1) % binSpan === 0 || i === halves.values.length - 1;
    if (!endsRow || rowHalves === 0) continue;
    rows.push([Math.cbrt(rowCubes / rowHalves), rowHalves / 2]);
    rowHalves = rowCubes = 0;
  }
  return rows;
}

/** Miner's sum. A bin's cycles are taken as spread evenly about its equivalent range, as far as the nearer edge. */
export function spectrumDamage({ halves, cubes }: Spectrum, curve: SnCurve): number {
  return sum(
    halves.values.map((count, i) => {
      if (count === 0) return 0;
      const bin = halves.first + i;
      const range = Math.cbrt(cubes.values[i] / count);
      const spread = Math.max(0, Math.min(range - rangeBinEdge(bin), rangeBinEdge(bin + 1) - range));
      return (count / 2) * bandDamage(curve, range - spread, range + spread);
    }),
  );
}
