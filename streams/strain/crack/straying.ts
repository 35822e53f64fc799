import type { Baseline } from './baseline.js';
import type { Inquiry, Mover } from './inquiry.js';
import { MAX_EXPOSURE, reachOfChance, typicalShare } from './margin.js';
import type { Partners } from './partners.js';
import { changePoints, effectiveCount, scatterOf } from './points.js';
import { toMatrix } from './segment.js';

/** The partners were learned from these folds, and the rare vehicle far off its line may be in none of them. */
const UNDERSTATED = { alone: 1.15, withOthers: 1.5 };
/** Among more gauges than this, a load off its line moves several. One that moves alone needs only its margin. */
const FEW_GAUGES = 16;

/**
 * Whether a change is more than where the loads happened to run could give. Gauges on one girder predict each other
 * well, so their margins are narrow, but once all have moved and are out of the partners, nothing tells how far to the
 * side each vehicle ran. So the baseline is read again, with the partners as they are now.
 */
export function exceedsStraying({ baseline, explanation, horizon, movers }: Inquiry, mover: Mover): boolean {
  const { comparison } = explanation;
  const alone = movers.length === 1;
  if (mover.matched || baseline.onePattern || (alone && comparison.references.size >= FEW_GAUGES)) return true;
  // A crawling vehicle loads many blocks, but runs along one line.
  const seen = Math.min(horizon.segment.load / baseline.load, horizon.loadings / baseline.loadings);
  const share = seen * Math.min(MAX_EXPOSURE, mover.exposure);
  const understated = alone ? UNDERSTATED.alone : UNDERSTATED.withOthers;
  return Math.abs(mover.change) > understated * byChance(baseline, comparison, mover.place, share);
}

const typical = new WeakMap<Baseline, number[]>();

/** The change that a gauge needs for that, if it moves alone in a usual stretch of usual loading. */
export function typicalStraying(baseline: Baseline, place: number): number {
  if (baseline.onePattern || baseline.gauges.length > FEW_GAUGES) return 0;
  const byPlace = typical.get(baseline) ?? [];
  typical.set(baseline, byPlace);
  byPlace[place] ??= UNDERSTATED.alone * byChance(baseline, baseline.partners, place, typicalShare(baseline));
  return byPlace[place];
}

function byChance(baseline: Baseline, partners: Partners, place: number, share: number): number {
  const matrices = baseline.folds.map((fold) => toMatrix(fold, baseline.gauges));
  const points = changePoints(partners, place, matrices);
  // An edge girder is loaded from one lane only, so it has seen fewer vehicles than the bridge has.
  const effectiveFolds = Math.min(baseline.effectiveFolds, effectiveCount(points));
  return scatterOf(points) * reachOfChance({ effectiveFolds }, share);
}
