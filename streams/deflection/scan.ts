import type { Guess } from './fit.js';
import { bandOf, type Network, normaliseBand, RESIDUAL_CLASSES, type ResidualClass } from './network.js';
import { type Noise, SCALE_POINTS, stepsFor } from './noise.js';
import { clamp, tabulate } from './series.js';

/** The network sees a defect at the floor as this many times the noise, however quiet the trolley. */
const FLOOR_NOISES = 6;
export const LIKELY = 0.5;
/** A proposal is the likeliest window within this many points. */
const PEAK_POINTS = 4;
/** A window speaks for a shape whose centre is within this many points of its own. */
const NEAR_POINTS = 3;

/** A residual at one scale, as the network takes it. */
export interface Band {
  step: number;
  series: Float32Array;
}

/** The network's class probabilities for the window around each point of a band. */
export interface Scan {
  step: number;
  probabilities: Float32Array;
}

export function bandsOf(residualMm: Float64Array, noise: Noise, floorMm: number): Band[] {
  return stepsFor(residualMm.length)
    .slice(0, noise.bandsMm.length)
    .map((step, i) => ({
      step,
      series: normaliseBand(bandOf(residualMm, step), Math.max(noise.bandsMm[i], floorMm / FLOOR_NOISES)),
    }));
}

export function classify(bands: Band[], network: Network): Scan[] {
  return bands.map(({ step, series }) => ({ step, probabilities: network.scan(series) }));
}

/** The places, and the scales, at which the network sees something. */
export function proposalsOf(scans: Scan[]): Guess[] {
  return scans.flatMap((scan) => {
    const scores = scoresOf(scan);
    const proposals: Guess[] = [];
    for (let point = 0; point < scores.length; point++) {
      if (scores[point] < LIKELY) continue;
      const near = scores.subarray(Math.max(0, point - PEAK_POINTS), point + PEAK_POINTS + 1);
      if (near.some((score) => score > scores[point])) continue;
      proposals.push({ centre: (point + 0.5) * scan.step - 0.5, width: SCALE_POINTS * scan.step });
      point += PEAK_POINTS;
    }
    return proposals;
  });
}

/** The network's highest probability of a class at a cell, over all scales. */
export function probabilityAt(scans: Scan[], cell: number, name: ResidualClass): number {
  const column = RESIDUAL_CLASSES.indexOf(name);
  let highest = 0;
  for (const { step, probabilities } of scans) {
    const centre = Math.floor(cell / step);
    for (let point = centre - NEAR_POINTS; point <= centre + NEAR_POINTS; point++) {
      highest = Math.max(highest, probabilities[point * RESIDUAL_CLASSES.length + column] ?? 0);
    }
  }
  return highest;
}

/** For each cell, the highest probability at any scale that it is not intact. */
export function scoreCurve(scans: Scan[], cells: number): Float64Array {
  const curve = new Float64Array(cells);
  for (const scan of scans) {
    const scores = scoresOf(scan);
    for (let cell = 0; cell < cells; cell++) {
      curve[cell] = Math.max(curve[cell], scores[clamp(Math.floor(cell / scan.step), 0, scores.length - 1)]);
    }
  }
  return curve;
}

function scoresOf({ probabilities }: Scan): Float64Array {
  const classes = RESIDUAL_CLASSES.length;
  return tabulate(probabilities.length / classes, (point) => 1 - probabilities[point * classes]);
}
