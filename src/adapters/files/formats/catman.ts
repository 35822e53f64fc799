import { InputError } from '../../../../streams/model/input-error.js';
import { isNumber, isWord, splitCells } from '../table/cells.js';
import { parseHeading } from '../table/headings.js';
import type { Format, Header } from './format.js';

/** HBK catman ASCII: a preamble, names, units, and then a line for each property of the channels. */
export const catman: Format = {
  name: 'HBK catman ASCII',
  signature: /^HB[MK]_CATMAN_DATAFILE/,
  encoding: 'windows-1252',
  readHeader(lines: readonly string[]): Header {
    const code = lines.map((line) => /^SEPARATOR:\s*(\d+)/.exec(line)?.[1]).find(Boolean) ?? '9';
    const delimiter = String.fromCharCode(Number(code));
    const preambleEnd = lines.findIndex((line) => line.startsWith('MAXLINES:'));
    const namesLine = lines.findIndex((line, i) => i > preambleEnd && line.trim() !== '');
    if (preambleEnd < 0 || namesLine < 0 || !/[\t;,| ]/.test(delimiter)) {
      throw new InputError('the catman header lacks its separator, MAXLINES or channel names. Export it again.');
    }
    const cellsOf = (line = ''): string[] => splitCells(line, delimiter);
    const units = cellsOf(lines[namesLine + 1]);
    const headings = cellsOf(lines[namesLine]).map((text, i) => ({
      ...parseHeading(text.replace(/ CH=\d+$/, ''), units[i]),
      text,
    }));
    const isData = (cells: string[]): boolean => cells.some(isNumber) && !cells.some(isWord);
    const dataLine = lines.findIndex((line, i) => i > namesLine + 1 && isData(cellsOf(line)));
    const origin = cellsOf(lines.find((line) => /^T0 ?=/.test(line)))[0]?.replace(/^T0 ?= */, '');
    return { delimiter, headings, dataLine: dataLine < 0 ? lines.length : dataLine, origin };
  },
};
