import type { Extent } from '../model/series.js';

/** Readings closer than this are the same reading: 0.1 + 0.2 and 0.3 make no cycle. */
export const RESOLUTION = 1e-9;

const BLOCK_READINGS = 2048;
/** Each sweep takes about two thirds of the reversals out of noise. */
const SWEEPS = 3;
const INITIAL_CAPACITY = 16;

/** What a count carries from one block of readings to the next. */
export interface Residue {
  /** Reversals whose cycles are still open, oldest first. Each range is smaller than the one before it. */
  reversals: Float64Array;
  depth: number;
  /** 1 while rising, -1 while falling, and 0 until the signal has first moved by the gate. */
  direction: number;
  /** The furthest reading in `direction`; the highest reading while that is 0. */
  extreme: number;
  /** The lowest reading while `direction` is 0. */
  lowest: number;
}

/** Cycles as columns. A sink must not keep them: the arrays are used again. */
export interface Cycles {
  length: number;
  ranges: Float64Array;
  means: Float64Array;
  /** 2 for a full cycle, 1 for a half. */
  halves: Uint8Array;
}

export type CycleSink = (cycles: Cycles) => void;

export function createCycles(capacity: number): Cycles {
  return {
    length: 0,
    ranges: new Float64Array(capacity),
    means: new Float64Array(capacity),
    halves: new Uint8Array(capacity),
  };
}

// Scratch space, empty between calls. Hot loops take it into a local, and `| 0` spares them an overflow check.
const found = new Float64Array(BLOCK_READINGS + 1);
const closed = createCycles(BLOCK_READINGS);

export function createResidue(): Residue {
  return {
    reversals: new Float64Array(INITIAL_CAPACITY),
    depth: 0,
    direction: 0,
    extreme: -Infinity,
    lowest: Infinity,
  };
}

/**
 * Rainflow counting to ASTM E1049 section 5.4.4, continued from `residue`. Ranges under `gate` are left out, and the
 * others are unchanged by that. NaN is skipped.
 */
export function countCycles(residue: Residue, readings: Float64Array, gate: number, sink: CycleSink): void {
  const smallest = Math.max(gate - RESOLUTION, RESOLUTION);
  const start = residue.direction === 0 ? findFirstMove(residue, readings, smallest) : 0;
  for (let from = start; from < readings.length; from += BLOCK_READINGS) {
    const to = Math.min(from + BLOCK_READINGS, readings.length);
    let count =
      gate > 0
        ? findGatedReversals(residue, readings, from, to, smallest)
        : findEveryReversal(residue, readings, from, to);
    for (let sweep = 0; sweep < SWEEPS; sweep++) count = closeInnerCycles(count);
    closeCycles(residue, count, sink);
    flush(sink);
  }
}

/** Follows readings by their extremes alone, if none of them can turn back by the gate. Returns whether it could. */
export function followWithinGate(residue: Residue, { min, max }: Extent, gate: number): boolean {
  const { direction } = residue;
  const extreme = direction > 0 ? Math.max(residue.extreme, max) : Math.min(residue.extreme, min);
  const within = direction !== 0 && (direction > 0 ? extreme - min : max - extreme) < gate - RESOLUTION;
  if (within) residue.extreme = extreme;
  return within;
}

/** The cycles that would be counted if the record ended here. The residue is left as it is. */
export function countOpenCycles(residue: Residue, sink: CycleSink): void {
  if (residue.direction === 0) return;
  const ended = { ...residue, reversals: residue.reversals.slice() };
  found[0] = residue.extreme;
  closeCycles(ended, 1, sink);
  for (let i = 1; i < ended.depth; i++) record(ended.reversals[i - 1], ended.reversals[i], 1, sink);
  flush(sink);
}

/**
 * Only a vibration that dies away for hundreds of cycles makes a deep residue. Its smallest cycles are closed early,
 * as the next larger load would close them.
 */
export function limitResidue(residue: Residue, maxDepth: number, sink: CycleSink): void {
  if (residue.depth <= maxDepth) return;
  const { reversals } = residue;
  for (; residue.depth > maxDepth; residue.depth -= 2) {
    record(reversals[residue.depth - 2], reversals[residue.depth - 1], 2, sink);
  }
  residue.reversals = reversals.slice(0, maxDepth);
  flush(sink);
}

/** Returns the index after the reading that first spans the gate. The far end of that span is the starting point. */
function findFirstMove(residue: Residue, readings: Float64Array, smallest: number): number {
  for (let i = 0; i < readings.length; i++) {
    const reading = readings[i];
    if (reading > residue.extreme) residue.extreme = reading;
    if (reading < residue.lowest) residue.lowest = reading;
    if (residue.extreme - residue.lowest > smallest) {
      residue.direction = reading === residue.extreme ? 1 : -1;
      residue.reversals[residue.depth++] = residue.direction === 1 ? residue.lowest : residue.extreme;
      residue.extreme = reading;
      return i + 1;
    }
  }
  return readings.length;
}

