import { median, sumOf } from './matrix.js';
import { compare, learnPartners, type Partners, type Response, responseOf } from './partners.js';
import { capLoad, hasGauges, merge, restrict, type Segment, toMatrix } from './segment.js';

/** A gauge's change against its partner over one stretch of time, weighted by the partner's sum of squares. */
export interface ChangePoint {
  change: number;
  weight: number;
}

/** How one gauge behaved in parts of the baseline that its partner was not learned from. */
export interface HeldOut {
  /** One for each fold. */
  points: ChangePoint[];
  /** The root mean square of their changes. */
  scatter: number;
  partnerSquares: number;
  residualSquares: number;
}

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
}

/** With fewer, held-out parts say too little about a gauge's scatter. */
export const MIN_FOLDS = 4;
/** Gauges are left out until the segments that have all the others hold this share of the load. */
const MIN_LOAD_KEPT = 0.5;
/** No fold weighs more than this many typical ones. */
const FOLD_LOAD_CAP = 2;

/** Learns the partners, and holds out each segment in turn to see how well they do. Undefined if there is too little. */
export function fitBaseline(segments: readonly Segment[]): Baseline | undefined {
  const gauges = wellCoveredGauges(segments);
  const complete = segments.filter((segment) => hasGauges(segment, gauges));
  if (gauges.length < 2 || complete.length < MIN_FOLDS) return undefined;
  const typicalLoad = complete.map(({ load }) => load).sort((a, b) => b - a)[complete.length >> 2];
  const folds = complete.map((segment) => capLoad(restrict(segment, gauges), FOLD_LOAD_CAP * typicalLoad));
  const { fromMs, toMs, rows, load, loadSquares } = merge(folds);
  const matrices = folds.map((fold) => toMatrix(fold, gauges));
  const total = matrices[0].map((_, i) => sumOf(matrices, (matrix) => matrix[i]));
  const size = gauges.length;
  const partners = learnPartners(total, size);
  const responses = matrices.map((matrix) => {
    const rest = total.map((product, i) => product - matrix[i]);
    const comparison = compare(learnPartners(rest, size), matrix);
    return gauges.map((_, k) => responseOf(comparison, k));
  });
  const heldOut = gauges.map((_, k) =>
    summarise(
      responses.map((fold) => fold[k]),
      partners.unexplained[k],
    ),
  );
  return {
    fromMs,
    toMs,
    gauges,
    folds,
    partners,
    heldOut,
    squares: gauges.map((_, k) => total[k * size + k]),
    rows,
    load,
    blockLoad: loadSquares / load,
    effectiveFolds: load ** 2 / sumOf(folds, (fold) => fold.load ** 2),
  };
}

/** How much worse the partners do on data that they have not seen, for the typical gauge. Near 1, more would add little. */
export function novelty({ heldOut, partners }: Baseline): number {
  return median(heldOut.map(({ residualSquares }, k) => residualSquares / partners.unexplained[k]));
}

function summarise(responses: Response[], unexplained: number): HeldOut {
  const points = responses.map(({ change, partnerSquares }) => ({ change, weight: partnerSquares }));
  const partnerSquares = sumOf(points, ({ weight }) => weight);
  return {
    points,
    scatter: Math.sqrt(sumOf(points, ({ change, weight }) => weight * change * change) / partnerSquares),
    partnerSquares,
    residualSquares: Math.max(
      unexplained,
      sumOf(responses, (response) => response.residualSquares),
    ),
  };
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
