import { describe, expect, it } from 'vitest';
import { readAll, table } from '../../support/logger-files.js';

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
