import { filledWidth, isMissing, isNumber, splitCells } from '../table/cells.js';
import { isPositionName, isTimeName, parseHeading, unitInCell } from '../table/headings.js';
import { unitNamed } from '../table/units.js';
import { stampShape } from '../timing/stamps.js';
import type { Format, Header } from './format.js';

const DELIMITERS = ['\t', ';', '|', ',', ' '];
/** The last lines of the file's head stand for its data, since any preamble lies above them. */
const PROBED_LINES = 12;
/** A space also stands between a date and its time, so it has to be clearly the better delimiter. */
const SPACE_WEIGHT = 0.7;

export const isValue = (cell: string): boolean => isNumber(cell) || stampShape(cell) !== undefined;

/** Delimited text as people save it, with any titles, notes and units around the column names. */
export const delimited: Format = {
  name: 'delimited text',
  signature: /^/,
  encoding: 'utf-8',
  readHeader(lines: readonly string[]): Header {
    const probe = lines.filter((line) => /\d/.test(line) && !/^\s*#/.test(line)).slice(-PROBED_LINES);
    const delimiter = findDelimiter(probe) ?? delimiterOfNames(lines);
    const width = Math.max(1, commonest(probe.map((line) => filledWidth(splitCells(line, delimiter)))));
    const above: string[][] = [];
    let names: string[] | undefined;
    let namesLine = lines.length;
    let dataLine = -1;
    for (const [index, line] of lines.entries()) {
      const cells = splitCells(line.replace(/^\s*(#|%|\/\/)\s*(?!N\/A|\w+[!?])/, ''), delimiter);
      if (!names && namesAnAxis(cells, width)) {
        [names, namesLine, dataLine] = [cells, index, -1];
        above.length = 0;
      } else if (dataLine < 0 && !/^\s*#\s/.test(line) && isData(cells, width)) {
        dataLine = index;
        if (names || filledWidth(cells) >= width) break;
      } else if (dataLine < 0 && filledWidth(cells) > 0) above.push(cells);
    }
    const units = above.findLast((cells, i) => (names || i > 0) && isUnits(cells));
    names ??= above.findLast((cells) => cells !== units && !cells[0].startsWith('```'));
    const headings = (names ?? []).map((name, i) => parseHeading(name, units?.[i]));
    // Rows that are there but unreadable deserve a better message than that there are none.
    if (dataLine < 0) dataLine = lines.findIndex((line, index) => index > namesLine && /\d/.test(line));
    return { delimiter, headings, dataLine: dataLine < 0 ? lines.length : dataLine };
  },
};

/** For a single column, or a table with no rows yet. */
function delimiterOfNames(lines: readonly string[]): string {
  const last = lines.findLast((line) => line.trim() !== '') ?? '';
  const between = isValue(last.trim()) ? undefined : /[\t;|,]/.exec(last)?.[0];
  return between ?? '\t';
}

/** The delimiter that leaves the largest share of cells readable. */
function findDelimiter(lines: readonly string[]): string | undefined {
  let best: { delimiter?: string; share: number } = { share: 0 };
  for (const delimiter of DELIMITERS) {
    const rows = lines.map((line) => splitCells(line, delimiter)).filter((cells) => cells.some(isValue));
    if (commonest(rows.map((cells) => cells.length)) < 2) continue;
    const shares = rows.map((cells) => cells.filter((cell) => isValue(cell) || isMissing(cell)).length / cells.length);
    const share = (shares.reduce((sum, one) => sum + one, 0) / lines.length) * (delimiter === ' ' ? SPACE_WEIGHT : 1);
    if (share > best.share) best = { delimiter, share };
  }
  return best.delimiter;
}

function namesAnAxis(cells: readonly string[], width: number): boolean {
  const isMetadata = cells.some((cell) => isValue(cell) && !/^\d+$/.test(cell));
  if (isMetadata || filledWidth(cells) < Math.min(width, 2) || cells.length < width - 1) return false;
  return cells.map((cell) => parseHeading(cell)).some((heading) => isTimeName(heading) || isPositionName(heading));
}

function isData(cells: readonly string[], width: number): boolean {
  if (cells.length < Math.min(width, 2)) return false;
  const values = cells.filter(isValue).length;
  const marked = cells.filter((cell) => /^[+-]?(nan|inf)/i.test(cell) && isMissing(cell)).length;
  const words = cells.filter((cell) => !isValue(cell) && !isMissing(cell)).length;
  if (words === 0) return values + marked > 0;
  return isValue(cells[0]) || values > words || cells.some((cell) => stampShape(cell)?.hasTime && values > 1);
}

function isUnits(cells: readonly string[]): boolean {
  const units = cells.map(unitInCell).filter((unit) => unit !== '');
  return units.filter(unitNamed).length * 2 >= units.length;
}

/** Of values that are equally common, the largest. */
export function commonest(values: readonly number[]): number {
  const count = (value: number): number => values.filter((other) => other === value).length;
  return [...new Set(values)].sort((a, b) => count(b) - count(a) || b - a)[0] ?? 0;
}
