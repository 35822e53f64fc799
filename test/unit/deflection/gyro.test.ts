import { expect, it } from 'vitest';
import { passFromGyro } from '../../../streams/deflection/gyro.js';
import { tabulate } from '../../../streams/deflection/series.js';

const RATE_HZ = 150;
const SAMPLES = 3001;
const SPAN_M = 10;
const CAMBER_M = 0.02;
/** A trolley that speeds up along a half-sine camber. */
const odometerM = tabulate(SAMPLES, (i) => SPAN_M * (i / (SAMPLES - 1)) ** 2);
const gyroRateDegS = odometerM.map((positionM, i) => {
  const speedMS = (2 * SPAN_M * i * RATE_HZ) / (SAMPLES - 1) ** 2;
  const curvature = -CAMBER_M * (Math.PI / SPAN_M) ** 2 * Math.sin((Math.PI * positionM) / SPAN_M);
  return (curvature * speedMS * 180) / Math.PI;
});

it.each([{ sampleRateHz: RATE_HZ }, { elapsedS: tabulate(SAMPLES, (i) => 7 + i / RATE_HZ) }])(
  'recovers a known profile from gyro rate and distance (%#)',
  (timing) => {
    const { deflectionMm } = passFromGyro({ gyroRateDegS, odometerM, ...timing });
    const errorsMm = deflectionMm.map((mm, i) => Math.abs(mm - 20 * Math.sin((Math.PI * odometerM[i]) / SPAN_M)));
    expect(Math.max(...errorsMm)).toBeLessThan(0.005);
  },
);

it.each([
  ['sampleRateHz', { sampleRateHz: undefined }],
  ['odometerM', { odometerM: odometerM.subarray(1) }],
  ['odometerM', { odometerM: new Float64Array(SAMPLES) }],
  ['gyroRateDegS', { gyroRateDegS: gyroRateDegS.with(9, Number.NaN) }],
  ['elapsedS', { elapsedS: new Float64Array(SAMPLES) }],
])('names a faulty %s', (field, fault) => {
  const record = { gyroRateDegS, odometerM, sampleRateHz: RATE_HZ, ...fault };
  expect(() => passFromGyro(record)).toThrow(expect.objectContaining({ name: 'InputError', field }));
});
