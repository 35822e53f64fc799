import type { Fit } from './fit.js';
import { clamp, dot, orthonormal, powers, removeBasis, tabulate } from './series.js';
import { heightAt } from './shapes.js';

/** The deck is tried this many cells to either side, plus a share of the span. */
const SLIP_CELLS = 30;
const SLIP_SHARE = 0.002;
const SURROUNDINGS_CELLS = 70;
/** The share of a feature that sliding must take away. */
const EXPLAINED_SHARE = 0.75;

/**
 * Whether a feature of a residual is only a piece of the deck laid in the wrong place: it goes away, with no harm to
 * its surroundings, when the deck is slid a little.
 */
export function isMisplacedDeck({ shape, sizeMm }: Fit, residualMm: Float64Array, deckMm: Float64Array): boolean {
  const farthest = Math.round(SLIP_CELLS + SLIP_SHARE * deckMm.length);
  // Wide enough to hold a piece of deck both where it was and where it is, so that one that is gone stays a change.
  const reach = Math.ceil(2 * shape.width + farthest + SURROUNDINGS_CELLS);
  const first = Math.max(0, Math.round(shape.centre) - reach);
  const cells = Math.min(deckMm.length, Math.round(shape.centre) + reach) - first;
  const smooth = orthonormal(powers(cells, 3));
  const around = (valueAt: (cell: number) => number): Float64Array =>
    removeBasis(
      tabulate(cells, (i) => valueAt(first + i)),
      smooth,
    );
  const residual = around((cell) => residualMm[cell]);
  const feature = around((cell) => sizeMm * heightAt(shape, cell));
  const enough = EXPLAINED_SHARE * dot(feature, feature);
  for (let slip = -farthest; slip <= farthest; slip++) {
    const moved = around((cell) => extendedAt(deckMm, cell + slip) - deckMm[cell]);
    if (dot(moved, feature) > enough && 2 * dot(moved, residual) - dot(moved, moved) > enough) return true;
  }
  return false;
}

/** Past its end, the deck is taken to go on at the same slope. */
function extendedAt(deckMm: Float64Array, cell: number): number {
  const end = clamp(cell, 0, deckMm.length - 1);
  return 2 * deckMm[end] - deckMm[2 * end - cell];
}
