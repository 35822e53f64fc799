import type { Measures } from '../../model/measures.js';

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

export function summarise(measures: Measures, lastMicrostrain: number, summary: Summary): void {
  const { samples, stepSquares } = measures;
  const steps = Math.max(1, samples - 1);
  summary.valid = samples;
  summary.repeats = measures.repeats;
  summary.longestRun = measures.longestRun;
  summary.largestStep = Math.max(measures.largestStep, Math.abs(measures.first - lastMicrostrain) || 0);
  summary.variance = measures.squares / steps;
  summary.stepVariance = stepSquares / (2 * steps);
  summary.bendVariance = Math.max(0, stepSquares / steps - measures.stepProducts / Math.max(1, steps - 1)) / 3;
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
