import { describe, expect, it } from 'vitest';
import { readAll, table } from '../../support/logger-files.js';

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
