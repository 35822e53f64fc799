import { describe, expect, it } from 'vitest';
import { createRandom } from '../../../src/simulate/random.js';
import { readAll, table } from '../../support/logger-files.js';

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
const mean = (values: number[]) => sum(values) / values.length;

function gauges(rows: number) {
  const random = createRandom(rows);
  const gauge = (offset: number) =>
    Array.from({ length: rows }, () => Number((offset + 40 * random.normal()).toFixed(2)) + 0);
  const values = { A: gauge(120), B: gauge(-35), C: gauge(0) };
  const row = (cell: (values: number[]) => number | string) => Object.values(values).map(cell).join();
  return { values, row, body: table('A,B,C', rows, (i) => row((column) => column[i].toFixed(2))) };
}

describe('the foot of a table with no stamps', () => {
  // A block holds 8,000 rows, so the foot falls before, across and after the end of one.
  it.each([40, 7998, 7999, 8000])('is not read as readings, below %i rows', async (rows) => {
    const { values, row, body } = gauges(rows);
    const [totals, means] = [row((column) => sum(column).toFixed(2)), row((column) => mean(column).toFixed(2))];
    for (const foot of [
      [totals],
      [means],
      [row(mean)],
      ['', means, totals],
      ['Results', row((column) => Math.max(...column)), totals],
      [totals.replace(/^[^,]+/, 'Total'), '"Std. dev.",40.1,39.8'],
      [totals.replace(/^[^,]+/, '')],
    ]) {
      const read = await readAll(`${body}${foot.join('\n')}\n`, { rate: 10 });
      expect(read.values, foot.join('|')).toEqual(values);
      expect(read.summary.skipped.at(-1)?.reason).toBe('rows of totals or averages');
    }
  });

  it('is told by a label in a column that is not read, and by summed times', async () => {
    const indexed = `${table('No,A', 3, (i) => `${i},${7 * i}`)}Average,7\nMax,14\n`;
    expect((await readAll(indexed, { rate: 1 })).values).toEqual({ A: [0, 7, 14] });
    const timed = `${table('time,A', 100, (i) => `${i},2`)}4950,200\n`;
    expect((await readAll(timed)).values.A).toEqual(Array(100).fill(2));
  });

  it.each([
    ['a short run', [1, 2, 3]],
    ['a dead gauge', Array(50).fill(0)],
    [
      'whole cycles',
      Array.from({ length: 401 }, (_, i) => Number((12.345 + 90 * Math.sin((i * Math.PI) / 10)).toFixed(3))),
    ],
    [
      'a slow swing about zero',
      Array.from({ length: 9000 }, (_, i) => Math.round(900 * Math.sin((i * Math.PI) / 500)) / 10 + 0),
    ],
    ['a sum with readings after it', [...Array(7999).fill(0.5), 3999.5, 0.5, 0.25, 0.5, 0.75]],
  ])('takes no reading from %s', async (_, readings) => {
    const content = table('A,B', readings.length, (i) => `${readings[i]},${readings[i]}`);
    expect((await readAll(content, { rate: 1 })).values).toEqual({ A: readings, B: readings });
  });
});

describe('marks that may group thousands', () => {
  const column = (delimiter: string, cells: string[]) =>
    table(`time${delimiter}A`, cells.length, (i) => `${i}${delimiter}${cells[i]}`);
  const after = (first: string, last: string) => [...Array(600).fill(first), last];

  it.each([
    [';', ['1.204', '1.310', '2.055'], 'comma', 2055],
    ['\t', after('1.204', '998'), 'comma', 998],
    [';', after('998', '1.004'), 'comma', 1004],
    ['\t', after('998', '1,004'), 'point', 1004],
    [',', after('998', '"1,004"'), 'point', 1004],
  ] as const)('are asked about, and then read (%#)', async (delimiter, cells, decimal, last) => {
    await expect(readAll(column(delimiter, [...cells]))).rejects.toThrow('could mark decimals or thousands');
    expect((await readAll(column(delimiter, [...cells]), { decimal })).values.A.at(-1)).toBe(last);
  });

  it.each([
    [',', ['1.204', '1.310'], 1.31],
    [';', ['85.204', '84.310'], 84.31],
    ['\t', [...Array(200).fill('1.204'), '0.998'], 0.998],
    [';', after('0', '1.204'), 1.204],
    [';', after('12', '12.5'), 12.5],
    [';', [...after('12', '12,5'), '1.004'], 1004],
  ])('need no flag where the file settles them (%#)', async (delimiter, cells, last) => {
    expect((await readAll(column(delimiter, cells))).values.A.at(-1)).toBe(last);
  });
});
