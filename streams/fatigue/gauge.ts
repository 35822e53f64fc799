import type { ScreenedSeries } from '../model/screened.js';
import { type StructureSettings, settingsOfGauge } from '../model/settings/index.js';
import type { Lane } from '../strain/messages.js';
import { rangeBin } from './bins.js';
import { addCycles, createLedger, type Ledger, onCurve } from './ledger.js';
import { type Coverage, coverageOf, type Life, lifeOf } from './life.js';
import { monitoredMsIn, periodAt } from './periods.js';
import {
  type CycleSink,
  type Cycles,
  countCycles,
  countOpenCycles,
  createResidue,
  followWithinGate,
  limitResidue,
  RESOLUTION,
  type Residue,
} from './rainflow.js';
import { curveOfCategory, cycleDamage, inUnitsOf, type SnCurve } from './sn-curve.js';
import { addToSpectrum, type CycleRow, copySpectrum, equivalentRange, spectrumRows, totalCycles } from './spectrum.js';

export interface GaugeFatigue {
  ledger: Ledger;
  residues: Record<Lane, Residue>;
  /** Cycles for each distinct range. It has no bound, so only the analysis of files keeps it. */
  exactCounts?: Map<number, number>;
}

export interface GaugeFatigueReport extends Coverage {
  channel: string;
  /** In microstrain, with the residue as half cycles. Unless exact, a row is a bin at its equivalent range. */
  cycles: CycleRow[];
  totalCycles: number;
  /** At the detail, on a slope of 3, without partial factors. */
  equivalentRangeMpa: number;
  largestRangeMpa: number;
  /** Absent without a detail category. */
  life?: Life;
}

interface Detail {
  mpaPerMicrostrain: number;
  usedBefore: number;
  /** In microstrain at the gauge, with the partial factors applied. */
  curve?: SnCurve;
}

const STEEL_MODULUS_GPA = 210;
const MAX_RESIDUE_DEPTH = 256;
/** Eight rows for each doubling of the range. */
const REPORT_BIN_SPAN = 8;
const REPORT_STEPS_PER_MICROSTRAIN = 1e4;
const EXACT_STEPS_PER_MICROSTRAIN = Math.round(1 / RESOLUTION);

export function createGaugeFatigue(firstMs: number, exact: boolean): GaugeFatigue {
  return {
    ledger: createLedger(firstMs),
    residues: { live: createResidue(), backfill: createResidue() },
    exactCounts: exact ? new Map() : undefined,
  };
}

export function trackGauge(gauge: GaugeFatigue, series: ScreenedSeries, settings: StructureSettings, lane: Lane): void {
  gauge.ledger = onCurve(gauge.ledger, detailOf(settings, series.channel).curve);
  const { ledger, exactCounts } = gauge;
  const residue = gauge.residues[lane];
  ledger.firstMs = Math.min(ledger.firstMs, series.startMs);
  const period = periodAt(ledger.periods, series.startMs);
  const sink: CycleSink = (cycles) => {
    addCycles(ledger, period, cycles);
    if (exactCounts) addExactly(exactCounts, cycles);
  };
  if (!series.fault) {
    const gate = settings.fatigue.gateMicrostrain;
    if (!followWithinGate(residue, series.measures, gate)) countCycles(residue, series.values, gate, sink);
    period.monitoredMs += (series.measures.samples * 1000) / series.sampleRateHz;
    if (!exactCounts) limitResidue(residue, MAX_RESIDUE_DEPTH, sink);
  } else if (series.fault !== 'missing') {
    // A repaired gauge returns with a new zero, and the step to it is no stress range.
    countOpenCycles(residue, sink);
    gauge.residues[lane] = createResidue();
  }
}

