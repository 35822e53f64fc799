// People add totals and averages below a table. With no stamps to give such a row away, it would be the largest cycle.
import type { Column } from './layout.js';

export const SUMMARY_ROWS = 'rows of totals or averages';

const LABEL =
  /^((grand |sub-?)?total[es]?|sums?|summe|somme|suma|gesamt|averages?|avg|means?|mittel(wert)?|durchschnitt|moyenne|median?|promedio|m(in|ax)(im(um|a))?|range|rms|count|anzahl|st(andar)?d?[ ._]*(dev|abw)\p{L}*|std|sd|variance|[Σ∑Ø])(?![\p{L}\d_])/iu;

export const isSummaryLabel = (line: string): boolean => LABEL.test(line);

/** One each for the sums, the means, the least and the most. */
const MOST_ROWS = 4;
/** A row with no label is taken for a summary if readings would agree with one less often than this. */
const COINCIDENCE = 1e-5;
const OUTLIER_DEVIATIONS = 4;
const FEWEST_FOR_A_MEAN = 10;
/** A made-up signal meets its own mean or sum exactly, but it also repeats its values within so many rows. */
const REPEAT_ROWS = 64;

interface Tally {
  count: number;
  sum: number;
  squares: number;
  last: number;
}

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
    this.tallies = columns.map(() => ({ count: 0, sum: 0, squares: 0, last: Number.NaN }));
    this.steps = columns.map(({ sample }) => Math.min(...sample.slice(0, MOST_ROWS).map(lastPlace)));
  }

  /** How many of a block's last rows are a foot, or could be the start of one. The rest count as readings. */
  heldRows(rows: number, moreFollow: boolean): number {
    const earliest = Math.max(0, rows - MOST_ROWS);
    this.count(0, earliest);
    const from = moreFollow ? earliest : this.startOfFoot(earliest, rows);
    this.count(earliest, from);
    return rows - from;
  }

  /** The latest start that fits, since a mean hardly changes when a reading is left out of it. */
  private startOfFoot(earliest: number, rows: number): number {
    for (let from = rows - 1; from >= earliest; from--) {
      const above = this.extended(earliest, from);
      for (let row = from; row < rows; row++) if (this.sumsUp(row, above)) return from;
    }
    return rows;
  }

  private sumsUp(row: number, above: Tally[]): boolean {
    return [chanceOfSum, chanceOfMean].some((chanceOf) => {
      let chance = 1;
      for (let c = 0; c < above.length && chance >= 0; c++) {
        const column = this.cells.subarray(c * this.stride);
        if (Number.isNaN(column[row])) continue;
        const own = chanceOf(column[row], above[c], this.steps[c]);
        const repeats = column.subarray(Math.max(0, row - REPEAT_ROWS), row).includes(column[row]);
        chance *= repeats ? Math.max(own, 1) : own;
      }
      return chance <= COINCIDENCE;
    });
  }

  private count(fromRow: number, toRow: number): void {
    this.tallies = this.extended(fromRow, toRow);
  }

  private extended(fromRow: number, toRow: number): Tally[] {
    const { cells, stride } = this;
    return this.tallies.map((tally, c) => extend(tally, cells.subarray(c * stride + fromRow, c * stride + toRow)));
  }
}

/** The loop has no test for a missing reading, which would make it four times as slow. */
function extend(tally: Tally, values: Float64Array): Tally {
  if (values.length === 0) return tally;
  let sum = 0;
  let squares = 0;
  for (let i = 0; i < values.length; i++) {
    sum += values[i];
    squares += values[i] * values[i];
  }
  if (Number.isNaN(squares)) return extend(tally, withoutMissing(values));
  return {
    count: tally.count + values.length,
    sum: tally.sum + sum,
    squares: tally.squares + squares,
    last: values[values.length - 1],
  };
}

function withoutMissing(cells: Float64Array): Float64Array {
  const values = new Float64Array(cells.length);
  let count = 0;
  for (let i = 0; i < cells.length; i++) if (!Number.isNaN(cells[i])) values[count++] = cells[i];
  return values.subarray(0, count);
}

/** A sum that is no outlier proves nothing, and does little harm as a reading. */
function chanceOfSum(value: number, tally: Tally, step: number): number {
  const { count, sum, squares } = tally;
  // A spreadsheet adds up its cells as they were before they were rounded for show.
  const chance = chanceOfAgreeing(value, sum, step * Math.sqrt(count), tally);
  const variance = Math.max(step ** 2, squares / count - (sum / count) ** 2);
  const isOutlier = (value - sum / count) ** 2 > OUTLIER_DEVIATIONS ** 2 * variance;
  return isOutlier ? chance / count ** 2 : Math.max(chance, 1);
}

function chanceOfMean(value: number, tally: Tally, step: number): number {
  const chance = chanceOfAgreeing(value, tally.sum / tally.count, step, tally);
  return Number.isInteger(value) || tally.count < FEWEST_FOR_A_MEAN ? Math.max(chance, 1) : chance;
}

/** The chance that a reading agrees with a statistic as well as `value` does, or NaN if that does not agree. */
function chanceOfAgreeing(value: number, statistic: number, rounding: number, { last }: Tally): number {
  const error = Math.abs(value - statistic);
  const place = lastPlace(String(value));
  if (!(error <= Math.max(rounding, place / 2))) return Number.NaN;
  // A reading lies near the one before, so agreement counts only as far as it is closer than that.
  return Math.min(1, Math.max(2 * error, place) / Math.abs(value - last));
}

function lastPlace(text: string): number {
  const [, decimals = '', exponent = '0'] = /\d*(?:[.,](\d*))?(?:e([+-]?\d+))?$/i.exec(text) ?? [];
  return 10 ** (Number(exponent) - decimals.length);
}
