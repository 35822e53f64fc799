import { END_CELLS } from './profile.js';
import { blockMeans, clamp, detrend, dot, halfSine, mean, range } from './series.js';

/** The least limit, as the span over these. Without temperatures it must lie above what the seasons cause. */
const SPAN_OVER_LIMIT = { uncorrected: 1500, corrected: 4000 };
/** A slope against temperature is trusted from this many passes over this range. */
const FEWEST_FOR_SLOPE = 4;
const NARROWEST_RANGE_K = 5;
export const FEWEST_FOR_SCATTER = 3;
const PLACE_BLOCKS = 200;
/** A broad shape moves about as far over an end as over the stretch beside it. */
const END_RANGES = 2;

/** The broad deflection of a pass against the baseline's shape. Downwards is negative. */
export interface SagReading {
  sagMm: number;
  temperatureC?: number;
}

export interface SagJudgement {
  /** Against what the baseline leads one to expect. */
  sizeMm: number;
  /** Undefined while the baseline has too few passes to show how much drift bends one. */
  limitMm?: number;
  corrected: boolean;
}

/** The height of the half sine that best fits a residual, whatever its tilt. */
export function sagOf(residualMm: Float64Array): number {
  const shape = detrend(halfSine(residualMm.length), 1);
  return dot(shape, withTameEnds(residualMm)) / dot(shape, shape);
}

/** A jolt at an end spoils no pass, so it must not count as sag either, and the ends weigh most in the fit. */
function withTameEnds(residualMm: Float64Array): Float64Array {
  const last = residualMm.length - 1 - END_CELLS;
  const tilt = (residualMm[last] - residualMm[END_CELLS]) / (last - END_CELLS);
  const tame = residualMm.map((value, i) => value - tilt * i);
  for (let end = 0; end < 2; end++) {
    const beside = tame.reverse().subarray(END_CELLS, 2 * END_CELLS);
    const reachMm = END_RANGES * range(beside);
    for (let i = 0; i < END_CELLS; i++) tame[i] = clamp(tame[i], beside[0] - reachMm, beside[0] + reachMm);
  }
  return tame;
}

/** The share of the span at which a residual's broad shape lies farthest from its chord, on the side of `sign`. */
export function deepestShare(residualMm: Float64Array, sign: number): number {
  const blocks = blockMeans(residualMm, Math.ceil(residualMm.length / PLACE_BLOCKS));
  const rest = detrend(blocks, 6);
  const smooth = blocks.map((value, i) => value - rest[i]);
  const last = smooth.length - 1;
  const depths = smooth.map((value, i) => sign * (value - smooth[0] - ((smooth[last] - smooth[0]) * i) / last));
  return (depths.indexOf(Math.max(...depths)) + 0.5) / smooth.length;
}

/** `floorMm` replaces the default least limit. The baseline's own scatter can only raise it. */
export function judgeSag(reading: SagReading, healthy: SagReading[], spanM: number, floorMm?: number): SagJudgement {
  const { temperatureC } = reading;
  const line = temperatureC === undefined ? undefined : againstTemperature(healthy, temperatureC);
  const { expectedMm, errorsMm, degrees, leverage } = line ?? aboutMean(healthy);
  const corrected = line !== undefined;
  const sizeMm = reading.sagMm - expectedMm;
  if (healthy.length < FEWEST_FOR_SCATTER) return { sizeMm, limitMm: floorMm, corrected };
  const scatterMm = Math.sqrt((dot(errorsMm, errorsMm) / degrees) * (1 + leverage));
  const leastMm = floorMm ?? leastLimitMm(spanM, corrected);
  return { sizeMm, limitMm: Math.max(leastMm, scatterMultiple(degrees, corrected) * scatterMm), corrected };
}

export function leastLimitMm(spanM: number, corrected: boolean): number {
  return (1000 * spanM) / SPAN_OVER_LIMIT[corrected ? 'corrected' : 'uncorrected'];
}

/**
 * A few passes may understate the scatter by half or more, so the multiple falls as they grow in number. Uncorrected
 * scatter is mostly the weather's, which has shorter tails than drift.
 */
function scatterMultiple(degrees: number, corrected: boolean): number {
  return corrected ? 4.5 + 14 / degrees : 4 + 8 / degrees;
}

interface Prediction {
  expectedMm: number;
  errorsMm: Float64Array;
  degrees: number;
  leverage: number;
}

function aboutMean(healthy: SagReading[]): Prediction {
  const sagsMm = Float64Array.from(healthy, ({ sagMm }) => sagMm);
  const errorsMm = detrend(sagsMm, 0);
  return { expectedMm: mean(sagsMm), errorsMm, degrees: healthy.length - 1, leverage: 1 / healthy.length };
}

function againstTemperature(healthy: SagReading[], temperatureC: number): Prediction | undefined {
  const known = healthy.filter((reading) => reading.temperatureC !== undefined);
  const temperatures = Float64Array.from(known, (reading) => reading.temperatureC ?? 0);
  const rangeK = Math.max(...temperatures) - Math.min(...temperatures);
  if (known.length < FEWEST_FOR_SLOPE || rangeK < NARROWEST_RANGE_K) return undefined;
  const level = aboutMean(known);
  const offsetsK = detrend(temperatures, 0);
  const slope = dot(offsetsK, level.errorsMm) / dot(offsetsK, offsetsK);
  const offsetK = temperatureC - mean(temperatures);
  return {
    expectedMm: level.expectedMm + slope * offsetK,
    errorsMm: level.errorsMm.map((error, i) => error - slope * offsetsK[i]),
    degrees: level.degrees - 1,
    leverage: level.leverage + offsetK ** 2 / dot(offsetsK, offsetsK),
  };
}
