import { stringify } from 'csv-stringify/sync';
import type { StructureSettings } from '../model/settings/index.js';
import { pack, unpack } from '../state-codec.js';
import { MEAN_BIN_MICROSTRAIN, usedBins } from './bins.js';
import { designCurve } from './crane.js';
import { countAllOpenCycles, detailOf, type GaugeFatigue } from './gauge.js';
import { addCycles, type Ledger, onCurve, periodBinEdges } from './ledger.js';
import type { Life } from './life.js';
import type { Period } from './periods.js';
import { type FatigueState, reportFatigue } from './tracker.js';

type Figure = [quantity: string, value: number | string | undefined, binFrom?: number, binTo?: number];
type Row = (string | number | undefined)[];

const COLUMNS = ['channel', 'from', 'to', 'quantity', 'value', 'bin_from', 'bin_to'];

/**
 * Totals, then the histograms of each day, one figure a row. Rows for the crane's hook have no channel.
 * The residue counts as half cycles of the latest day, so the days add up to the totals.
 */
export function fatigueCsv(state: FatigueState, settings: StructureSettings): string {
  const report = reportFatigue(state, settings);
  const rows = [...state.gauges].flatMap(([channel, gauge], i) => {
    const { totalCycles, equivalentRangeMpa, largestRangeMpa, unmonitoredShare, life } = report.gauges[i];
    const totals: Figure[] = [
      ['total_cycles', totalCycles],
      ['equivalent_range_mpa', equivalentRangeMpa],
      ['largest_range_mpa', largestRangeMpa],
      ['unmonitored_share', unmonitoredShare],
      ...lifeFigures(life),
    ];
    const ledger = onCurve(endedCopy(gauge), detailOf(settings, channel).curve);
    return ledgerRows(channel, ledger, state.nowMs, totals, cycleFigures);
  });
  if (state.crane && settings.crane && report.crane) {
    const { lifts, spectrumFactor, overloads, overloadLog, unmonitoredShare, life } = report.crane;
    const totals: Figure[] = [
      ['total_lifts', lifts],
      ['spectrum_factor', spectrumFactor],
      ['total_overloads', overloads],
      ['unmonitored_share', unmonitoredShare],
      ...lifeFigures(life),
    ];
    const ledger = onCurve(state.crane.ledger, designCurve(settings.crane));
    rows.push(
      ...ledgerRows('', ledger, state.nowMs, totals, (period) => rangeFigures('lifts_by_load_kg', period)),
      ...overloadLog.flatMap(({ atMs, endMs = state.nowMs, loadKg }) =>
        toRows('', atMs, endMs, [['overload_kg', loadKg]]),
      ),
    );
  }
  return stringify(rows, {
    header: true,
    columns: COLUMNS,
    // Spreadsheets need the mark to read names as UTF-8.
    bom: true,
    escape_formulas: true,
  });
}

function endedCopy(gauge: GaugeFatigue): Ledger {
  const ledger = unpack<Ledger>(pack(gauge.ledger));
  const latest = ledger.periods[ledger.periods.length - 1];
  countAllOpenCycles(gauge, (cycles) => addCycles(ledger, latest, cycles));
  return ledger;
}

function ledgerRows(
  channel: string,
  ledger: Ledger,
  nowMs: number,
  totals: Figure[],
  histograms: (period: Period) => Figure[],
): Row[] {
  const byPeriod = ledger.periods.flatMap((period) =>
    toRows(channel, period.startMs, period.endMs, [
      ['monitored_s', period.monitoredMs / 1000],
      ['damage', ledger.curve && period.damage],
      ...histograms(period),
    ]),
  );
  return [...toRows(channel, ledger.firstMs, nowMs, totals), ...byPeriod];
}

function toRows(channel: string, fromMs: number, toMs: number, figures: Figure[]): Row[] {
  const span = [fromMs, toMs].map((timeMs) => new Date(timeMs).toISOString());
  return figures
    .filter(([, value]) => value !== undefined)
    .map(([quantity, value, binFrom, binTo]) => [channel, ...span, quantity, value, binFrom, binTo]);
}

function lifeFigures(life: Life | undefined): Figure[] {
  return [
    ['total_damage', life?.damage],
    ['estimated_damage', life?.estimatedDamage],
    ['life_used_before', life?.usedBefore],
    ['life_used', life?.used],
    ['remaining_years', life?.remaining?.years],
    ['end_of_life', life?.remaining?.date],
    ['end_of_life_earliest', life?.remaining?.earliestDate],
    ['end_of_life_latest', life?.remaining?.latestDate],
  ];
}

function cycleFigures(period: Period): Figure[] {
  const means = usedBins(period.means).map(
    ([bin, halves]): Figure => [
      'cycles_by_mean_microstrain',
      halves / 2,
      bin * MEAN_BIN_MICROSTRAIN,
      (bin + 1) * MEAN_BIN_MICROSTRAIN,
    ],
  );
  return [...rangeFigures('cycles_by_range_microstrain', period), ...means];
}

function rangeFigures(quantity: string, period: Period): Figure[] {
  return usedBins(period.ranges).map(([bin, halves]) => [quantity, halves / 2, ...periodBinEdges(bin)]);
}
