import { InputError } from '../../../../streams/model/input-error.js';
import { parseNumber, splitCells } from '../table/cells.js';
import { parseHeading } from '../table/headings.js';
import type { Format, Header } from './format.js';

/** LabVIEW .lvm: a file header, a segment header with a cell for each channel, and the column names. */
export const labview: Format = {
  name: 'LabVIEW .lvm',
  signature: /^LabVIEW Measurement/,
  encoding: 'windows-1252',
  readHeader(lines: readonly string[]): Header {
    const delimiter = lines.some((line) => line.startsWith('Separator,')) ? ',' : '\t';
    const namesLine = lines.findIndex((line) => line.startsWith('X_Value'));
    if (namesLine < 0) throw new InputError('the LabVIEW header has no X_Value line to name the columns.');
    const rows = lines.slice(0, namesLine).map((line) => splitCells(line, delimiter));
    const field = (key: string): string[] => rows.findLast((row) => row[0] === key) ?? [];
    const units = field('Y_Unit_Label');
    const headings = splitCells(lines[namesLine], delimiter).map((name, i) =>
      parseHeading(name, name === 'X_Value' ? 's' : units[i]),
    );
    const [date, time] = [field('Date')[1], field('Time')[1]];
    return {
      delimiter,
      headings,
      dataLine: namesLine + 1,
      origin: date && time ? `${date} ${time}` : undefined,
      periodS: field('X_Columns')[1] === 'No' ? parseNumber(field('Delta_X')[1] ?? '') : undefined,
    };
  },
};
