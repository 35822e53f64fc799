import { isAscending } from './matrix.js';

/**
 * The difference between the two windows of a block, or of just before it, whose means lie furthest apart, in
 * microstrain for each gauge. It is taken before the band-pass, which smears a load over the places where it has been.
 * Where one of the windows is unloaded, it is the response to one crossing, or to a lift in one place.
 */
export type Swing = Float32Array;

/** The unfiltered means of the latest windows, oldest first, for as long as they have had the same gauges. */
export interface Levels {
  gauges: number[];
  windows: number[][];
}

/** With more gauges than this, each has close neighbours, and its virtual partner needs no help. */
export const MAX_GAUGES_WITH_SWINGS = 64;
const SWINGS_IN_SEGMENT = 12;
const WINDOWS_IN_BLOCK = 2;
/** Over a longer time, drift would tell, and one loading would give many swings. */
const WINDOWS_KEPT = 6;

export function addLevels({ windows }: Levels, means: number[]): void {
  if (windows.push(means) > WINDOWS_KEPT) windows.shift();
}

/** The swing of the block that has just ended, for gauges in ascending order. A `slow` load may have begun well before it. */
export function swingOf({ gauges, windows }: Levels, slow: boolean): Swing {
  const first = slow ? 0 : Math.max(0, windows.length - WINDOWS_IN_BLOCK - 1);
  let to = windows[0];
  let from = to;
  let widest = 0;
  for (let later = Math.max(0, windows.length - WINDOWS_IN_BLOCK); later < windows.length; later++) {
    for (let earlier = first; earlier < later; earlier++) {
      const squares = squaresBetween(windows[later], windows[earlier]);
      if (squares <= widest) continue;
      to = windows[later];
      from = windows[earlier];
      widest = squares;
    }
  }
  const swing = new Float32Array(gauges.length);
  const inOrder = isAscending(gauges);
  const ascending = inOrder ? gauges : gauges.toSorted((a, b) => a - b);
  for (let k = 0; k < swing.length; k++) swing[inOrder ? k : ascending.indexOf(gauges[k])] = to[k] - from[k];
  return swing;
}

function squaresBetween(a: number[], b: number[]): number {
  let squares = 0;
  for (let k = 0; k < a.length; k++) squares += (a[k] - b[k]) * (a[k] - b[k]);
  return squares;
}

/** The swings that a segment keeps: the largest, since they stand highest above noise. */
export function largest(swings: Swing[]): Swing[] {
  if (swings.length <= SWINGS_IN_SEGMENT) return swings;
  return swings
    .map((swing) => ({ swing, size: sizeOf(swing) }))
    .sort((a, b) => b.size - a.size)
    .slice(0, SWINGS_IN_SEGMENT)
    .map(({ swing }) => swing);
}

/** The sum of squares. A gauge that joined the baseline later is NaN in its swings, and adds nothing. */
export function sizeOf(swing: ArrayLike<number>): number {
  let squares = 0;
  for (let k = 0; k < swing.length; k++) squares += swing[k] * swing[k] || 0;
  return squares;
}
