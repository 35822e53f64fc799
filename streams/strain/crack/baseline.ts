import { type HeldOut, holdOut } from './held-out.js';
import { mixDistance } from './load-mix.js';
import { addTo, median, sumOf } from './matrix.js';
import { learnPartners, type Partners } from './partners.js';
import { effectiveCount, scatterOf } from './points.js';
import { briskness, capLoad, hasGauges, isSlow, merge, restrict, type Segment, toMatrix } from './segment.js';

export interface Baseline {
  fromMs: number;
  toMs: number;
  /** The gauges that it covers. Partners and `heldOut` count gauges by their place here. */
  gauges: number[];
  /** The baseline's data, in parts of about equal load. */
  folds: Segment[];
  partners: Partners;
  heldOut: HeldOut[];
  /** Each gauge's sum of squares. */
  squares: number[];
  rows: number;
  load: number;
  /** The load of a typical loaded block. */
  blockLoad: number;
  /** The number of folds, were they all equally loaded. */
  effectiveFolds: number;
  /** True if all gauges have the same signal but for scale, as on a test rig. */
  onePattern: boolean;
  briskness: number;
  /** The typical `mixDistance` of a fold from the whole. */
  mixScatter: number;
  /** How many separate crossings or lifts it is worth. */
  loadings: number;
}

/** With fewer, held-out parts say too little about a gauge's scatter. */
export const MIN_FOLDS = 4;
/** Gauges are left out until the segments that have all the others hold this share of the load. */
const MIN_LOAD_KEPT = 0.5;
/** No fold weighs more than this many typical ones. */
const FOLD_LOAD_CAP = 2;
const ONE_PATTERN_SHARE = 0.97;

/** Learns the partners, and holds out each segment in turn to see how well they do. Undefined if there is too little. */
export function fitBaseline(segments: readonly Segment[]): Baseline | undefined {
  const gauges = wellCoveredGauges(segments);
  const complete = segments.filter((segment) => hasGauges(segment, gauges));
  if (gauges.length < 2 || complete.length < MIN_FOLDS) return undefined;
  const typicalLoad = complete.map(({ load }) => load).sort((a, b) => b - a)[complete.length >> 2];
  const folds = complete.map((segment) => capLoad(restrict(segment, gauges), FOLD_LOAD_CAP * typicalLoad));
  const whole = merge(folds);
  const { fromMs, toMs, rows, load } = whole;
  const matrices = folds.map((fold) => toMatrix(fold, gauges));
  const size = gauges.length;
  const total = addTo(new Float64Array(size * size), matrices, 1);
  const partners = learnPartners(total, size);
  // A slow lift runs on into the next fold, which would give the answer away, so those are held out with it.
  const reach = isSlow(whole) && folds.length >= 3 * MIN_FOLDS ? 1 : 0;
  const heldOut = holdOut({ folds, matrices, total, partners }, reach);
  // Under a slow load, a gauge that noise hides in the baseline strays far once loads are heavier.
  if (isSlow(whole)) for (const gauge of heldOut) gauge.noiseSquares = 0;
  const squares = gauges.map((_, k) => total[k * size + k]);
  const mixes = matrices.map((matrix, fold) => ({
    change: mixDistance(matrix, squares, [...gauges.keys()]),
    weight: folds[fold].load,
  }));
  return {
    fromMs,
    toMs,
    gauges,
    folds,
    partners,
    heldOut,
    squares,
    mixScatter: scatterOf(mixes),
    rows,
    load,
    blockLoad: typicalBlockLoad(folds),
    loadings: loadingsIn(folds),
    briskness: briskness(whole),
    onePattern: isOnePattern(whole),
    effectiveFolds: effectiveCount(mixes),
  };
}

/** How much worse the partners do on data that they have not seen, for the typical gauge. Near 1, more would add little. */
export function novelty({ heldOut, partners }: Baseline): number {
  return median(heldOut.map(({ residualSquares }, k) => residualSquares / partners.unexplained[k]));
}

function wellCoveredGauges(segments: readonly Segment[]): number[] {
  const loadWith = (gauges: number[]): number =>
    sumOf(segments, (segment) => (hasGauges(segment, gauges) ? segment.load : 0));
  const ranked = [...new Set(segments.flatMap((segment) => segment.gauges))]
    .map((gauge) => ({ gauge, load: loadWith([gauge]) }))
    .sort((a, b) => b.load - a.load)
    .map(({ gauge }) => gauge);
  const needed = MIN_LOAD_KEPT * loadWith([]);
  while (loadWith(ranked) < needed) ranked.pop();
  return ranked.sort((a, b) => a - b);
}

/** The squared entries of a matrix of rank one add up to its squared trace. */
export function isOnePattern({ products, gauges, load }: Segment): boolean {
  let squares = 0;
  let next = 0;
  for (let a = 0; a < gauges.length; a++) {
    for (let b = 0; b <= a; b++) squares += (a === b ? 1 : 2) * products[next++] ** 2;
  }
  return squares > ONE_PATTERN_SHARE * (load * gauges.length) ** 2;
}

/** The load of a typical loaded block. A mean would be set by the few heaviest. */
function typicalBlockLoad(segments: readonly Segment[]): number {
  const loads = segments.map(({ load, loadSquares }) => loadSquares / load).sort((a, b) => b - a);
  return loads[Math.floor(loads.length / 3)];
}

/** How many separate crossings or lifts some segments are worth. One of half the typical load counts in full. */
export function loadingsIn(segments: readonly Segment[]): number {
  const fullLoad = typicalBlockLoad(segments) / 2;
  const blocks = ({ load, loadSquares }: Segment): number => Math.min(load / fullLoad, load ** 2 / loadSquares);
  return sumOf(segments, (segment) => briskness(segment) * blocks(segment));
}
