import { InputError } from '../../../../streams/model/input-error.js';
import { commonest, delimited, headerCells, isValue } from '../formats/delimited.js';
import type { Header } from '../formats/format.js';
import { formatOf } from '../formats/index.js';
import type { ReadOptions } from '../options.js';
import { excerpt } from '../summary.js';
import { commonShape, type StampShape } from '../timing/stamps.js';
import { type DecimalMark, filledWidth, isMissing, splitCells } from './cells.js';
import { checkPointsAreDecimal, findDecimalMark, hasMark } from './decimal-mark.js';
import { type Heading, isAxisName, isTimeName, parseHeading } from './headings.js';

const SAMPLED_CELLS = 1000;
const FEWEST_SAMPLED_ROWS = 24;
const FEWEST_VALUES_SHARE = 0.1;
const MOST_COLUMNS = 4096;

export interface Column extends Heading {
  index: number;
  /** The column's cells in the first rows. */
  sample: string[];
  /** Set when those are dates or times. */
  shape?: StampShape;
}

/** The shape of a table, from the head of its file. */
export interface Layout extends Omit<Header, 'headings'> {
  format: string;
  columns: Column[];
  /** False for a bare table, whose columns get made-up names. */
  named: boolean;
  /** How many cells a whole row has. */
  width: number;
  decimal?: DecimalMark;
  /** True if the first rows leave the decimal mark open. */
  hasOnlyWholeNumbers: boolean;
}

/** Thrown for a file that holds no table of readings, or not yet. */
export class NoDataError extends InputError {}

/** Thrown for a table that has no more than its column names. */
export class NoRowsError extends NoDataError {
  constructor(
    readonly columns: Column[],
    line?: string,
  ) {
    super(`it has no rows of readings${line ? `: lines such as ${excerpt(line)} do not split into numbers` : ''}.`);
  }
}

export function readLayout(lines: readonly string[], options: ReadOptions): Layout {
  if (lines.some((line) => line.includes('\0') && /[^\0]\0[^\0]/.test(line))) {
    throw new NoDataError('this is not a text file. Export it as CSV, or name its encoding with --encoding.');
  }
  const format = formatOf(lines[0] ?? '');
  const { headings, ...header } = format.readHeader(lines);
  if (headings.length <= 1 && header.delimiter === ',' && options.decimal === 'comma') header.delimiter = '\t';
  const dataLines = lines.slice(header.dataLine).filter((line) => /[^\s,;|"]/.test(line));
  if (dataLines.length === 0) {
    // Any text has a last line that could pass for column names.
    const areNames = headings.some(isTimeName) || (options.rate !== undefined && lines.filter(Boolean).length === 1);
    if (areNames) throw new NoRowsError(headings.map((heading, index) => ({ ...heading, index, sample: [] })));
    throw new NoRowsError(
      [],
      lines.findLast((line) => /\d/.test(line)),
    );
  }

  const rowCount = Math.max(FEWEST_SAMPLED_ROWS, SAMPLED_CELLS / splitCells(dataLines[0], header.delimiter).length);
  const rows = dataLines.slice(0, rowCount).map((line) => splitCells(line, header.delimiter));
  const cells = ([] as string[]).concat(...rows).filter((cell) => !isMissing(cell));
  if (!enoughAreValues(cells)) {
    throw new NoDataError(`it has no rows of readings: lines such as ${excerpt(dataLines[0])} are mostly text.`);
  }
  const filled = commonest(rows.map(filledWidth));
  if (Math.max(filled, filledWidth(headings.map(({ text }) => text))) > MOST_COLUMNS)
    throw new InputError(`it has over ${MOST_COLUMNS} columns.`);
  const named = headings.length > 0;
  if (named && filled > headings.length) {
    throw new InputError(
      `the header names ${headings.length} column(s), but rows such as ${excerpt(dataLines[0])} have ${filled}. ` +
        'Name every column. If these are decimal commas, pass --decimal comma for a single column, ' +
        'and otherwise save the file with semicolons between its columns.',
    );
  }
  const names = named
    ? headings.slice(0, MOST_COLUMNS)
    : Array.from({ length: filled }, (_, i) => parseHeading(`column${i + 1}`));
  const columns = names.map((heading, index) => {
    const sample = rows.map((row) => row[index] ?? '');
    return { ...heading, index, sample, shape: commonShape(sample) };
  });
  const decimal = options.decimal ?? findDecimalMark(cells, header.delimiter);
  // Loggers never group thousands, and nor does anyone who puts commas between columns do it with points.
  if (!options.decimal && decimal === 'point' && format === delimited && header.delimiter !== ',')
    checkPointsAreDecimal(dataLines, (line) => splitCells(line, header.delimiter));
  return {
    ...header,
    format: format.name,
    columns,
    named,
    width: Math.min(names.length, commonest(rows.map((row) => row.length))),
    decimal,
    hasOnlyWholeNumbers: decimal === undefined && !cells.some(hasMark),
  };
}

function enoughAreValues(cells: readonly string[]): boolean {
  let lacking = FEWEST_VALUES_SHARE * cells.length;
  return lacking === 0 || cells.some((cell) => isValue(cell) && --lacking <= 0);
}

/** Makes a test for a line among the rows that is a header with other columns, as where two files were joined. */
export function otherHeaderTest({ columns, delimiter }: Layout): (line: string) => boolean {
  const squeezed = (names: string[]): string => names.join('').replace(/\s/g, '').toLowerCase();
  const known = squeezed(columns.map(({ text }) => text));
  const axis = columns.find(isAxisName)?.text.toLowerCase();
  return (line) => {
    if (axis === undefined || !line.toLowerCase().includes(axis)) return false;
    const names = headerCells(line.toLowerCase(), delimiter).filter(Boolean);
    return names.length > 1 && names.includes(axis) && !names.some(isValue) && !known.endsWith(squeezed(names));
  };
}
