import { addToBin, meanBin, rangeBin, rangeBinEdge, usedBins } from './bins.js';
import { PERIOD_BIN_SPAN, type Period } from './periods.js';
import type { Cycles } from './rainflow.js';
import { bandDamage, cycleDamage, type SnCurve, sameCurve } from './sn-curve.js';
import { addToSpectrum, createSpectrum, type Spectrum, spectrumDamage, sum } from './spectrum.js';

/** The load history of one gauge in microstrain, or of a crane's hook in kilograms. */
export interface Ledger {
  firstMs: number;
  spectrum: Spectrum;
  /** Oldest first. */
  periods: Period[];
  /** The curve that the periods' damage is on. Damage is summed cycle by cycle for as long as it stays the same. */
  curve?: SnCurve;
}

export function createLedger(firstMs: number): Ledger {
  return { firstMs, spectrum: createSpectrum(), periods: [] };
}

export function addCycles(ledger: Ledger, period: Period, cycles: Cycles): void {
  const { spectrum, curve } = ledger;
  let { damage } = period;
  for (let i = 0; i < cycles.length; i++) {
    const range = cycles.ranges[i];
    const halves = cycles.halves[i];
    const bin = rangeBin(range);
    addToSpectrum(spectrum, bin, range, halves);
    addToBin(period.ranges, (bin / PERIOD_BIN_SPAN) | 0, halves);
    addToBin(period.means, meanBin(cycles.means[i]), halves);
    if (curve) damage += (halves / 2) * cycleDamage(curve, range);
  }
  period.damage = damage;
}

/**
 * The ledger with its damage on `curve`. For a new curve the total comes from the fine lifetime spectrum, and is
 * shared among the periods by their coarser histograms. The result shares those histograms with `ledger`.
 */
export function onCurve(ledger: Ledger, curve: SnCurve | undefined): Ledger {
  if (sameCurve(ledger.curve, curve)) return ledger;
  const weights = ledger.periods.map((period) => (curve ? coarseDamage(period, curve) : 0));
  const totalWeight = sum(weights);
  const scale = curve && totalWeight > 0 ? spectrumDamage(ledger.spectrum, curve) / totalWeight : 0;
  return { ...ledger, curve, periods: ledger.periods.map((period, i) => ({ ...period, damage: weights[i] * scale })) };
}

export function periodBinEdges(bin: number): [lower: number, upper: number] {
  return [rangeBinEdge(bin * PERIOD_BIN_SPAN), rangeBinEdge((bin + 1) * PERIOD_BIN_SPAN)];
}

function coarseDamage(period: Period, curve: SnCurve): number {
  return sum(usedBins(period.ranges).map(([bin, halves]) => halves * bandDamage(curve, ...periodBinEdges(bin))));
}
