import Papa from 'papaparse';

export type DecimalMark = 'point' | 'comma';

/** A space as the delimiter stands for any run of spaces. */
export function splitCells(line: string, delimiter: string): string[] {
  const text = delimiter === ' ' ? line.trim().replace(/\s+/g, ' ') : line;
  if (!text.includes('"')) return text.split(delimiter).map((cell) => cell.trim());
  const [cells] = Papa.parse<string[]>(text, { delimiter, newline: '\n' }).data;
  return cells.map((cell) => cell.trim().replace(/^"(.*)"$/, '$1'));
}

export function hasOpenQuote(line: string): boolean {
  return line.split('"').length % 2 === 0;
}

/** How many cells a row has, not counting empty ones at its end. */
export function filledWidth(cells: readonly string[]): number {
  return cells.findLastIndex((cell) => cell !== '') + 1;
}

const MISSING = /^([+-]?(nan|inf|infinity|∞|1\.#\w+)|n\/?a|null|none|-*|#[\w/]+[!?]?)$/i;
const PLAIN_NUMBER = /^[+-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[+-]?\d+)?$/i;
export const GROUPED = {
  point: /^[+-]?[1-9]\d{0,2}([, '’]\d{3})+(\.\d*)?$/,
  comma: /^[+-]?[1-9]\d{0,2}([. '’]\d{3})+(,\d*)?$/,
};

/** Longer cells are neither numbers nor names with a unit, and some patterns would take minutes over them. */
export const LONGEST_CELL = 400;

export function isMissing(cell: string): boolean {
  return MISSING.test(cell);
}

/** The numbers that Campbell, HBK and others write in place of a reading. */
const NO_DATA_CODES = [-7999, 7999, -9999, -99_999, -999_999, -1_000_000];
export const SMALLEST_NO_DATA_CODE = Math.min(...NO_DATA_CODES.map(Math.abs));

export function isNoDataCode(value: number): boolean {
  return NO_DATA_CODES.includes(value);
}

/** Reads a number as people and spreadsheets write it. Anything else gives NaN. */
export function parseNumber(cell: string, decimal?: DecimalMark): number {
  if (decimal !== 'comma' && PLAIN_NUMBER.test(cell) && !cell.includes(',')) return Number(cell);
  if (cell.length > LONGEST_CELL || !/\p{N}/u.test(cell)) return Number.NaN;
  let text = cell
    .normalize('NFKC')
    .replace(/[−–]/g, '-')
    .replace(/d(?=[+-]\d+$)/i, 'e')
    .replace(/^\((.+)\)$|^(.+)-$/, '-$1$2');
  const mark = decimal ?? (text.lastIndexOf(',') > text.lastIndexOf('.') ? 'comma' : 'point');
  if (GROUPED[mark].test(text)) text = text.replace(mark === 'point' ? /[, '’]/g : /[. '’]/g, '');
  text = text.replace(',', '.');
  return PLAIN_NUMBER.test(text) ? Number(text) : Number.NaN;
}

export function isNumber(cell: string): boolean {
  if (cell.length > LONGEST_CELL) return false;
  return PLAIN_NUMBER.test(cell) || (!cell.includes(':') && !Number.isNaN(parseNumber(cell)));
}

export const isWord = (cell: string): boolean => !isNumber(cell) && !isMissing(cell);

const ROWS_THAT_SHOW_A_HABIT = 20;
const ROWS_THAT_SHOW_A_FIXED_FORMAT = 3;

/** Whether a cell at the very end of the data is less than a whole reading, going by the cells above it. */
export function looksCut(cell: string, cellsAbove: readonly string[]): boolean {
  const decimals = (text: string): number => /[.,][^.,]*$/.exec(text)?.[0].length ?? 0;
  const above = cellsAbove.filter(isNumber).map(decimals);
  if (above.length === 0) return false;
  if (!isNumber(cell)) return !/[a-z]{3}/i.test(cell);
  const fewest = Math.min(...above);
  const needed = fewest === Math.max(...above) ? ROWS_THAT_SHOW_A_FIXED_FORMAT : ROWS_THAT_SHOW_A_HABIT;
  return above.length >= needed && decimals(cell) < fewest;
}
