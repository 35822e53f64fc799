import { type CrackFinding, VIRTUAL_PARTNER } from '../../model/findings/crack.js';
import type { Span } from './horizons.js';
import type { Scene } from './inquiry.js';
import { separate } from './logistic.js';
import { sumOf } from './matrix.js';
import { type ChangePoint, scatterOf } from './points.js';
import { type Segment, squaresOf } from './segment.js';

/** A pair's points, as [partner, gauge] root mean squares in microstrain, and the fit between them. */
export interface PairPlot {
  baseline: number[][];
  current: number[][];
  accuracy: number;
  /** The decision line is `gauge = slope * partner`. Null when there is none. */
  slope: number | null;
}

/** Enough to fit and draw any pair of gauges. Each list has a row for each of `channels`. */
export interface PairEvidence {
  channels: string[];
  /** Each gauge's root mean square in each part of the baseline, in microstrain. */
  baseline: number[][];
  /** The same for the latest data. The row of a gauge that is set aside is empty. */
  current: number[][];
  minChange: number;
}

/** A real pair's ratio moves with the load's position, so its margin is this many times its baseline scatter. */
const PAIR_MARGIN_DEVIATIONS = 3;
const PAIRS_IN_FINDING = 8;

export function rounded(value: number): number {
  return Number(value.toPrecision(4));
}

export function pairEvidence({ baseline, channels, settings }: Scene, current: Span[]): PairEvidence {
  const amplitudes = (segments: Segment[]): number[][] =>
    baseline.gauges.map((gauge) => {
      const row = segments.map((segment) => rounded(Math.sqrt(squaresOf(segment, gauge) / segment.rows)));
      return row.some(Number.isNaN) ? [] : row;
    });
  return {
    channels,
    baseline: amplitudes(baseline.folds),
    current: amplitudes(current.map(({ segment }) => segment)),
    minChange: settings.crack.minChange,
  };
}

/** The logistic regression for two gauges, given by their places in `evidence.channels`. */
export function plotPair(evidence: PairEvidence, gauge: number, partner: number): PairPlot {
  const pointsOf = (rows: number[][]): number[][] =>
    rows[gauge].map((y, i) => [rows[partner][i], y]).filter(([x, y]) => x > 0 && y > 0);
  const baseline = pointsOf(evidence.baseline);
  const current = pointsOf(evidence.current);
  const ratio = sumOf(baseline, ([, y]) => y) / sumOf(baseline, ([x]) => x);
  const changes = (points: number[][]): ChangePoint[] =>
    points.map(([x, y]) => ({ change: Math.log(y / x / ratio), weight: x * y }));
  const before = changes(baseline);
  const margin = Math.max(evidence.minChange, PAIR_MARGIN_DEVIATIONS * scatterOf(before));
  const { accuracy, boundary } = separate(before, changes(current), margin);
  return { baseline, current, accuracy, slope: Number.isNaN(boundary) ? null : ratio * Math.exp(boundary) };
}

/** The accuracy of every pair of gauges, as a symmetric matrix. A gauge with itself gets 0.5. */
export function pairAccuracies(evidence: PairEvidence): number[][] {
  const lower = evidence.channels.map((_, a) => Array.from({ length: a }, (_, b) => plotPair(evidence, a, b).accuracy));
  return lower.map((_, a) => lower.map((_, b) => (a === b ? 0.5 : lower[Math.max(a, b)][Math.min(a, b)])));
}

/** A gauge's accuracy with its virtual partner, and then with the real gauges that show its change best. */
export function pairsOf(evidence: PairEvidence, place: number, accuracy: number): CrackFinding['pairs'] {
  const real = evidence.channels
    .flatMap((partner, other) =>
      other === place ? [] : { partner, accuracy: plotPair(evidence, place, other).accuracy },
    )
    .sort((a, b) => b.accuracy - a.accuracy);
  return [{ partner: VIRTUAL_PARTNER, accuracy }, ...real.slice(0, PAIRS_IN_FINDING)];
}
