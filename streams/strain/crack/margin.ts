import type { Baseline } from './baseline.js';
import { strayingOf } from './held-out.js';

/** How the data at hand compares with the baseline, for one gauge. */
export interface Conditions {
  /** Its load, as a share of the baseline's. */
  share: number;
  /** How many times larger the gauge's residual is for the gauges that were taken out of its partner. */
  growth: number;
  /** Its `briskness`. */
  brisk?: number;
  /** Its `mixDistance` from the baseline. */
  mix?: number;
  /** The gauge's share of its load, over the gauge's share in the baseline. */
  exposure?: number;
  /** The residual that a change of gain leaves, or that of the steady gauges if larger, over an ordinary one. */
  misfit?: number;
  /** The residual that a change of gain leaves, over the partner's sum of squares. */
  unpredicted?: number;
}

type Folds = Pick<Baseline, 'effectiveFolds'>;

/** A gauge with a wider margin than this is a blind spot. */
export const MAX_MARGIN = 0.4;
/** So is one whose partner leaves this share of it, in root mean square, unpredicted. */
const MAX_UNPREDICTED = 0.7;
/** Load that happens to fall on one gauge narrows its margin only this far, since it may be a single loading. */
export const MAX_EXPOSURE = 1.5;
const STANDARD_ERRORS = 5;
/** A scatter measured on fewer folds than this may be well below the true one, and the margin widens for that. */
const ENOUGH_FOLDS = 16;
const FEW_FOLDS = 4;
/** A slight but lasting shift in the mix of loads does not average out. The allowance, in deviations of one block. */
const LOAD_MIX_DEVIATIONS = 1;
const MAX_BLOCKS_IN_FOLD = 16;
/**
 * The share of the unpredicted part, less noise, that a change must exceed. Over a whole crossing that part averages
 * out, but a slow load dwells in one place, and a baseline of few loadings may have missed the place where it is worst.
 */
const UNPREDICTED_SHARE = { always: 0.05, whenSlow: 0.7, overLoadings: 5 };
/** When the mix of loads has plainly shifted, as when a lane is closed, that part no longer averages out at all. */
const SHIFTED = { standardErrors: 1.5, perShift: 5, most: 2.5 };
const NOISE_BIAS_FACTOR = 2;
const TYPICAL_BLOCKS = 24;

/** The standard error of a mean over a `share` of the baseline's load, over the scatter of one fold. */
export function chanceOf({ effectiveFolds }: Folds, share: number): number {
  return Math.sqrt((1 / share + 1) / effectiveFolds);
}

/** How far chance can carry such a mean, in the same unit. */
export function reachOfChance(folds: Folds, share: number): number {
  const widening = (1 + FEW_FOLDS / Math.min(folds.effectiveFolds, ENOUGH_FOLDS)) / (1 + FEW_FOLDS / ENOUGH_FOLDS);
  return STANDARD_ERRORS * widening * chanceOf(folds, share);
}

/** The part of a `mixDistance` that chance does not explain, in data with a `share` of the baseline's load. */
export function mixShift(baseline: Baseline, mix: number, share: number): number {
  const byChance = SHIFTED.standardErrors * baseline.mixScatter * chanceOf(baseline, share);
  return Math.sqrt(Math.max(0, mix * mix - byChance * byChance));
}

/** The load of a usual stretch of usual loading, as a share of the baseline's. */
export function typicalShare({ blockLoad, load }: Baseline): number {
  return (TYPICAL_BLOCKS * blockLoad) / load;
}

/** The margin after such a stretch. */
export function typicalMargin(baseline: Baseline, place: number, growth: number): number {
  return marginOf(baseline, place, { share: typicalShare(baseline), growth });
}

/** How large a change a healthy gauge could show against its partner. */
export function marginOf(baseline: Baseline, place: number, conditions: Conditions): number {
  const { scatter, residualSquares, noiseSquares, partnerSquares } = baseline.heldOut[place];
  const usual = (conditions.growth * residualSquares) / partnerSquares;
  const { share, growth, mix = 0, exposure = 1, misfit = 1, unpredicted = usual } = conditions;
  const folds = baseline.effectiveFolds;
  const chance = reachOfChance(baseline, share);
  const loadMix =
    LOAD_MIX_DEVIATIONS * Math.sqrt(Math.min(MAX_BLOCKS_IN_FOLD, baseline.load / baseline.blockLoad / folds));
  const shift = mixShift(baseline, Math.max(mix, Math.abs(Math.log(exposure))), share);
  const unpredictedRms = Math.sqrt(Math.max(unpredicted, usual));
  const unpredictedLoadRms = Math.sqrt(Math.max(unpredicted, usual) - (growth * noiseSquares) / partnerSquares);
  const { always, whenSlow, overLoadings } = UNPREDICTED_SHARE;
  const slowness = 1 - Math.min(baseline.briskness, conditions.brisk ?? 1);
  const margin = Math.max(
    scatter * Math.sqrt(growth) * strayingOf(misfit) * Math.max(chance, loadMix),
    unpredictedLoadRms * (always + whenSlow * slowness ** 2 + overLoadings / baseline.loadings),
    unpredictedRms * Math.min(SHIFTED.most, SHIFTED.perShift * shift),
    // Noise in a partner shrinks the ratio by its share of the squares, and that share moves with the size of the loads.
    NOISE_BIAS_FACTOR * Math.abs(unpredicted - usual),
  );
  return unpredictedRms <= MAX_UNPREDICTED && margin >= 0 ? margin : Infinity;
}
