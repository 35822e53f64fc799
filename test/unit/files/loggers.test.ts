import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { InputError } from '../../../streams/model/input-error.js';
import { readAll } from '../../support/logger-files.js';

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
    const sample = fc.constantFrom(
      'time,A\n0.0,1234.5\n0.5,-3.25\n',
      'A;B\n1.234,5;7\n1,5;8\nTotal;15\n',
      TOA5,
      CATMAN,
      LVM,
      'position_m,deflection_mm\n0,1\n1,2\n',
    );
    await fc.assert(
      fc.asyncProperty(sample, fc.array(edit, { maxLength: 4 }), async (content, edits) => {
        const damaged = edits.reduce((text, [at, cut, insert]) => {
          const from = at % (text.length + 1);
          return text.slice(0, from) + insert + text.slice(from + cut);
        }, content);
        const result = await readAll(damaged, damaged.startsWith('A') ? { rate: 1 } : {}).catch(
          (error) => void expect(error).toBeInstanceOf(InputError),
        );
        for (const frame of result?.frames ?? []) {
          expect(Number.isFinite(frame.startMs) && frame.sampleRateHz > 0).toBe(true);
          expect(frame.values.some((value) => Math.abs(value) >= 1e6)).toBe(false);
        }
      }),
      { seed: 8, numRuns: Number(process.env.FUZZ_RUNS ?? 1000) },
    );
  });
});
