import { InputError } from '../../../../streams/model/input-error.js';
import { excerpt } from '../summary.js';
import { type DecimalMark, GROUPED, isNumber } from './cells.js';

/** No gauge reads 20,000 microstrain, even with its offset, so the point in `20.000` marks decimals. */
const MOST_THOUSANDS = 20;

export const hasMark = (cell: string): boolean => /[.,]/.test(cell) && isNumber(cell);

/** The decimal mark that a sample of cells shows, if it shows one. */
export function findDecimalMark(cells: readonly string[], delimiter: string): DecimalMark | undefined {
  if (!cells.some((cell) => cell.includes(',') && isNumber(cell))) {
    return cells.some((cell) => cell.includes('.') && isNumber(cell)) ? 'point' : undefined;
  }
  const marked = cells.filter(hasMark);
  const unsigned = marked.map((cell) => cell.replace(/^\D+|\D+$/g, ''));
  const commas = unsigned.filter((cell) => /,[^.]*$/.test(cell));
  const points = unsigned.filter((cell) => /\.[^,]*$/.test(cell));
  const sureCommas = commas.filter((cell) => !GROUPED.point.test(cell)).length;
  const surePoints = points.filter((cell) => !GROUPED.comma.test(cell)).length;
  if (sureCommas > surePoints) return 'comma';
  if (commas.length === 0) return 'point';
  // With points in the time column alone, the readings may still have decimal commas.
  if (surePoints > 0) return sureCommas > 0 ? undefined : 'point';
  if (delimiter === ';' && points.length === 0) return 'comma';
  throw ambiguous('comma', commas[0]);
}

/**
 * Refuses rows that may be whole numbers with points for thousands. One cell such as `0.125` or `1.5` rules that out.
 */
export function checkPointsAreDecimal(lines: readonly string[], split: (line: string) => string[]): void {
  const isSurelyDecimal = (cell: string): boolean => hasMark(cell) && !GROUPED.comma.test(cell);
  if (lines.some((line) => split(line).some(isSurelyDecimal))) return;
  const rows = lines.map(split);
  const pointed = rows[0].map((_, c) => rows.map((row) => row[c] ?? '')).filter((cells) => cells.some(hasMark));
  const isCredible = (cells: string[]): boolean => !cells.some((cell) => hasMark(cell) && isHuge(cell));
  // Times and counters pass any bound.
  const readings = pointed.filter((cells) => isCredible(cells) || !rises(cells));
  const doubtful = pointed.find(crossesAThousand) ?? (readings.every(isCredible) ? readings[0] : undefined);
  if (doubtful) throw ambiguous('point', doubtful.find(hasMark) ?? '');
}

/** The mark shown by the first cell to have one, below first rows that held only whole numbers. */
export function lateDecimalMark(cell: string, above: readonly string[], delimiter: string): DecimalMark | undefined {
  const wasBlank = !above.some((earlier) => /[1-9]/.test(earlier));
  if (delimiter !== ',' && GROUPED.comma.test(cell) && !cell.includes(',') && !wasBlank) throw ambiguous('point', cell);
  return findDecimalMark([cell], delimiter);
}

const isHuge = (cell: string): boolean => Math.abs(Number(cell)) >= MOST_THOUSANDS;

const rises = (cells: readonly string[]): boolean => cells.every((cell, i) => !(Number(cell) <= Number(cells[i - 1])));

/** With decimal points, a column that shows `999` would also show fewer than three decimals somewhere. */
const crossesAThousand = (cells: readonly string[]): boolean =>
  cells.filter(hasMark).length > 1 && cells.some((cell) => /^-?[1-9]\d\d$/.test(cell));

function ambiguous(mark: DecimalMark, cell: string): InputError {
  return new InputError(
    `the ${mark} in ${excerpt(cell)} could mark decimals or thousands. Pass --decimal point or --decimal comma.`,
  );
}
