import type { Extent } from './series.js';
import type { MeasuredSeries, Series } from './strain.js';

/** All that totals, history and gauge health need of a series. Missing readings are stepped over. */
export interface Measures extends Extent {
  first: number;
  /** Readings equal to the one before, and the most of those in a row. */
  repeats: number;
  longestRun: number;
  /** The largest difference between neighbouring readings. */
  largestStep: number;
  /** Sums of squares about the mean, of squared steps, and of each step times the one before. */
  squares: number;
  stepSquares: number;
  stepProducts: number;
}

const HEAD_START_STRIDE = 32;

export function measured({ channel, startMs, sampleRateHz, values }: Series): MeasuredSeries {
  return { channel, startMs, sampleRateHz, values, measures: measure(values) };
}

/** One pass, since reading a value costs more than the arithmetic on it. */
export function measure(values: Float64Array): Measures {
  let index = 0;
  while (index < values.length && Number.isNaN(values[index])) index++;
  let samples = values.length - index;
  // Sums are taken about the first reading, so that a large offset costs no precision.
  const first = samples > 0 ? values[index] : 0;
  let lowest = samples > 0 ? first : Number.POSITIVE_INFINITY;
  let highest = samples > 0 ? first : Number.NEGATIVE_INFINITY;
  // A head start on the extremes, or half the readings of a slow swing would set a record.
  for (let i = values.length - 1; i > index; i -= HEAD_START_STRIDE) {
    if (values[i] < lowest) lowest = values[i];
    if (values[i] > highest) highest = values[i];
  }
  let largestSquare = 0;
  let previous = 0;
  let previousStep = 0;
  let repeats = 0;
  let run = 0;
  let longestRun = 0;
  let sum = 0;
  let squares = 0;
  let stepSquares = 0;
  let stepProducts = 0;
  for (index++; index < values.length; ) {
    // Four at a time, up to a missing reading, a new extreme or largest step, or two repeats in a row. A single repeat
    // comes at random, so it is counted without a branch.
    for (; index + 3 < values.length; index += 4) {
      const rawA = values[index];
      const rawB = values[index + 1];
      const rawC = values[index + 2];
      const rawD = values[index + 3];
      if (!(rawA >= lowest && rawB >= lowest && rawC >= lowest && rawD >= lowest)) break;
      if (!(rawA <= highest && rawB <= highest && rawC <= highest && rawD <= highest)) break;
      const a = rawA - first;
      const b = rawB - first;
      const c = rawC - first;
      const d = rawD - first;
      const toA = a - previous;
      const toB = b - a;
      const toC = c - b;
      const toD = d - c;
      const aa = toA * toA;
      const bb = toB * toB;
      const cc = toC * toC;
      const dd = toD * toD;
      if (!(aa <= largestSquare && bb <= largestSquare && cc <= largestSquare && dd <= largestSquare)) break;
      if ((previousStep * previousStep + aa) * (aa + bb) * ((bb + cc) * (cc + dd)) === 0) break;
      repeats += 4 - (+(aa > 0) + +(bb > 0) + +(cc > 0) + +(dd > 0));
      run = 1;
      sum += a + b + (c + d);
      squares += a * a + b * b + (c * c + d * d);
      stepSquares += aa + bb + (cc + dd);
      stepProducts += toA * (previousStep + toB) + toC * (toB + toD);
      previous = d;
      previousStep = toD;
    }
    for (const end = Math.min(values.length, index + 4); index < end; index++) {
      const value = values[index];
      const deviation = value - first;
      const step = deviation - previous;
      if (Number.isNaN(step)) {
        samples--;
        continue;
      }
      if (step === 0) {
        repeats++;
        run = previousStep === 0 ? run + 1 : 1;
        if (run > longestRun) longestRun = run;
      }
      if (value < lowest) lowest = value;
      if (value > highest) highest = value;
      if (step * step > largestSquare) largestSquare = step * step;
      sum += deviation;
      squares += deviation * deviation;
      stepSquares += step * step;
      stepProducts += step * previousStep;
      previous = deviation;
      previousStep = step;
    }
  }
  return {
    samples,
    min: lowest,
    max: highest,
    sum: sum + samples * first,
    first,
    repeats,
    longestRun: Math.max(longestRun, Math.min(1, repeats)),
    largestStep: Math.sqrt(largestSquare),
    squares: Math.max(0, squares - (sum * sum) / Math.max(2, samples)),
    stepSquares,
    stepProducts,
  };
}
