import type { Aligned } from './align.js';
import { type Cuts, type LabelledNetwork, WINDOW_POINTS } from './network.js';
import { CELL_M, type Points, type Profile } from './profile.js';
import { interpolate, mean, sampleAt, tabulate } from './series.js';

/** The paper cuts this many points around the damage, which give 341 windows. */
export const CUT_POINTS = 390;

/** The readings of a pass around one cell of the deck, at the pass's full resolution and in the deck's direction. */
export function cutAround(
  points: Points,
  profile: Profile,
  aligned: Aligned,
  cell: number,
  spacingM: number,
): Float64Array {
  const centreM = profile.startM + (sampleAt(aligned.sourceCells, cell - aligned.first) + 0.5) * CELL_M;
  const offsets = points.positionM.map((positionM) => (positionM - centreM) / spacingM);
  const cut = interpolate(offsets, points.heightMm, -CUT_POINTS / 2, CUT_POINTS);
  return aligned.reversed ? cut.reverse() : cut;
}

/** Equation 1 of the paper, with one range for every class. */
export function minMaxScaled(cutMm: Float64Array, { minMm, maxMm }: Pick<Cuts, 'minMm' | 'maxMm'>): Float32Array {
  return Float32Array.from(cutMm, (heightMm) => (heightMm - minMm) / (maxMm - minMm));
}

export function windowsOf(series: Float32Array): Float32Array[] {
  return Array.from({ length: series.length - WINDOW_POINTS + 1 }, (_, i) => series.subarray(i, i + WINDOW_POINTS));
}

/** The class with the highest mean probability over all windows of a cut. */
export function classifyCut(cutMm: Float64Array, network: LabelledNetwork): number {
  const probabilities = network.scan(minMaxScaled(cutMm, network.cuts));
  const { length: classCount } = network.cuts.classes;
  const means = tabulate(classCount, (label) => mean(probabilities.filter((_, i) => i % classCount === label)));
  return means.indexOf(Math.max(...means));
}
