// People add totals and averages below a table. With no stamps to give such a row away, it would be the largest cycle.
import type { Column } from './layout.js';

export const SUMMARY_ROWS = 'rows of totals or averages';

const LABEL =
  /^((grand |sub-?)?total[es]?|sums?|summe|somme|suma|gesamt|averages?|avg|means?|mittel(wert)?|durchschnitt|moyenne|median?|promedio|m(in|ax)(im(um|a))?|range|rms|count|anzahl|st(andar)?d?[ ._]*(dev|abw)\p{L}*|std|sd|variance|[Σ∑Ø])(?![\p{L}\d_])/iu;

export const isSummaryLabel = (line: string): boolean => LABEL.test(line);

/** One each for the sums, the means, the least and the most. */
const MOST_ROWS = 4;
/** A row with no label is taken for a summary if readings would agree with one less often than this. */
const COINCIDENCE = 1e-4;

interface Tally {
  count: number;
  sum: number;
  min: number;
  max: number;
  first: number;
  last: number;
}

const NO_READINGS: Tally = { count: 0, sum: 0, min: Infinity, max: -Infinity, first: Number.NaN, last: Number.NaN };

/** Tells rows at the end of a block that have no label, but sum up all the rows above them. */
export class Foot {
  private tallies: Tally[];
  /** The last decimal place of each column's readings. */
  private readonly steps: number[];

  /** `cells` holds a stretch of `stride` rows for each column. */
  constructor(
    private readonly cells: Float64Array,
    private readonly stride: number,
    columns: readonly Column[],
  ) {
    this.tallies = columns.map(() => NO_READINGS);
    this.steps = columns.map(({ sample }) => Math.min(...sample.slice(0, MOST_ROWS).map(lastPlace)));
  }

  /** Takes the block's first rows as readings. */
  count(rows: number): void {
    this.tallies = this.extended(this.tallies, 0, rows);
  }

  /** How many of the block's last rows agree with a summary, if only by chance. */
  possibleRows(rows: number): number {
    return this.rowsWithin(rows, 1);
  }

  certainRows(rows: number): number {
    return this.rowsWithin(rows, COINCIDENCE);
  }

  private rowsWithin(rows: number, mostChance: number): number {
    const earliest = Math.max(0, rows - MOST_ROWS);
    let above = this.extended(this.tallies, 0, earliest);
    for (let from = earliest; from < rows; from++) {
      const chances = Array.from({ length: rows - from }, (_, i) => this.chanceOfRow(from + i, above));
      if (chances.reduce((all, one) => all * one) <= mostChance) return rows - from;
      above = this.extended(above, from, from + 1);
    }
    return 0;
  }

  /** How often readings would agree as well with one statistic in every column, or NaN if they agree with none. */
  private chanceOfRow(row: number, above: Tally[]): number {
    const filled = above
      .map((tally, c) => ({ tally, step: this.steps[c], value: this.cells[c * this.stride + row] }))
      .filter(({ value }) => !Number.isNaN(value));
    if (filled.length === 0) return Number.NaN;
    const chances = STATISTICS.map((chanceOf) =>
      filled.reduce((all, { value, tally, step }) => all * chanceOf(value, tally, step), 1),
    ).filter((chance) => chance >= 0);
    return chances.length > 0 ? Math.min(...chances) : Number.NaN;
  }

  private extended(tallies: Tally[], fromRow: number, toRow: number): Tally[] {
    const { cells, stride } = this;
    return tallies.map((tally, c) => extend(tally, cells.subarray(c * stride + fromRow, c * stride + toRow)));
  }
}

function extend({ count, sum, min, max, first, last }: Tally, values: Float64Array): Tally {
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    if (Number.isNaN(value)) continue;
    if (count++ === 0) first = value;
    last = value;
    sum += value;
    if (value < min) min = value;
    if (value > max) max = value;
  }
  return { count, sum, min, max, first, last };
}

/** Each gives the chance that a reading agrees with it as well as `value` does, or NaN if that does not agree. */
const STATISTICS: ((value: number, tally: Tally, step: number) => number)[] = [
  // A spreadsheet adds up its cells as they were before they were rounded for show.
  (value, tally, step) => chanceOfAgreeing(value, tally.sum, step * Math.sqrt(tally.count), tally),
  (value, tally, step) => chanceOfAgreeing(value, tally.sum / tally.count, step, tally),
  (value, { min }) => (value === min ? 1 : Number.NaN),
  (value, { max }) => (value === max ? 1 : Number.NaN),
];

function chanceOfAgreeing(value: number, statistic: number, rounding: number, tally: Tally): number {
  const { count, min, max, first, last } = tally;
  const error = Math.abs(value - statistic);
  const place = lastPlace(String(value));
  if (!(error <= Math.max(rounding, place / 2))) return Number.NaN;
  // A reading lies near the one before, so agreement counts only as far as it is closer than that.
  const chance = Math.min(1, Math.max(2 * error, place) / Math.abs(value - last));
  if (value < min || value > max) return chance / count;
  // A made-up signal often ends on its mean, which is then a round number or where it began.
  return Number.isInteger(value) || value === first ? 1 : chance;
}

function lastPlace(text: string): number {
  const [, decimals = '', exponent = '0'] = /\d*(?:[.,](\d*))?(?:e([+-]?\d+))?$/i.exec(text) ?? [];
  return 10 ** (Number(exponent) - decimals.length);
}
