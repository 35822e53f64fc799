import type { Baseline } from './baseline.js';
import { horizonOf } from './horizons.js';
import { type Inquiry, type Mover, onsetMsOf } from './inquiry.js';
import { chanceOf } from './margin.js';
import { dot, invert, multiply, solve, sumOf } from './matrix.js';
import { followsSources } from './neighbours.js';
import { merge, type Segment, toMatrix } from './segment.js';

/** Beside more gauges than this, each has a partner that shows whether it moved. */
const MOST_WITNESSES = 15;
/** It takes this many to bear out more than one crack at a time. */
const WITNESSES_OF_SEVERAL = 5;
/** How far a healthy gauge's gain may be from the baseline's, and how far if it is free. */
const GAIN = { healthy: 0.02, free: 0.3 };
/** The dissent allowed. Real gauges are never quite steady, and among many a new pattern gives far more. */
const MAX_DISSENT = { least: 2, perWitness: 0.45 };
/** Few witnesses need more loadings to tell a gain from where the loads happened to be. */
const LOADINGS = { timesWitnesses: 30, most: 6 };
/** The mix of loads may have shifted for good by this share of the variance between folds. */
const LASTING_SHIFT = 0.1;
/** This share of that variance is allowed in every direction, since a few folds cannot show them all. */
const UNSEEN_SHARE = 0.1;
/** Directions with less than this share of a gauge's squares hold mostly noise, and are not magnified further. */
const RIDGE = 0.01;

/**
 * Whether the gauges that did not move with the `sources` are as they were in the baseline. Among few gauges most have
 * no useful partner, so a new load pattern can pass for a change in one of them. But a crack leaves the others' products
 * a mix of those in the baseline's folds, where a new pattern needs each to have a gain of its own.
 */
export function witnessesAgree(inquiry: Inquiry, sources: Mover[]): boolean {
  const { baseline, explanation, horizon, recent } = inquiry;
  const others = [...explanation.moved, ...explanation.steady].filter(
    ({ place }) => !sources.some((source) => source.place === place),
  );
  if (baseline.onePattern || others.length > MOST_WITNESSES) return true;
  // Short horizons keep coming, and one of them would pass by chance.
  const fromMs = Math.min(onsetMsOf(inquiry, sources[0]), horizon.segment.fromMs);
  const { segment, loadings } = horizonOf(recent.filter((span) => span.segment.fromMs >= fromMs));
  const witnesses = others
    .filter((reading) => !followsSources(inquiry, reading, sources))
    .map(({ place }) => baseline.gauges[place])
    .filter((gauge) => segment.gauges.includes(gauge));
  if (sources.length > 1 && witnesses.length < WITNESSES_OF_SEVERAL) return false;
  if (witnesses.length < 2) return true;
  if (loadings < sources.length * Math.min(LOADINGS.most, LOADINGS.timesWitnesses / others.length)) return false;
  const allowed = Math.max(MAX_DISSENT.least, MAX_DISSENT.perWitness * witnesses.length);
  return !(dissentOf(baseline, segment, witnesses) > allowed);
}

/** How much better some gauges' products fit the baseline when each gauge may have any gain. Chance gives 1 or less. */
function dissentOf(baseline: Baseline, segment: Segment, gauges: number[]): number {
  const size = gauges.length;
  const usual = toMatrix(merge(baseline.folds), gauges);
  const atUsualLoad = (part: Segment): Float64Array => {
    const matrix = toMatrix(part, gauges);
    const load = sumOf([...gauges.keys()], (k) => matrix[k * size + k] / usual[k * size + k]) / size;
    return matrix.map((product) => product / load);
  };
  const now = atUsualLoad(segment);
  const midway = now.map((product, i) => (product + usual[i]) / 2);
  const variance = chanceOf(baseline, segment.load / baseline.load) ** 2 + LASTING_SHIFT;
  const mixes = baseline.folds.map((fold) => {
    const deviation = Math.sqrt((variance * fold.load) / baseline.load);
    return atUsualLoad(fold).map((product, i) => deviation * (product - usual[i]));
  });
  const whiten = whitener(usual, size);
  const noise = (UNSEEN_SHARE * sumOf(mixes, (mix) => dot(whiten(mix), 0, mix, 0, mix.length))) / size ** 2;
  const change = now.map((product, i) => product - usual[i]);
  const misfitWith = (gain: number): number => {
    const gains = gauges.map((_, k) =>
      midway.map((product, i) => gain * product * (Number(i % size === k) + Number(Math.floor(i / size) === k))),
    );
    return ridgeMisfit(change, [...mixes, ...gains, midway], whiten, noise);
  };
  const free = misfitWith(GAIN.free);
  // Loads that no gains account for either, such as slower ones, make the gains less certain.
  const strangeness = Math.max(1, free / ((size * (size + 1)) / 2));
  return (misfitWith(GAIN.healthy) - free) / (size - 1) / strangeness;
}

type Whiten = (matrix: Float64Array) => Float64Array;

/** Weights a matrix so that its dot product with another counts weak directions of `usual` as much as strong ones. */
function whitener(usual: Float64Array, size: number): Whiten {
  const inverse = usual.map((product, i) => (i % (size + 1) === 0 ? (1 + RIDGE) * product : product));
  invert(inverse, size);
  return (matrix) => multiply(multiply(inverse, matrix, size), inverse, size);
}

/** The chi-square of `target` as a sum of `terms`, each with a factor of unit variance, and of `noise`, a variance. */
function ridgeMisfit(target: Float64Array, terms: Float64Array[], whiten: Whiten, noise: number): number {
  const count = terms.length;
  const system = new Float64Array(count * count);
  const targets = new Float64Array(count);
  for (const [a, term] of terms.map(whiten).entries()) {
    for (let b = 0; b <= a; b++) system[a * count + b] = dot(term, 0, terms[b], 0, term.length);
    system[a * count + a] += noise;
    targets[a] = dot(term, 0, target, 0, term.length);
  }
  const factors = targets.slice();
  solve(system, factors, count);
  return (dot(whiten(target), 0, target, 0, target.length) - dot(factors, 0, targets, 0, count)) / noise;
}
