import fc from 'fast-check';
import { expect, it } from 'vitest';
import { NumberScanner } from '../../../src/adapters/files/table/number-scanner.js';
import { readAll, table } from '../../support/logger-files.js';

const RUNS = Number(process.env.FUZZ_RUNS ?? 1000);

/** Undefined if the scanner leaves the cell to the general parser. */
function scanned(cell: string) {
  const cells = new Float64Array(1);
  const scanner = new NumberScanner(cells, Int32Array.of(0, -1), ','.charCodeAt(0));
  scanner.useMark('point');
  scanner.scan(new DataView(new TextEncoder().encode(`${cell}\n9999`).buffer), -1, 0, 0);
  return scanner.column === 1 ? cells[0] : undefined;
}

const reading = fc.integer().map((n) => (n / 2 ** 31) * Math.PI * 1000);
const spelled = fc.oneof(
  reading.map(String),
  fc.tuple(reading, fc.nat(19)).map(([n, digits]) => n.toFixed(digits)),
  fc.tuple(reading, fc.nat(18), fc.nat(9)).map(([n, digits, shift]) => (n / 10 ** shift).toExponential(digits)),
);

it('scans numbers of any length to the very double that Number gives', () => {
  const cells = fc.sample(spelled, { seed: 1, numRuns: 20 * RUNS });
  const taken = cells.filter((cell) => scanned(cell) !== undefined);
  expect(taken.filter((cell) => scanned(cell) !== Number(cell))).toEqual([]);
  expect(taken.length).toBeGreaterThan(0.9 * cells.length);
});

it('leaves a number that lies midway between two doubles to Number', () => {
  expect(['9007199254740993', '4503599627370496.5'].map(scanned)).toEqual([undefined, undefined]);
  expect(['9007199254740993.001', '9007199254740992.999'].map(scanned)).toEqual([2 ** 53 + 2, 2 ** 53]);
});

it('takes nothing for a number that is none', () => {
  const cell = fc.string({ unit: fc.constantFrom(...'00159..--++eE" /:é'), maxLength: 9 });
  const misread = fc.sample(cell, { seed: 2, numRuns: 20 * RUNS }).filter((text) => {
    const value = scanned(text);
    return value !== undefined && value !== Number(text.trim().replace(/^"(.+)"$/, '$1'));
  });
  expect(misread).toEqual([]);
});

it('reads any row as the CSV parser does, however the file is cut into pieces', async () => {
  const other = fc.constantFrom('', ' ', 'NAN', '"NAN"', 'NANO', '-', '1.2.3', '1e', '+7', ' 7 ', '"7,5"', '.5', 'µ');
  const cell = fc.oneof(
    spelled,
    other,
    spelled.map((text) => `"${text}"`),
  );
  const rows = fc.array(fc.tuple(cell, cell, cell), { minLength: 1, maxLength: 8 });
  const clean = 30;
  await fc.assert(
    fc.asyncProperty(rows, fc.constantFrom('\n', '\r\n', '\r'), fc.nat(300), async (cells, lineEnd, pieceBytes) => {
      // A doubled quote in the remark sends a row to the CSV parser.
      const read = async (remark: string) => {
        const row = (i: number) => `2024-01-01 00:00:${10 + i}.25,${cells[i - clean] ?? '1.5,2.5,3.5'},${remark}`;
        const content = table('time,A,B,C,remark', clean + cells.length, row).replaceAll('\n', lineEnd);
        const { values, timesMs } = await readAll(content, { decimal: 'point' }, 20 + pieceBytes);
        return { timesMs, values: Object.values(values).flatMap((column) => column.map((value) => value + 0)) };
      };
      expect(await read('ok')).toEqual(await read('"o""k"'));
    }),
    { seed: 3, numRuns: RUNS / 10 },
  );
});
