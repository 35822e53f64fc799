import { InputError } from '../model/input-error.js';
import type { Pass } from '../model/pass.js';
import { tabulate } from './series.js';

/** What a FOG trolley records, sample by sample. */
export interface GyroRecord {
  /** The rate of pitch. Nose up is positive. */
  gyroRateDegS: Float64Array;
  odometerM: Float64Array;
  /** Either the rate of evenly timed samples, or each sample's time. */
  sampleRateHz?: number;
  elapsedS?: Float64Array;
}

/**
 * Integrates the rate over time into pitch, and the pitch over distance into height. The starting pitch is unknown,
 * so the profile is levelled. A constant gyro bias leaves a parabola, which the detector takes for drift.
 */
export function passFromGyro(record: GyroRecord): Pick<Pass, 'spacingM' | 'positionM' | 'deflectionMm'> {
  const { gyroRateDegS, odometerM } = record;
  const elapsedS = timesOf(record);
  const samples = gyroRateDegS.length;
  if (samples < 2) throw new InputError(`gyroRateDegS: ${samples} samples; a pass needs at least 2`, 'gyroRateDegS');
  for (const [field, values] of Object.entries({ gyroRateDegS, odometerM, elapsedS }))
    checkSamples(field, values, samples);
  const heightsMm = new Float64Array(samples);
  let pitch = 0;
  for (let i = 1; i < samples; i++) {
    const stepS = elapsedS[i] - elapsedS[i - 1];
    if (stepS <= 0) throw new InputError(`elapsedS.${i}: ${elapsedS[i]} is not after the sample before it`, 'elapsedS');
    const turn = ((gyroRateDegS[i - 1] + gyroRateDegS[i]) / 2) * stepS * (Math.PI / 180);
    heightsMm[i] = heightsMm[i - 1] + 1000 * Math.sin(pitch + turn / 2) * (odometerM[i] - odometerM[i - 1]);
    pitch += turn;
  }
  const lengthM = odometerM[samples - 1] - odometerM[0];
  if (lengthM <= 0)
    throw new InputError(`odometerM: it gains ${lengthM} m; it must count up along the run`, 'odometerM');
  const deflectionMm = heightsMm.map(
    (height, i) => height - (heightsMm[samples - 1] * (odometerM[i] - odometerM[0])) / lengthM,
  );
  return { spacingM: lengthM / (samples - 1), positionM: odometerM, deflectionMm };
}

function timesOf({ elapsedS, sampleRateHz, gyroRateDegS }: GyroRecord): Float64Array {
  if (elapsedS) return elapsedS;
  if (sampleRateHz !== undefined && sampleRateHz > 0) return tabulate(gyroRateDegS.length, (i) => i / sampleRateHz);
  throw new InputError(
    'sampleRateHz: gyro rates need a positive sample rate, or the time of each sample',
    'sampleRateHz',
  );
}

/** A missing rate would turn all of the profile after it, so none is guessed. */
function checkSamples(field: string, values: Float64Array, samples: number): void {
  if (values.length !== samples) {
    throw new InputError(`${field}: ${values.length} samples, but gyroRateDegS has ${samples}`, field);
  }
  const missing = values.findIndex((value) => !Number.isFinite(value));
  if (missing >= 0) throw new InputError(`${field}.${missing}: a sample is missing; run the pass again`, field);
}
