import type { Baseline } from './baseline.js';

/** How the data at hand compares with the baseline, for one gauge. */
export interface Conditions {
  /** Its load, as a share of the baseline's. */
  share: number;
  /** How many times larger the gauge's residual is for the gauges that were taken out of its partner. */
  growth: number;
  /** The residual that a change of gain leaves, over the expected one. */
  misfit?: number;
  /** The same residual, over the partner's sum of squares. */
  unpredicted?: number;
}

/** A gauge with a wider margin than this is a blind spot. */
export const MAX_MARGIN = 0.4;
/** So is one whose partner leaves this share of it, in root mean square, unpredicted. */
const MAX_UNPREDICTED = 0.7;
const STANDARD_ERRORS = 4;
/** A scatter measured on this many folds may be half the true one. */
const FEW_FOLDS = 4;
/** A lasting shift in the mix of loads does not average out. This allows for it, in deviations of one block. */
const LOAD_MIX_DEVIATIONS = 1.5;
const MAX_BLOCKS_IN_FOLD = 16;
/** A change must exceed this share of the unpredicted part, and all of it again with only `FEW_LOADINGS` behind it. */
const UNPREDICTED_SHARE = 0.25;
const FEW_LOADINGS = 8;
const NOISE_BIAS_FACTOR = 2;

/** How large a change a healthy gauge could show against its partner. */
export function marginOf(baseline: Baseline, place: number, conditions: Conditions): number {
  const { scatter, residualSquares, partnerSquares } = baseline.heldOut[place];
  const usual = (conditions.growth * residualSquares) / partnerSquares;
  const { share, growth, misfit = 1, unpredicted = usual } = conditions;
  const folds = baseline.effectiveFolds;
  const chance = STANDARD_ERRORS * (1 + FEW_FOLDS / folds) * Math.sqrt((1 / share + 1) / folds);
  const blocksInFold = Math.min(MAX_BLOCKS_IN_FOLD, baseline.load / baseline.blockLoad / folds);
  const loadMix = LOAD_MIX_DEVIATIONS * Math.sqrt(blocksInFold);
  const unpredictedRms = Math.sqrt(Math.max(unpredicted, usual));
  const margin = Math.max(
    scatter * Math.sqrt(growth * Math.max(1, misfit)) * Math.max(chance, loadMix),
    unpredictedRms * (UNPREDICTED_SHARE + FEW_LOADINGS / baseline.loadings),
    // Noise in a partner shrinks the ratio by its share of the squares, and that share moves with the size of the loads.
    NOISE_BIAS_FACTOR * Math.abs(unpredicted - usual),
  );
  return unpredictedRms <= MAX_UNPREDICTED && margin >= 0 ? margin : Infinity;
}
