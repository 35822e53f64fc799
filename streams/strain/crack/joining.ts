import { type Baseline, fitBaseline } from './baseline.js';
import { completeBaseline, createLearning, learn } from './learning.js';
import { dot } from './matrix.js';
import { compare, dropReference } from './partners.js';
import { productIndex, type Segment, toMatrix } from './segment.js';
import { type CrackState, startWatch, type Watch } from './state.js';

/**
 * Learns gauges that the baseline lacks, from steps that were judged unchanged. The other gauges keep their old
 * baseline, so a slow change on one of them is not learned away.
 */
export function joinGauges(state: CrackState, watch: Watch, step: Segment): void {
  const isNew = (gauge: number): boolean => !watch.baseline.gauges.includes(gauge);
  if (!step.gauges.some(isNew)) return;
  watch.joining ??= createLearning(false);
  learn(watch.joining, step);
  const recent = completeBaseline(watch.joining);
  if (!recent) return;
  watch.joining = undefined;
  const joined = recent.gauges
    .filter(isNew)
    .reduce((baseline, gauge) => graft(baseline, recent, gauge), watch.baseline);
  if (joined !== watch.baseline) startWatch(state, joined, watch.archive);
}

/** Writes a gauge into the old folds as its recent partner says that it would have read. */
function graft(old: Baseline, recent: Baseline, gauge: number): Baseline {
  const size = recent.gauges.length;
  const place = recent.gauges.indexOf(gauge);
  const partners = compare(recent.partners, new Float64Array(size * size));
  recent.gauges.forEach((other, k) => {
    if (!old.gauges.includes(other)) dropReference(partners, k);
  });
  const weights = Float64Array.from(old.gauges, (other) => {
    const k = recent.gauges.indexOf(other);
    return k < 0 ? 0 : -partners.residuals[place * size + k];
  });
  const folds = old.folds.map((fold) =>
    withGauge(fold, gauge, weights, (partners.unexplained[place] * fold.load) / recent.load),
  );
  const grafted = fitBaseline(folds);
  if (!grafted) return old;
  // The written-in readings follow the partner perfectly, so the gauge's scatter and noise have to come from its real ones.
  const heldOut = grafted.heldOut[grafted.gauges.indexOf(gauge)];
  const real = recent.heldOut[place];
  heldOut.scatter = real.scatter * Math.sqrt(Math.max(1, old.load / recent.load));
  heldOut.points = real.points;
  heldOut.noiseSquares = (heldOut.residualSquares * real.noiseSquares) / real.residualSquares;
  return grafted;
}

function withGauge(fold: Segment, gauge: number, weights: Float64Array, unexplained: number): Segment {
  const size = fold.gauges.length;
  const matrix = toMatrix(fold, fold.gauges);
  const crossed = weights.map((_, k) => dot(weights, 0, matrix, k * size, size));
  const gauges = [...fold.gauges, gauge].sort((a, b) => a - b);
  const was = gauges.map((other) => fold.gauges.indexOf(other));
  const products = new Float32Array(productIndex(size + 1, 0));
  for (let a = 0; a <= size; a++) {
    for (let b = 0; b <= a; b++) {
      const [low, high] = [Math.min(was[a], was[b]), Math.max(was[a], was[b])];
      if (high < 0) products[productIndex(a, b)] = dot(weights, 0, crossed, 0, size) + unexplained;
      else products[productIndex(a, b)] = low < 0 ? crossed[high] : matrix[low * size + high];
    }
  }
  const swings = fold.swings?.map((swing) => Float32Array.from(was, (k) => swing[k] ?? Number.NaN));
  return { ...fold, gauges, products, swings };
}
