import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { InputError } from '../../../streams/model/input-error.js';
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

describe('units and roles', () => {
  it.each([
    ['SG01 (m/m)', '1.5e-4'],
    ['SG01 [mm/m]', '0.15'],
    ['SG01 (µm/m)', '150'],
    ['SG01 (μm/m)', '150'],
    ['SG01 (ΜM/M)', '150'],
    ['SG01 um/m', '150'],
    ['SG01 (mm m⁻¹)', '0.15'],
    ['SG01 (10⁻³)', '0.15'],
    ['SG01 (ue)', '150'],
    ['SG01 [µε]', '150'],
    ['SG01(microstrain)', '150'],
  ])('reads %s in microstrain', async (heading, cell) => {
    const { values } = await readAll(`time (s),${heading},Sag (mm),Hook [kN],Air (°C)\n0,${cell},1,2,3\n`);
    expect(values).toEqual({ SG01: [expect.closeTo(150, 9)] });
  });

  it.each([
    'time,SG01_mm_m',
    'time,SG01 (mm/m) top',
    'time,SG01/‰',
    's,mm/m\ntime,SG01',
    'time,SG01\nGauge factor,2.1\nUnit,mm/m',
  ])('finds the unit in %j', async (header) => {
    expect(Object.values((await readAll(`${header}\n0,0.5\n1,2\n`)).values)).toEqual([[500, 2000]]);
  });

  it('reads the units of a Windows file, and its names with --encoding', async () => {
    const content = Buffer.from('Zeit;Träger (µm/m);Luft (°C)\n0;1,5;20\n', 'latin1');
    expect((await readAll(content)).summary).toMatchObject({
      columns: [{ role: 'strain' }],
      assumptions: expect.arrayContaining([expect.stringContaining('--encoding')]),
    });
    expect((await readAll(content, { encoding: 'windows-1252' })).values).toEqual({ Träger: [1.5] });
  });

  it('applies --unit only where no unit is stated, and says when it assumes microstrain', async () => {
    const content = 'time,A,B (um/m)\n0,0.5,2\n';
    expect((await readAll(content, { unit: 'mm/m' })).values).toEqual({ A: [500], B: [2] });
    expect((await readAll(content)).summary.assumptions.join()).toContain('microstrain');
  });

  it('tells gauges by name, unless --channels picks them', async () => {
    const content = 'time,SG_A,SG_N,Strain(3),PTemp_C,BattV,load_kN,LoadArm,Hour\n0,1,2,3,4,5,6,7,8\n';
    expect(Object.keys((await readAll(content)).values)).toEqual(['SG_A', 'SG_N', 'Strain(3)']);
    const picked = await readAll(content, { channels: 'Strain(3), Load*,*_N' });
    expect(Object.keys(picked.values)).toEqual(['SG_N', 'Strain(3)', 'LoadArm']);
    expect(Object.keys((await readAll(content, { channels: 'Strain(*)' })).values)).toEqual(['Strain(3)']);
  });

  it('carries the load and temperatures that the settings name, in kg and °C', async () => {
    const options = { channels: 'SG*', loadChannel: 'Hook', temperatureChannels: ['Air'] };
    const { values } = await readAll('time,SG01,Hook (kN),Air (°F)\n0,1,9.80665,212\n', options);
    expect(values).toEqual({ SG01: [1], Hook: [expect.closeTo(1000)], Air: [expect.closeTo(100)] });
  });

  it('keeps gauges whose names look like units, times or other quantities', async () => {
    const names = ['Web (E)', 'Web (S)', 'T_top', 'Windward', 'Batten1'];
    const { values, timesMs } = await readAll(table(`timeMs,${names}`, 3, (i) => `${i * 20},1,2,${i % 2},4,5`));
    expect([Object.keys(values), values['Web (E)'][0], timesMs]).toEqual([names, 1, [0, 20, 40]]);
  });

  it('asks for the unit when readings cannot be in the one stated', async () => {
    const content = 'time,SG01 (strain)\n0,120\n1,0.1\n2,80\n';
    await expect(readAll(content)).rejects.toThrow('--unit');
    expect((await readAll(content, { unit: 'ue' })).values).toEqual({ SG01: [120, 0.1, 80] });
  });

  it('says why a file has no strain', async () => {
    await expect(readAll('time,Sag (mm)\n0,1\n')).rejects.toThrow(/no strain column: "Sag" is in "mm"/);
  });
});

const TOA5 = [
  '"TOA5","Pier2","CR1000X","1234","CR1000X.Std.05","CPU:pier.CR1X","5678","Fast"',
  '"TIMESTAMP","RECORD","BattV","Strain(1)","Strain(3)"',
  '"TS","RN","Volts","",""',
  '"","","Smp","Smp","Smp"',
  '"2024-03-05 23:59:59.5",4294967295,12.6,1.5,"NAN"',
  '"2024-03-05 24:00:00",0,12.6,-7999,4',
  '"2024-03-06 00:00:00.5",1,12.6,3.5,5',
  '',
].join('\r\n');

const CATMAN = [
  'HBM_CATMAN_DATAFILE_40\n\n06.05.2025\n12:05\nCHANNELS: 5\nSEPARATOR: 9\nMAXLINES: 3\n',
  'Zeit  1 - Standard\tDMS_ü CH=4\tKraft CH=5\tZeit  2 - Langsam\tDMS_2 CH=6',
  's\tµm/m\tkN\ts\tµm/m',
  '\t\t\t\t',
  Array(5).fill('T0 =06.05.2025 11:30:30').join('\t'),
  '0  Null\t2933,029 µm/m Null\t0  Null\t0  Null\t0  Null\n',
  '0\t0,5\t1\t0\t7,5\t\n0,2000\t-1000000\t1\t1,000\t8,5\t\n0,4000\t1,5\t1\t\t\t\n',
].join('\n');