/** Puts into `found` each extreme that the signal has since left by the gate, and returns how many there are. */
function findGatedReversals(
  residue: Residue,
  readings: Float64Array,
  from: number,
  to: number,
  smallest: number,
): number {
  let count = 0;
  for (let i = followSteadily(residue, readings, from, to, smallest); i < to; ) {
    for (const end = Math.min(to, i + 4); i < end; i++) {
      const reading = readings[i];
      const advance = (reading - residue.extreme) * residue.direction;
      if (advance < -smallest) {
        found[count++] = residue.extreme;
        residue.direction = -residue.direction;
      }
      if (advance > 0 || advance < -smallest) residue.extreme = reading;
    }
    i = followSteadily(residue, readings, i, to, smallest);
  }
  return count;
}

/**
 * Follows the extreme four readings at a time, and returns where one may turn back by the gate or be missing. Noise
 * makes a new extreme a matter of chance, so it is found by arithmetic, exact to far below `RESOLUTION`, not by a branch.
 */
function followSteadily(residue: Residue, readings: Float64Array, from: number, to: number, smallest: number): number {
  const { direction } = residue;
  let height = residue.extreme * direction;
  let i = from;
  for (; i + 3 < to; i += 4) {
    const a = readings[i] * direction;
    const b = readings[i + 1] * direction;
    const c = readings[i + 2] * direction;
    const d = readings[i + 3] * direction;
    const early = larger(a, b);
    const floor = height - smallest;
    const earlyFloor = early - smallest;
    if (!(a > floor && b > floor && c > floor && d > floor)) break;
    if (!(b > earlyFloor && c > earlyFloor && d > earlyFloor && d > c - smallest)) break;
    height = larger(height, larger(early, larger(c, d)));
  }
  residue.extreme = height * direction;
  return i;
}

function larger(a: number, b: number): number {
  return a + (b - a + Math.abs(b - a)) / 2;
}

/** The same with no gate. Noise then turns at random, so this is written without a branch on the direction. */
function findEveryReversal(residue: Residue, readings: Float64Array, from: number, to: number): number {
  const points = found;
  let previous = residue.extreme;
  let wasRising = +(residue.direction > 0);
  let count = 0;
  for (let i = from; i < to; i++) {
    const reading = readings[i];
    if (Math.abs(reading - previous) > RESOLUTION) {
      const rising = +(reading > previous);
      points[count] = previous;
      count = (count + (rising ^ wasRising)) | 0;
      wasRising = rising;
      previous = reading;
    }
  }
  residue.direction = 2 * wasRising - 1;
  residue.extreme = previous;
  return count;
}

/**
 * A range smaller than the one before it, and no larger than the one after, is a full cycle whatever else surrounds
 * it. Taking those out of `found` needs no branch, and leaves little for the slower three-point rule.
 * Returns the number of reversals left.
 */
function closeInnerCycles(count: number): number {
  if (count < 4) return count;
  const { ranges, means, halves } = closed;
  const points = found;
  let cycles = closed.length;
  let kept = 1;
  let start = points[1];
  let end = points[2];
  let rangeBefore = Math.abs(start - points[0]);
  let range = Math.abs(end - start);
  let closedBefore = 0;
  for (let i = 3; i < count; i++) {
    const next = points[i];
    const rangeAfter = Math.abs(next - end);
    const closes = +(range < rangeBefore) & +(range <= rangeAfter);
    ranges[cycles] = range;
    means[cycles] = (start + end) * 0.5;
    halves[cycles] = 2;
    cycles = (cycles + closes) | 0;
    points[kept] = start;
    kept = (kept + (1 ^ (closes | closedBefore))) | 0;
    closedBefore = closes;
    rangeBefore = range;
    range = rangeAfter;
    start = end;
    end = next;
  }
  points[kept] = start;
  kept += 1 - closedBefore;
  points[kept] = end;
  closed.length = cycles;
  return kept + 1;
}

/** The standard's three-point rule, for the first `count` reversals of `found`. */
function closeCycles(residue: Residue, count: number, sink: CycleSink): void {
  let { reversals, depth } = residue;
  for (let i = 0; i < count; i++) {
    const next = found[i];
    while (depth >= 2) {
      const last = reversals[depth - 1];
      const before = reversals[depth - 2];
      if (Math.abs(next - last) < Math.abs(last - before)) break;
      const holdsStart = depth === 2;
      record(before, last, holdsStart ? 1 : 2, sink);
      if (holdsStart) reversals[0] = last;
      depth -= holdsStart ? 1 : 2;
    }
    if (depth === reversals.length) reversals = doubled(reversals);
    reversals[depth++] = next;
  }
  residue.reversals = reversals;
  residue.depth = depth;
}

function doubled(values: Float64Array): Float64Array {
  const roomier = new Float64Array(2 * values.length);
  roomier.set(values);
  return roomier;
}

function record(from: number, to: number, halves: number, sink: CycleSink): void {
  const index = closed.length++;
  closed.ranges[index] = Math.abs(to - from);
  closed.means[index] = (from + to) / 2;
  closed.halves[index] = halves;
  if (closed.length === BLOCK_READINGS) flush(sink);
}

function flush(sink: CycleSink): void {
  if (closed.length === 0) return;
  try {
    sink(closed);
  } finally {
    closed.length = 0;
  }
}
