import type { Aligned } from './align.js';
import { CELL_M, type Profile } from './profile.js';
import { detrend, spread, tabulate } from './series.js';

/** A joint is a corner in the deck that is this sharp, and this many times sharper than the usual one. */
const FAINTEST_JOINT_MM = 0.08;
const JOINT_SPREADS = 6;

/** A pass less the deck that it was laid on. */
export interface Residual {
  /** The deck cell of the first value. */
  first: number;
  valuesMm: Float64Array;
  /** The deck over the same cells. */
  deckMm: Float64Array;
  /** The coarser spacing of the two, and at least one cell. */
  spacingCells: number;
}

/** `aligned` must lie within the deck. */
export function residualOf(pass: Profile, aligned: Aligned, deck: Pick<Profile, 'heightsMm' | 'spacingM'>): Residual {
  const { first, heightsMm, sourceCells } = aligned;
  const deckMm = deck.heightsMm.subarray(first, first + heightsMm.length);
  const valuesMm = heightsMm.map((height, i) => height - deckMm[i]);
  const missing = new Uint8Array(pass.heightsMm.length);
  for (const [from, end] of pass.holes) missing.fill(1, from, end);
  const spacingCells = Math.max(1, pass.spacingM / CELL_M, deck.spacingM / CELL_M);
  const joints = jointsOf(deckMm, Math.round(spacingCells));
  bridge(valuesMm, (i) => joints[i] === 1 || missing[Math.round(sourceCells[i])] === 1);
  return {
    first,
    valuesMm: detrend(valuesMm, 1),
    deckMm,
    spacingCells,
  };
}

/** Marks the cells around sharp joints. No two passes meet one at the same place between their points. */
function jointsOf(deckMm: Float64Array, lag: number): Uint8Array {
  const cornersMm = tabulate(deckMm.length - 2 * lag, (i) => deckMm[i] - 2 * deckMm[i + lag] + deckMm[i + 2 * lag]);
  const limitMm = Math.max(FAINTEST_JOINT_MM, JOINT_SPREADS * spread(cornersMm));
  const joints = new Uint8Array(deckMm.length);
  for (let i = 0; i < cornersMm.length; i++) if (Math.abs(cornersMm[i]) > limitMm) joints.fill(1, i, i + 2 * lag + 1);
  return joints;
}

/** Draws the residual straight where the deck's own relief would show in it. */
function bridge(values: Float64Array, isMissing: (index: number) => boolean): void {
  let before = -1;
  for (let after = 0; after < values.length; after++) {
    if (isMissing(after)) continue;
    if (before < 0) {
      values.fill(values[after], 0, after);
      before = after;
    }
    const slope = (values[after] - values[before]) / (after - before);
    for (let i = before + 1; i < after; i++) values[i] = values[before] + slope * (i - before);
    before = after;
  }
  if (before >= 0) values.fill(values[before], before);
}