const lvmSegment =
  'Channels\t1\t\nSamples\t2\t\nDate\t2024/03/05\t\nTime\t10:00:00,5\t\nY_Unit_Label\tStrain\t\nDelta_X\t0,25\t\n***End_of_Header***\t\t\nX_Value\tWeb\tComment\n';
const LVM = `LabVIEW Measurement\t\nSeparator\tTab\nX_Columns\tNo\n***End_of_Header***\t\n\t\n${lvmSegment}\t1,0E-6\n\t2,0E-6\n\t\n${lvmSegment}\t3,0E-6\n`;

describe('logger formats', () => {
  it('reads Campbell TOA5', async () => {
    const { values, timesMs, summary } = await readAll(TOA5);
    expect(values).toEqual({ 'Strain(1)': [1.5, Number.NaN, 3.5], 'Strain(3)': [Number.NaN, 4, 5] });
    expect(timesMs).toEqual([-500, 0, 500].map((ms) => Date.UTC(2024, 2, 6) + ms));
    expect(summary.format).toBe('Campbell TOA5');
  });

  it('never takes RECORD for a gauge', async () => {
    const { values } = await readAll(TOA5.replace('"TS","RN","Volts"', '"","",""'), { channels: '*' });
    expect(Object.keys(values)).toEqual(['Strain(1)', 'Strain(3)']);
  });

  it('reads catman, with each gauge on its own time column', async () => {
    const read = (clockIndex: number) =>
      readAll(Buffer.from(CATMAN, 'latin1'), { clockIndex, timezone: 'Europe/Berlin' });
    const startMs = Date.UTC(2025, 4, 6, 9, 30, 30);
    expect(await read(0)).toMatchObject({ values: { DMS_ü: [0.5, Number.NaN, 1.5] }, summary: { clocks: 2 } });
    expect(await read(1)).toMatchObject({ values: { DMS_2: [7.5, 8.5] }, timesMs: [startMs, startMs + 1000] });
  });

  it('reads LabVIEW segments, and takes no header for data', async () => {
    const { values, timesMs } = await readAll(LVM);
    expect(values).toEqual({ Web: [1, 2, 3].map((value) => expect.closeTo(value, 9)) });
    expect(timesMs).toEqual([500, 750, 1000].map((ms) => Date.UTC(2024, 2, 5, 10) + ms));
  });

  it('answers any damaged file with readings or an InputError', async () => {
    const scrap = fc.oneof(
      fc.string(),
      fc.constantFrom('\n', '\t', '"', ',', ';', '\r', '\0', '1e999', '-', '(', '24:00'),
    );
    const edit = fc.tuple(fc.nat(), fc.nat(40), scrap);
    const sample = fc.constantFrom(CLEAN, german, TOA5, CATMAN, LVM, 'position_m,deflection_mm\n0,1\n1,2\n');
    await fc.assert(
      fc.asyncProperty(sample, fc.array(edit, { maxLength: 4 }), async (content, edits) => {
        const damaged = edits.reduce((text, [at, cut, insert]) => {
          const from = at % (text.length + 1);
          return text.slice(0, from) + insert + text.slice(from + cut);
        }, content);
        const result = await readAll(damaged).catch((error) => void expect(error).toBeInstanceOf(InputError));
        for (const frame of result?.frames ?? []) {
          expect(Number.isFinite(frame.startMs) && frame.sampleRateHz > 0).toBe(true);
          expect(frame.values.some((value) => Math.abs(value) >= 1e6)).toBe(false);
        }
      }),
      { seed: 8, numRuns: Number(process.env.FUZZ_RUNS ?? 1000) },
    );
  });
});

describe('passes', () => {
  it.each([
    ['position_m,deflection_mm,temperature_c', '0.3048,25.4,20'],
    ['Position (ft);Deflection [in];Temp (°F)', '1;1;68'],
    ['POSITION (M),VERTICAL DEFLECTION (MM),Air (°C)', '0.3048,25.4,20'],
    ['position-ft,defl.in,temperature', '1,1,20'],
    ['position_mm,deflection_m,temperature_c', '304.8,0.0254,20'],
    ['Temperature C,Deflection Mm,Position M', '20,25.4,0.3048'],
  ])('reads %s', async (header, row) => {
    const { pass } = await readAll(table(header, 2, () => row));
    expect(pass).toMatchObject({ source: 'sample.csv', temperatureC: expect.closeTo(20) });
    expect([pass?.positionM?.[0], pass?.deflectionMm[0]]).toEqual([expect.closeTo(0.3048, 9), expect.closeTo(25.4, 9)]);
  });

  it('integrates gyro rates into a profile', async () => {
    // Pitching at 1 mrad for each metre bends a 2 m run by 0.5 mm.
    const { pass } = await readAll(table('time_s,gyro_rate_mrad_s,odometer_mm', 201, (i) => `${i / 100},1,${i * 10}`));
    expect([pass?.positionM?.[100], pass?.deflectionMm[100]]).toEqual([1, expect.closeTo(-0.5, 4)]);
  });

  it('leaves out points with no reading, and refuses a unit that it does not know', async () => {
    const { pass } = await readAll('position_m,deflection_mm\n0,1\n1,NAN\n2,-7999\n3,4\n');
    expect([...(pass?.positionM ?? [])]).toEqual([0, 3]);
    await expect(readAll('position_cubit,deflection_mm\n0,1\n1,2\n')).rejects.toThrow('"cubit"');
  });
});
