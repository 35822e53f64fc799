import type { Aligned } from './align.js';
import { CELL_M, type Profile } from './profile.js';
import { blockMeans, detrend, range } from './series.js';

const BROAD_BLOCKS = 12;

/** A pass less the deck that it was laid on. */
export interface Residual {
  /** The deck cell of the first value. */
  first: number;
  valuesMm: Float64Array;
  /** The deck over the same cells. */
  deckMm: Float64Array;
  /** The coarser spacing of the two, and at least one cell. */
  spacingCells: number;
  /** The range of the residual's broad shape. */
  broadMm: number;
}

/** `aligned` must lie within the deck. */
export function residualOf(pass: Profile, aligned: Aligned, deck: Pick<Profile, 'heightsMm' | 'spacingM'>): Residual {
  const { first, heightsMm, sourceCells } = aligned;
  const deckMm = deck.heightsMm.subarray(first, first + heightsMm.length);
  const valuesMm = heightsMm.map((height, i) => height - deckMm[i]);
  const missing = new Uint8Array(pass.heightsMm.length);
  for (const [from, end] of pass.holes) missing.fill(1, from, end);
  bridge(valuesMm, (i) => missing[Math.round(sourceCells[i])] === 1);
  return {
    first,
    valuesMm: detrend(valuesMm, 1),
    deckMm,
    spacingCells: Math.max(1, pass.spacingM / CELL_M, deck.spacingM / CELL_M),
    broadMm: range(detrend(blockMeans(valuesMm, Math.floor(valuesMm.length / BROAD_BLOCKS)), 1)),
  };
}

/** Where the pass has a hole, the deck's relief would show as a defect, so the residual is drawn straight instead. */
function bridge(values: Float64Array, isMissing: (index: number) => boolean): void {
  let before = 0;
  for (let after = 1; after < values.length; after++) {
    if (isMissing(after)) continue;
    const slope = (values[after] - values[before]) / (after - before);
    for (let i = before + 1; i < after; i++) values[i] = values[before] + slope * (i - before);
    before = after;
  }
}
