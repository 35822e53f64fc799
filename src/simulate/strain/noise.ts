import { createRandom, mix32, type Random } from '../random.js';

// Noise here is a function of the sample's number, so readings do not depend on how time is cut into frames.

const TABLE_SIZE = 4096;
const tableRandom = createRandom('noise table');
const halfTable = Array.from({ length: TABLE_SIZE / 2 }, () => tableRandom.normal());
const tableScale = Math.sqrt(TABLE_SIZE) / Math.hypot(...halfTable) / 2;
/** Symmetric, and scaled so that the sum of two entries has unit variance. */
const HALF_NORMALS = Float64Array.from(halfTable.flatMap((value) => [value * tableScale, -value * tableScale]));

/** Picks one of 2^32 streams of noise. */
export function noiseKey(random: Random): number {
  return random.integer(-(2 ** 31), 2 ** 31 - 1);
}

function bitsAt(key: number, index: number): number {
  return mix32((Math.imul(index, key | 1) + key) | 0);
}

export function normalAt(key: number, index: number): number {
  const bits = bitsAt(key, index);
  return HALF_NORMALS[bits & (TABLE_SIZE - 1)] + HALF_NORMALS[(bits >>> 16) & (TABLE_SIZE - 1)];
}

export function uniformAt(key: number, index: number): number {
  return (bitsAt(key, index) >>> 0) / 2 ** 32;
}

/** Rises from 0 to 1, with no jerk at either end, as `progress` goes from 0 to 1. */
export function ease(progress: number): number {
  const clamped = Math.min(1, Math.max(0, progress));
  return clamped * clamped * (3 - 2 * clamped);
}

/** A smooth random curve of about unit size that forgets its value within one unit of `position`. */
export function wanderAt(key: number, position: number): number {
  const knot = Math.floor(position);
  const before = normalAt(key, knot);
  return before + (normalAt(key, knot + 1) - before) * ease(position - knot);
}