export function reportGauge(
  gauge: GaugeFatigue,
  channel: string,
  settings: StructureSettings,
  nowMs: number,
): GaugeFatigueReport {
  const { mpaPerMicrostrain, usedBefore, curve } = detailOf(settings, channel);
  const ledger = withOpenCycles(gauge, curve);
  const { spectrum } = ledger;
  return {
    channel,
    cycles: spectrumRows(spectrum, REPORT_BIN_SPAN).map(roundRow),
    totalCycles: totalCycles(spectrum),
    equivalentRangeMpa: equivalentRange(spectrum) * mpaPerMicrostrain,
    largestRangeMpa: spectrum.largest * mpaPerMicrostrain,
    ...coverageOf(ledger, nowMs),
    life: lifeOf(ledger, { nowMs, usedBefore, gapFactor: 1, idleInGaps: settings.fatigue.idleInGaps }),
  };
}

/** Settings are replaced and never changed, so each curve is worked out once and not for every window. */
const details = new WeakMap<StructureSettings, Map<string, Detail>>();

export function detailOf(settings: StructureSettings, channel: string): Detail {
  const known = details.get(settings) ?? new Map<string, Detail>();
  if (known.size === 0) details.set(settings, known);
  let detail = known.get(channel);
  if (!detail) {
    detail = workOutDetail(settings, channel);
    known.set(channel, detail);
  }
  return detail;
}

function workOutDetail(settings: StructureSettings, channel: string): Detail {
  const own = settingsOfGauge(settings, channel).fatigue;
  const shared = settings.fatigue;
  const category = own.category ?? shared.category;
  const modulusGpa = own.modulusGpa ?? shared.modulusGpa ?? STEEL_MODULUS_GPA;
  const mpaPerMicrostrain = (modulusGpa / 1000) * (own.stressFactor ?? shared.stressFactor ?? 1);
  const partialFactors = (own.gammaFf ?? shared.gammaFf ?? 1) * (own.gammaMf ?? shared.gammaMf ?? 1);
  return {
    mpaPerMicrostrain,
    usedBefore: own.lifeUsedBefore ?? shared.lifeUsedBefore ?? 0,
    curve: category && inUnitsOf(curveOfCategory(category), mpaPerMicrostrain * partialFactors),
  };
}

/**
 * A copy of the ledger that includes the residues, which hold the largest ranges. An open cycle belongs to no one day,
 * so its damage is spread over all the time monitored.
 */
function withOpenCycles(gauge: GaugeFatigue, curve: SnCurve | undefined): Ledger {
  const ledger = onCurve(gauge.ledger, curve);
  const spectrum = copySpectrum(ledger.spectrum);
  let openDamage = 0;
  countAllOpenCycles(gauge, ({ length, ranges, halves }) => {
    for (let i = 0; i < length; i++) {
      addToSpectrum(spectrum, rangeBin(ranges[i]), ranges[i], halves[i]);
      if (curve) openDamage += (halves[i] / 2) * cycleDamage(curve, ranges[i]);
    }
  });
  if (openDamage === 0) return { ...ledger, spectrum };
  const rate = openDamage / monitoredMsIn(ledger.periods);
  const periods = ledger.periods.map((period) => ({ ...period, damage: period.damage + rate * period.monitoredMs }));
  return { ...ledger, spectrum, periods };
}

export function countAllOpenCycles(gauge: GaugeFatigue, sink: CycleSink): void {
  for (const residue of Object.values(gauge.residues)) countOpenCycles(residue, sink);
}

function addExactly(counts: Map<number, number>, { length, ranges, halves }: Cycles): void {
  for (let i = 0; i < length; i++) {
    const range = roundTo(ranges[i], EXACT_STEPS_PER_MICROSTRAIN);
    counts.set(range, (counts.get(range) ?? 0) + halves[i] / 2);
  }
}

export function exactRows(gauge: GaugeFatigue): CycleRow[] {
  const counts = new Map(gauge.exactCounts);
  countAllOpenCycles(gauge, (cycles) => addExactly(counts, cycles));
  return [...counts].sort(([a], [b]) => a - b);
}

function roundRow([range, count]: CycleRow): CycleRow {
  return [roundTo(range, REPORT_STEPS_PER_MICROSTRAIN), count];
}

function roundTo(value: number, stepsPerUnit: number): number {
  return Math.round(value * stepsPerUnit) / stepsPerUnit;
}
