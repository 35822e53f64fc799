/** One window of one gauge. For white noise the three variances are equal; load raises the first far more. */
export interface Summary {
  valid: number;
  /** Readings equal to the one before. */
  repeats: number;
  /** The most of those in a row. */
  longestRun: number;
  /** The largest difference between neighbouring readings, the last of the window before included. */
  largestStep: number;
  variance: number;
  /** The noise variance that first differences imply. */
  stepVariance: number;
  /** The noise variance that second differences imply. */
  bendVariance: number;
}

/** Fewer readings than this say nothing about a gauge. */
export const FEWEST_READINGS = 3;

/** No working logger has 10 microstrain of noise: more than this is load, however rough it looks. */
export const BEYOND_NOISE_VARIANCE = 100;

/** Sampled more slowly than this, a passing load looks like scatter. */
export const LEAST_SMOOTH_RATE_HZ = 10;

export function emptySummary(): Summary {
  return { valid: 0, repeats: 0, longestRun: 0, largestStep: 0, variance: 0, stepVariance: 0, bendVariance: 0 };
}

/** The one pass over the readings that a healthy gauge costs. Missing readings are stepped over. */
export function summarise(values: Float64Array, lastMicrostrain: number, summary: Summary): void {
  let index = 0;
  while (index < values.length && Number.isNaN(values[index])) index++;
  const origin = index < values.length ? values[index] : 0;
  let valid = values.length - index;
  let largestSquare = (origin - lastMicrostrain) ** 2 || 0;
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
    // Four at a time, up to a missing reading, a new largest step or two repeats in a row. A single repeat comes at
    // random, so it is counted without a branch.
    for (; index + 3 < values.length; index += 4) {
      const a = values[index] - origin;
      const b = values[index + 1] - origin;
      const c = values[index + 2] - origin;
      const d = values[index + 3] - origin;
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
      const deviation = values[index] - origin;
      const step = deviation - previous;
      if (Number.isNaN(step)) {
        valid--;
        continue;
      }
      if (step === 0) {
        repeats++;
        run = previousStep === 0 ? run + 1 : 1;
        if (run > longestRun) longestRun = run;
      }
      if (step * step > largestSquare) largestSquare = step * step;
      sum += deviation;
      squares += deviation * deviation;
      stepSquares += step * step;
      stepProducts += step * previousStep;
      previous = deviation;
      previousStep = step;
    }
  }
  const steps = Math.max(1, valid - 1);
  summary.valid = valid;
  summary.repeats = repeats;
  summary.longestRun = Math.max(longestRun, Math.min(1, repeats));
  summary.largestStep = Math.sqrt(largestSquare);
  summary.variance = Math.max(0, squares - (sum * sum) / (steps + 1)) / steps;
  summary.stepVariance = stepSquares / (2 * steps);
  summary.bendVariance = Math.max(0, stepSquares / steps - stepProducts / Math.max(1, steps - 1)) / 3;
}

export function isFlat({ valid, repeats }: Summary): boolean {
  return repeats === valid - 1;
}

/** Readings repeat so often that the logger's steps must be coarser than the gauge's noise. */
export const COARSE_REPEAT_SHARE = 0.7;

export function isCoarse({ valid, repeats }: Summary): boolean {
  return repeats > COARSE_REPEAT_SHARE * (valid - 1);
}

/** Every step is the same size, as when a level that lies between two of the logger's steps flickers across. */
export function isFlicker({ valid, repeats, largestStep, stepVariance }: Summary): boolean {
  return largestStep ** 2 * (valid - 1 - repeats) < 2.01 * stepVariance * (valid - 1);
}

/** Readings change direction about as often as noise makes them, even through a logger's anti-alias filter. */
export function isRough({ stepVariance, bendVariance }: Summary): boolean {
  return bendVariance > 0.35 * stepVariance;
}

/** Readings follow a curve, and do not merely scatter. Few readings can look curved by chance. */
export function isSmooth({ valid, variance, stepVariance }: Summary): boolean {
  return variance > (1.5 + 4 / Math.sqrt(valid)) * stepVariance;
}
