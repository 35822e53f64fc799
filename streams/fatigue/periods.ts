import { DAY_MS } from '../model/time.js';
import { addBins, type Bins, createBins } from './bins.js';

export const YEAR_MS = 365.25 * DAY_MS;

/** Five whole weeks, so that the recent rate of damage holds every weekday equally. */
export const RECENT_MS = 35 * DAY_MS;
const MONTHS_KEPT_MS = YEAR_MS;
const YEARS_KEPT_MS = 25 * YEAR_MS;

/** One bin of a period's ranges spans this many bins of the lifetime spectrum: four for each doubling. */
export const PERIOD_BIN_SPAN = 16;

/** One UTC day, or older days folded together. Histograms count half cycles, so that they hold whole numbers. */
export interface Period {
  startMs: number;
  endMs: number;
  monitoredMs: number;
  damage: number;
  ranges: Bins;
  means: Bins;
}

/** The period that holds `timeMs`. Starting a new day folds old days into months and old months into years. */
export function periodAt(periods: Period[], timeMs: number): Period {
  let index = periods.length - 1;
  while (index >= 0 && periods[index].startMs > timeMs) index--;
  if (index >= 0 && timeMs < periods[index].endMs) return periods[index];
  const startMs = Math.floor(timeMs / DAY_MS) * DAY_MS;
  const day = {
    startMs,
    endMs: startMs + DAY_MS,
    monitoredMs: 0,
    damage: 0,
    ranges: createBins(),
    means: createBins(),
  };
  periods.splice(index + 1, 0, day);
  fold(periods);
  return periodAt(periods, timeMs);
}

export function monitoredMsIn(periods: Period[]): number {
  return periods.reduce((total, period) => total + period.monitoredMs, 0);
}

export function damageIn(periods: Period[]): number {
  return periods.reduce((total, period) => total + period.damage, 0);
}

function fold(periods: Period[]): void {
  const newestMs = periods[periods.length - 1].endMs;
  const groups = periods.map((period) => groupOf(period, newestMs - period.endMs));
  for (let i = periods.length - 1; i > 0; i--) {
    if (groups[i] === groups[i - 1]) absorb(periods[i - 1], periods.splice(i, 1)[0]);
  }
}

function groupOf(period: Period, ageMs: number): string {
  const start = new Date(period.startMs);
  if (ageMs < RECENT_MS) return `day ${period.startMs}`;
  if (ageMs < MONTHS_KEPT_MS) return `month ${start.getUTCFullYear()} ${start.getUTCMonth()}`;
  return ageMs < YEARS_KEPT_MS ? `year ${start.getUTCFullYear()}` : 'earlier';
}

function absorb(period: Period, later: Period): void {
  period.endMs = later.endMs;
  period.monitoredMs += later.monitoredMs;
  period.damage += later.damage;
  addBins(period.ranges, later.ranges);
  addBins(period.means, later.means);
}
