import { splitCells } from '../table/cells.js';
import { parseHeading } from '../table/headings.js';
import type { Format, Header } from './format.js';

/** Campbell Scientific: lines for the environment, names, units and processing. */
export const toa5: Format = {
  name: 'Campbell TOA5',
  signature: /^"?TOA5"?[,;\t]/,
  encoding: 'utf-8',
  readHeader([environment, names = '', units = '']: readonly string[]): Header {
    const delimiter = environment.replaceAll('"', '').charAt('TOA5'.length);
    const unitCells = splitCells(units, delimiter);
    const headings = splitCells(names, delimiter).map((name, i) => parseHeading(name, unitCells[i]));
    return { delimiter, headings, dataLine: 4 };
  },
};
