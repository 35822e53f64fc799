import { DAY_MS } from '../model/time.js';
import type { Ledger } from './ledger.js';
import { damageIn, monitoredMsIn, type Period, RECENT_MS, YEAR_MS } from './periods.js';

/** Shares of life, where 1 is all of it. */
export interface Life {
  /** Miner's sum of the cycles counted. */
  damage: number;
  /** For the time with no data, at the mean rate of the time with data. */
  estimatedDamage: number;
  usedBefore: number;
  /** The sum of those three; only `usedBefore` while `belowThreshold`. */
  used: number;
  /** No range has exceeded the curve's threshold, so life is unlimited so far. */
  belowThreshold: boolean;
  /** Absent while no damage is being done. */
  remaining?: RemainingLife;
  /** The days of the last five weeks that have data. */
  dailyDamage: [dayMs: number, damage: number][];
}

/** Counted from the latest reading. A date past the year 9999 is left out. */
export interface RemainingLife {
  years: number;
  minYears: number;
  maxYears: number;
  date?: string;
  earliestDate?: string;
  latestDate?: string;
}

export interface Coverage {
  monitoredS: number;
  /** The share of the time since the first reading that has no usable data. */
  unmonitoredShare: number;
}

export interface LifeBasis {
  nowMs: number;
  usedBefore: number;
  /** How many times the estimate for time with no data counts. */
  gapFactor: number;
  idleInGaps: boolean;
}

/** Less than this is the jitter of sample times, not a gap. */
const SMALLEST_GAP_MS = 1000;
const LAST_DATE_MS = Date.UTC(9999, 11, 31);
const STANDARD_ERRORS = 2;

export function coverageOf(ledger: Ledger, nowMs: number): Coverage {
  const monitoredMs = monitoredMsIn(ledger.periods);
  const elapsedMs = nowMs - ledger.firstMs;
  const gapMs = elapsedMs - monitoredMs;
  return { monitoredS: monitoredMs / 1000, unmonitoredShare: gapMs < SMALLEST_GAP_MS ? 0 : gapMs / elapsedMs };
}

/** Undefined without a curve: no life is invented. */
export function lifeOf(ledger: Ledger, basis: LifeBasis): Life | undefined {
  const { curve, periods } = ledger;
  if (!curve) return undefined;
  const { nowMs, usedBefore, idleInGaps } = basis;
  const damage = damageIn(periods);
  const { unmonitoredShare } = coverageOf(ledger, nowMs);
  const gapRatio = idleInGaps || damage === 0 ? 0 : unmonitoredShare / (1 - unmonitoredShare);
  const estimatedDamage = damage * gapRatio * basis.gapFactor;
  const belowThreshold = curve.thresholdRange > 0 && ledger.spectrum.largest <= curve.thresholdRange;
  const used = usedBefore + (belowThreshold ? 0 : damage + estimatedDamage);
  const recent = periods.filter((period) => period.endMs > periods[periods.length - 1].endMs - RECENT_MS);
  const isAgeing = damage > 0 && !belowThreshold;
  return {
    damage,
    estimatedDamage,
    usedBefore,
    used,
    belowThreshold,
    remaining: isAgeing ? remainingLife(Math.max(0, 1 - used), damageRates(ledger, recent, basis), nowMs) : undefined,
    dailyDamage: recent.map((period) => [period.startMs, period.damage]),
  };
}

/** Damage for each millisecond. */
interface Rates {
  expected: number;
  lowest: number;
  highest: number;
}

/** The range spans the recent and the lifetime rate, widened for scatter between days and for a short record. */
function damageRates(ledger: Ledger, recent: Period[], { nowMs, idleInGaps }: LifeBasis): Rates {
  const exposureMs = (periods: Period[]): number =>
    idleInGaps ? nowMs - Math.max(ledger.firstMs, periods[0].startMs) : monitoredMsIn(periods);
  const rateOf = (periods: Period[]): number => damageIn(periods) / exposureMs(periods);
  const lifetime = rateOf(ledger.periods);
  // A quiet month does not make life unlimited, and a few hours do not stand for five weeks.
  const sample = damageIn(recent) > 0 && exposureMs(recent) >= DAY_MS ? recent : ledger.periods;
  const expected = rateOf(sample);
  const shortness = Math.sqrt(DAY_MS / exposureMs(sample));
  const margin = 1 + Math.max(STANDARD_ERRORS * relativeError(sample), shortness);
  return { expected, lowest: Math.min(expected, lifetime) / margin, highest: Math.max(expected, lifetime) * margin };
}

/** The standard error of a ratio estimate of the rate, over that rate. */
function relativeError(periods: Period[]): number {
  const damage = damageIn(periods);
  const monitoredMs = monitoredMsIn(periods);
  return Math.hypot(...periods.map((period) => period.damage / damage - period.monitoredMs / monitoredMs));
}

function remainingLife(lifeLeft: number, rates: Rates, nowMs: number): RemainingLife {
  const yearsAt = (rate: number): number => lifeLeft / rate / YEAR_MS;
  const dateAt = (rate: number): string | undefined => {
    const endMs = nowMs + lifeLeft / rate;
    return endMs <= LAST_DATE_MS ? new Date(endMs).toISOString().slice(0, 'YYYY-MM-DD'.length) : undefined;
  };
  return {
    years: yearsAt(rates.expected),
    minYears: yearsAt(rates.highest),
    maxYears: yearsAt(rates.lowest),
    date: dateAt(rates.expected),
    earliestDate: dateAt(rates.highest),
    latestDate: dateAt(rates.lowest),
  };
}
