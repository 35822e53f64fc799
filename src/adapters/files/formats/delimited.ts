import { InputError } from '../../../../streams/model/input-error.js';
import { excerpt } from '../summary.js';
import { filledWidth, hasOpenQuote, isMissing, isNumber, splitCells } from '../table/cells.js';
import { isAxisName, parseHeading, unitInCell } from '../table/headings.js';
import { unitNamed } from '../table/units.js';
import { stampShape } from '../timing/stamps.js';
import type { Format, Header } from './format.js';

const DELIMITERS = ['\t', ';', '|', ',', ' '];
/** The last lines of the file's head stand for its data, since any preamble lies above them. */
const PROBED_LINES = 12;
const ROWS_ABOVE_A_FOOTER = 3;
/** A space also stands between a date and its time, so it has to be clearly the better delimiter. */
const SPACE_WEIGHT = 0.7;
const COMMENT_MARK = /^\s*(#|%|\/\/)\s*(?!N\/A|\w+[!?])/;

export const isValue = (cell: string): boolean => isNumber(cell) || stampShape(cell) !== undefined;

/** Delimited text as people save it, with any titles, notes and units around the column names. */
export const delimited: Format = {
  name: 'delimited text',
  signature: /^/,
  encoding: 'utf-8',
  readHeader(head: readonly string[]): Header {
    const lines = joinQuotedLines(head);
    const probe = withoutFooter(lines.filter((line) => /\d/.test(line) && !/^\s*#/.test(line))).slice(-PROBED_LINES);
    const delimiter = findDelimiter(probe) ?? delimiterOfNames(lines);
    const width = Math.max(1, commonest(probe.map((line) => filledWidth(splitCells(line, delimiter)))));
    const { names = [], units = [], dataLine } = findHeaderRows(lines, delimiter, width);
    const rows = lines.slice(dataLine, dataLine + PROBED_LINES).map((line) => splitCells(line, delimiter));
    const headings = alignNames(names, rows, delimiter).map((name, i) => parseHeading(name, units[i]));
    return { delimiter, headings, dataLine };
  },
};

export function headerCells(line: string, delimiter: string): string[] {
  return splitCells(line.replace(COMMENT_MARK, ''), delimiter);
}

/** A spreadsheet's heading may have line breaks in it. Empty lines keep the later lines in their places. */
function joinQuotedLines(head: readonly string[]): string[] {
  const lines = [...head];
  for (let from = 0; from < lines.length && !startsWithNumber(lines[from]); from++) {
    let joined = lines[from];
    let to = from + 1;
    for (; hasOpenQuote(joined) && to < lines.length && !startsWithNumber(lines[to]); to++) joined += ` ${lines[to]}`;
    if (!hasOpenQuote(joined)) lines.fill('', from, to)[from] = joined;
  }
  return lines;
}

const startsWithNumber = (line: string): boolean => /^["\s,;|]*[+-]?\d/.test(line);

/** Notes may follow the last row of a short file. */
function withoutFooter(lines: readonly string[]): readonly string[] {
  const table = lines.slice(0, lines.findLastIndex(startsWithNumber) + 1);
  const last = table.slice(-ROWS_ABOVE_A_FOOTER).filter(startsWithNumber);
  return last.length === ROWS_ABOVE_A_FOOTER ? table : lines;
}

interface HeaderRows {
  names?: string[];
  units?: string[];
  dataLine: number;
}

/** The names are the row that names a time or a position. Failing that, they are the last row of text above the data. */
function findHeaderRows(lines: readonly string[], delimiter: string, width: number): HeaderRows {
  const texts: string[][] = [];
  let names: string[] | undefined;
  let namesLine = lines.length;
  let dataLine = -1;
  let axis = 0;
  let afterTitles = false;
  for (const [index, line] of lines.entries()) {
    const cells = headerCells(line, delimiter);
    const mayBeNames = !names || (afterTitles && dataLine < 0 && !isUnits(cells));
    if (mayBeNames && axisAmong(cells, width) >= 0) {
      [names, namesLine, dataLine, axis] = [cells, index, -1, axisAmong(cells, width)];
      texts.splice(0, texts.length, ...texts.slice(-1).filter((above) => above.some(isStrainUnit)));
    } else if (!/^\s*#\s/.test(line) && isData(cells, width)) {
      if (dataLine < 0) dataLine = index;
      // A row such as "Gauge factor,2.1,2.1" may still be followed by names or units.
      if (isValue(cells[axis] ?? '') && (names || filledWidth(cells) >= width)) break;
    } else if ((dataLine < 0 || names) && filledWidth(cells) > 0) texts.push(cells);
    afterTitles = filledWidth(cells) === 0;
  }
  const units = texts.findLast((cells, i) => (names || i > 0) && isUnits(cells));
  names ??= texts.findLast((cells) => cells !== units && !cells[0].startsWith('```'));
  // Rows that are there but unreadable deserve a better message than that there are none.
  if (dataLine < 0) dataLine = lines.findIndex((line, index) => index > namesLine && /\d/.test(line));
  return { names, units, dataLine: dataLine < 0 ? lines.length : dataLine };
}

/** Names that were lined up by eye, with spaces or extra tabs, are not one to a cell. */
function alignNames(names: string[], rows: string[][], delimiter: string): string[] {
  const width = Math.max(0, ...rows.map((row) => row.length));
  if (delimiter !== ' ') return names.filter(Boolean).length === width ? names.filter(Boolean) : names;
  const whole = names
    .join('\n')
    .replace(/\n(?=[([])/g, ' ')
    .split('\n')
    .filter(Boolean);
  const hasDateAndTime = rows[0]?.length > 1 && stampShape(`${rows[0][0]} ${rows[0][1]}`)?.hasTime;
  if (hasDateAndTime && whole.length === width - 1) return ['date', ...whole];
  if (whole.length <= width || width === 0 || /comment|remark|note/i.test(whole[width])) return whole;
  throw new InputError(
    `the header ${excerpt(whole.join(' '))} has ${whole.length} names for ${width} columns. ` +
      'Take the spaces out of the names, or save the file with commas or tabs.',
  );
}

/** For a single column, or a table with no rows yet. */
function delimiterOfNames(lines: readonly string[]): string {
  const last = lines.findLast((line) => line.trim() !== '') ?? '';
  const between = isValue(last.trim()) ? undefined : /[\t;|,]/.exec(last)?.[0];
  return between ?? '\t';
}

/** The delimiter that leaves the largest share of cells readable. */
function findDelimiter(lines: readonly string[]): string | undefined {
  let best: { delimiter?: string; share: number } = { share: 0 };
  for (const delimiter of DELIMITERS.filter((one) => lines.some((line) => line.includes(one)))) {
    const rows = lines.map((line) => splitCells(line, delimiter)).filter((cells) => cells.some(isValue));
    if (commonest(rows.map((cells) => cells.length)) < 2) continue;
    const shares = rows.map((cells) => cells.filter((cell) => isValue(cell) || isMissing(cell)).length / cells.length);
    const share = (shares.reduce((sum, one) => sum + one, 0) / lines.length) * (delimiter === ' ' ? SPACE_WEIGHT : 1);
    if (share > best.share) best = { delimiter, share };
  }
  return best.delimiter;
}

/** Where a row of column names has the time or the position, or -1. */
function axisAmong(cells: readonly string[], width: number): number {
  const isMetadata = cells.some((cell) => isValue(cell) && !/^\d+$/.test(cell));
  if (isMetadata || filledWidth(cells) < Math.min(width, 2) || cells.length < width - 1) return -1;
  return cells.findIndex((cell) => isAxisName(parseHeading(cell)));
}

function isData(cells: readonly string[], width: number): boolean {
  if (cells.length < Math.min(width, 2)) return false;
  const values = cells.filter(isValue).length;
  const marked = cells.filter((cell) => /^[+-]?(nan|inf)/i.test(cell) && isMissing(cell)).length;
  const words = cells.filter((cell) => !isValue(cell) && !isMissing(cell)).length;
  if (words === 0) return values + marked > 0;
  return isValue(cells[0]) || values > words || cells.some((cell) => stampShape(cell)?.hasTime && values > 1);
}

/** Above the names, "Strain" is a title and no unit. */
const isStrainUnit = (cell: string): boolean => /\//.test(cell) && unitNamed(unitInCell(cell))?.quantity === 'strain';

function isUnits(cells: readonly string[]): boolean {
  const units = cells.map(unitInCell).filter((unit) => unit !== '');
  return units.filter(unitNamed).length * 2 >= units.length;
}

/** Of values that are equally common, the largest. */
export function commonest(values: readonly number[]): number {
  const count = (value: number): number => values.filter((other) => other === value).length;
  return [...new Set(values)].sort((a, b) => count(b) - count(a) || b - a)[0] ?? 0;
}
