import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { readAll, table } from '../../support/logger-files.js';

const CLEAN = 'time,SG01,SG02\n0.0,1234.5,-3.25\n0.5,1.5,-4.75\n1.0,-2.5,5.25\n';
const VALUES = { SG01: [1234.5, 1.5, -2.5], SG02: [-3.25, -4.75, 5.25] };
const german = CLEAN.replaceAll(',', ';').replaceAll('.', ',');

describe('delimited text as people save it', () => {
  it.each<[string, string | Buffer]>([
    ['semicolons and decimal commas', german],
    ['tabs and decimal commas', german.replaceAll(';', '\t')],
    ['quoted decimal commas', german.replace(/[^;\n]+/g, '"$&"').replaceAll(';', ',')],
    ['thousands separators', german.replace('1234,5', '1.234,5')],
    ['aligned columns', CLEAN.replaceAll(',', '   ').replace(/^/gm, ' ')],
    ['a space after each comma', CLEAN.replaceAll(',', ', ')],
    ['bars', CLEAN.replaceAll(',', '|')],
    ['a BOM and CRLF', `\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`],
    ['CR alone', CLEAN.replaceAll('\n', '\r')],
    ['UTF-16', Buffer.from(`\uFEFF${CLEAN}`, 'utf16le')],
    ['gzip', gzipSync(CLEAN)],
    ['no last line end', CLEAN.trimEnd()],
    ['titles and metadata', `Bridge 7 report,,\nDate,2024-03-05\nRate,2\n2024-03-05,,\n,,\n${CLEAN}`],
    ['a title that mentions the time', `Test,Time,Operator\nBridge 7,morning,Kim\n\n${CLEAN}`],
    ['rows of constants above the names', `Gauge factor,2.1,2.1\nOffset,0,0\n${CLEAN}`],
    ['line breaks in the headings', CLEAN.replace(/SG0\d/g, '"$&\n(ue)"')],
    ['units among aligned names', CLEAN.replace(/SG0\d/g, '$& (ue)').replaceAll(',', '   ')],
    ['names lined up with extra tabs', CLEAN.replaceAll(',SG', ',,SG').replaceAll(',', '\t')],
    ['every column of a spreadsheet', CLEAN.replaceAll('\n', `${','.repeat(16_381)}\n`)],
    ['a remark typed after one row', CLEAN.replace('-4.75', '-4.75,truck on')],
    ['a long footer', CLEAN + 'Checked on 5 March by team 3\n'.repeat(15)],
    ['a time column of another name', CLEAN.replace('time', 'Test Time')],
    ['a commented header', `# ${CLEAN}`],
    ['empty rows, a repeated header and totals', `${CLEAN.replace('0.5,', '\n,,\ntime,SG01,SG02\n0.5,')}Total,1,2\n`],
    ['a row of units', CLEAN.replace('\n', '\n[s],[µm/m],[µm/m]\n')],
    ['a trailing separator', CLEAN.replaceAll('\n', ',\n')],
    ['an index column', ',time,SG01,SG02\n0,0.0,1234.5,-3.25\n1,0.5,1.5,-4.75\n2,1.0,-2.5,5.25\n'],
    ['remarks', 'time,SG01,Who,SG02\n0.0,1234.5,"a, ""b""",-3.25\n0.5,1.5,,-4.75\n1.0,-2.5,c,5.25\n'],
    ['exponents and typographic minus signs', CLEAN.replace('1234.5', '1.2345E+03').replace('-3.25', '−3.25')],
  ])('reads %s', async (_, content) => {
    for (const pieceBytes of [1, 7, 4096]) {
      const { values, timesMs } = await readAll(content, {}, pieceBytes);
      expect({ values, timesMs }).toEqual({ values: VALUES, timesMs: [0, 500, 1000] });
    }
  });

  it.each(['NAN', '"NAN"', 'INF', '-INF', '', '-7999', '-1000000', '#N/A', 'n/a'])(
    'takes %j as missing',
    async (mark) => {
      const { values, summary } = await readAll(CLEAN.replace('1234.5', mark));
      expect(values).toEqual({ ...VALUES, SG01: [Number.NaN, 1.5, -2.5] });
      expect(summary).toMatchObject({ missingReadings: 1, skipped: [] });
    },
  );

  it('reports a cell that it cannot read, with its line', async () => {
    const { values, summary } = await readAll(CLEAN.replace('1.5', '1.5.2'));
    expect(values.SG01).toEqual([1234.5, Number.NaN, -2.5]);
    expect(summary.skipped).toMatchObject([{ count: 1, example: 'line 3: "1.5.2"' }]);
  });

  it.each(['1', '1.5,', '1.5,7', '1.5,7.5,', '1.5,7.5,-', '1.5,7.5,12', '1.5,7.5,12.3'])(
    'leaves out a last line cut short at %j',
    async (cut) => {
      const { values, summary } = await readAll(CLEAN + cut);
      expect(values).toEqual(VALUES);
      expect(summary.skipped).toMatchObject([{ reason: 'a last line cut short', count: 1 }]);
    },
  );

  it('is not misled by the space in a stamp, by a gauge that starts dead, or by one column of decimal commas', async () => {
    const dated = (cell: string) => table('time,A', 3, (i) => `2024-01-01 00:00:0${i},${cell}`);
    expect((await readAll(`${dated('1')}2024-01-01 00:0`)).values).toEqual({ A: [1, 1, 1] });
    expect((await readAll(dated('NAN'))).summary.missingReadings).toBe(3);
    expect((await readAll('A\n1,5\n2,5\n', { rate: 1, decimal: 'comma' })).values).toEqual({ A: [1.5, 2.5] });
  });

  it('reads every whole row of a file that is cut anywhere after its fourth', async () => {
    const lines = table('time,A,B', 6, (i) => `2024-01-01 00:00:0${i}.5,-${i + 1}1.25,${i + 1}2.75`).split(/(?<=\n)/);
    const content = lines.join('');
    for (let length = lines.slice(0, 5).join('').length; length <= content.length; length++) {
      const rows = content.slice(0, length + 1).split('\n').length - 2;
      expect((await readAll(content.slice(0, length))).values.B).toEqual(
        Array.from({ length: rows }, (_, i) => 12.75 + 10 * i),
      );
    }
  });

  it('reads one bare column with --rate, and asks for it otherwise', async () => {
    expect(await readAll('  +0\n +56\n -30', { rate: 4 })).toMatchObject({
      values: { column1: [0, 56, -30] },
      timesMs: [0, 250, 500],
    });
    await expect(readAll('1\n2\n')).rejects.toThrow('--rate');
  });

  it.each<[string, string | Buffer, string]>([
    ['commas that could be either', 'time\tSG01\n0\t1,234\n1\t2,345\n', '--decimal'],
    ['decimal commas between commas', 'time,SG01\n0,5,1,5\n1,0,2,5\n', 'decimal commas'],
    ['a later header with other columns', `${CLEAN}time,SG02,SG01\n1.5,1,2\n`, 'change at line 5'],
    ['a later header with other units', `${CLEAN}time,SG01 (mm/m),SG02\n1.5,1,2\n`, 'change at line 5'],
    ['a row for each gauge', 'time,sensor,value\n0,SG01,1\n0,SG02,9\n1,SG01,2\n', 'a column of its own'],
    [
      'one gauge after another',
      `time,sensor,value\n${['SG01', 'SG02'].flatMap((name) => Array.from({ length: 500 }, (_, time) => `${time},${name},1\n`)).join('')}`,
      'time starts over',
    ],
    ['points for thousands', 'time;SG01\n0;998\n1;1.004\n2;1.020\n3;999\n', '--decimal comma'],
    ['spaces in names between spaces', 'time SG 01\n0 1\n1 2\n', '3 names for 2 columns'],
    ['whole lines in quotes', CLEAN.replace(/.+/g, '"$&"'), 'do not split'],
    ['a pass with other names', 'Distance (m),Sag (mm)\n0,1\n1,2\n', 'position_m and deflection_mm'],
    ['rows newest first', 'time,SG01\n3,1\n2,1\n1,1\n', 'oldest first'],
    ['dates as day numbers', 'date,time,SG01\n45322,10:00:00,1\n45322,10:00:01,1\n', 'bare numbers'],
    ['a pass with units in its cells', 'position_m,deflection_mm\n0 m,1\n1 m,2\n', '0 m'],
    ['a header alone', 'time,SG01\n', 'no rows'],
    ['a spreadsheet', Buffer.from('PK\x03\x04\x14\x00\x06\x00\x08\x00\n'), 'not a text file'],
    ['an endless line', '1'.repeat(2 ** 21), 'longer than'],
    ['gzip that is cut short', gzipSync(CLEAN).subarray(0, 40), 'gzip'],
    ['a gzip bomb', gzipSync(CLEAN + '\n'.repeat(2 ** 23)), 'times its size'],
    [
      'thousands of gauges of one name',
      table(`time${',a'.repeat(4000)}`, 2, (i) => `${i}${',1'.repeat(4000)}`),
      'limit of 256',
    ],
    ['an endless name', `time,(${'1/'.repeat(100_000)}\n0,1\n1,2\n`, '128 characters'],
    ['endless numbers', table('time;a', 3, (i) => `${i};1${'.111'.repeat(60_000)},5`), 'no strain column'],
  ])('refuses %s, and names the cause', async (_, content, cause) => {
    await expect(readAll(content)).rejects.toThrow(new RegExp(`^sample.csv: .*${cause}`));
  });
});
