/**
 * The difference between the two moments of a block that lie furthest apart, in microstrain for each gauge. It is
 * taken before the band-pass, which smears a moving load over the places where it has been. Where one of the moments is
 * unloaded, as around a crossing or a hoist, it is the response to a load in one place.
 */
export type Swing = Float32Array;

/** Unfiltered readings of the block being filled, at the moments that may turn out to be furthest apart. */
export interface Extremes {
  gauges: number[];
  moments: number[][];
}

/** With more gauges than this, each has close neighbours, and its virtual partner needs no help. */
export const MAX_GAUGES_WITH_SWINGS = 64;
const SWINGS_IN_SEGMENT = 12;

/** The block's swing, for gauges in ascending order. */
export function swingOf({ gauges, moments }: Extremes): Swing {
  let widest: number[] = [];
  moments.forEach((one, i) => {
    for (const other of moments.slice(i + 1)) {
      const swing = one.map((reading, k) => reading - other[k]);
      if (sizeOf(swing) >= sizeOf(widest)) widest = swing;
    }
  });
  const ascending = [...gauges.keys()].sort((a, b) => gauges[a] - gauges[b]);
  return Float32Array.from(ascending.map((k) => widest[k]));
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
