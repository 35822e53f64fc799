import type { Pass } from '../model/pass.js';
import { median } from './series.js';

/** Every pass is averaged onto cells of this length. */
export const CELL_M = 0.01;
/** Nothing is judged that lies wholly this near to an end: the trolley starts there, and crosses onto the deck. */
export const END_CELLS = 25;

const SHORTEST_PASS_M = 2;
const LONGEST_PASS_M = 2500;
const WIDEST_SPACING_M = 0.5;
const LONGEST_ROLLBACK_M = 0.05;
/** A hole is this many usual spacings or more. One up to `LONGEST_HOLE_M` is bridged. */
const HOLE_SPACINGS = 4;
const LONGEST_HOLE_M = 0.25;
/** This many equal readings in a row are a frozen sensor, unless the pass often repeats a reading anyway. */
const FROZEN_POINTS = 6;
const FROZEN_REPEAT_SHARE = 0.02;
const LARGEST_READING_MM = 1e6;

export interface Profile {
  /** Where the first cell starts, as the pass itself says. */
  startM: number;
  /** The usual distance between the pass's own points. */
  spacingM: number;
  heightsMm: Float64Array;
  /** Runs of cells, as [first, end), that are interpolated over missing readings. */
  holes: [number, number][];
}

/** Why a pass cannot be judged. */
export interface Fault {
  reason: string;
}

export interface Points {
  positionM: number[];
  heightMm: number[];
}

export function readPass(pass: Pass): { points: Points; profile: Profile } | Fault {
  const ordered = orderedPoints(pass);
  if ('reason' in ordered) return ordered;
  const points = withoutFrozenRuns(ordered);
  const { positionM } = points;
  const startM = positionM[0];
  const lengthM = positionM.length > 1 ? positionM[positionM.length - 1] - startM : 0;
  if (lengthM < SHORTEST_PASS_M || lengthM > LONGEST_PASS_M) {
    return { reason: `it covers ${metres(lengthM)}, and a pass must cover ${SHORTEST_PASS_M} to ${LONGEST_PASS_M} m` };
  }
  const stepsM = positionM.slice(1).map((position, i) => position - positionM[i]);
  const spacingM = median(stepsM);
  if (spacingM > WIDEST_SPACING_M) {
    return { reason: `its points are ${metres(spacingM)} apart, and at most ${WIDEST_SPACING_M} m can be used` };
  }
  const holes: Profile['holes'] = [];
  for (const [i, stepM] of stepsM.entries()) {
    if (stepM < HOLE_SPACINGS * Math.max(spacingM, CELL_M)) continue;
    if (stepM > LONGEST_HOLE_M) {
      return { reason: `readings are missing or frozen for ${metres(stepM)} after ${metres(positionM[i])}` };
    }
    holes.push([Math.floor((positionM[i] - startM) / CELL_M), Math.ceil((positionM[i + 1] - startM) / CELL_M)]);
  }
  return { points, profile: { startM, spacingM, heightsMm: cellMeans(points, Math.floor(lengthM / CELL_M)), holes } };
}

export function metres(valueM: number): string {
  return `${valueM.toFixed(2)} m`;
}

/** The valid points by rising position, less those taken while the trolley stood still. */
function orderedPoints({ positionM, spacingM, deflectionMm }: Pass): Points | Fault {
  const positionOf = (i: number): number => positionM?.[i] ?? i * spacingM;
  const valid: number[] = [];
  for (let i = 0; i < deflectionMm.length; i++) {
    if (Math.abs(deflectionMm[i]) < LARGEST_READING_MM && Number.isFinite(positionOf(i))) valid.push(i);
  }
  if (positionOf(valid[0]) > positionOf(valid[valid.length - 1])) valid.reverse();
  const points: Points = { positionM: [], heightMm: [] };
  let reachedM = Number.NEGATIVE_INFINITY;
  for (const i of valid) {
    if (positionOf(i) < reachedM - LONGEST_ROLLBACK_M) {
      return { reason: `its positions turn back between ${metres(positionOf(i))} and ${metres(reachedM)}` };
    }
    if (positionOf(i) <= reachedM) continue;
    reachedM = positionOf(i);
    points.positionM.push(reachedM);
    points.heightMm.push(deflectionMm[i]);
  }
  return points;
}

function withoutFrozenRuns(points: Points): Points {
  const { heightMm } = points;
  const frozen = new Uint8Array(heightMm.length);
  let runs = 0;
  let shortRepeats = 0;
  for (let first = 0, end = 1; first < heightMm.length; first = end++) {
    while (heightMm[end] === heightMm[first]) end++;
    runs++;
    if (end - first >= FROZEN_POINTS) frozen.fill(1, first, end);
    else if (end - first > 1) shortRepeats++;
  }
  // Rounded readings repeat by themselves, and so do those of a level deck measured without noise.
  if (shortRepeats > FROZEN_REPEAT_SHARE * runs || 2 * runs < heightMm.length) return points;
  const isLive = (_: number, i: number): boolean => !frozen[i];
  return { positionM: points.positionM.filter(isLive), heightMm: heightMm.filter(isLive) };
}

/** The mean over each cell of the line through the points, so that dense points average their noise away. */
function cellMeans({ positionM, heightMm }: Points, cells: number): Float64Array {
  const means = new Float64Array(cells);
  for (let i = 1; i < positionM.length; i++) {
    const from = (positionM[i - 1] - positionM[0]) / CELL_M;
    const to = (positionM[i] - positionM[0]) / CELL_M;
    for (let cell = Math.floor(from); cell < Math.min(to, cells) && to > from; cell++) {
      const left = Math.max(from, cell);
      const right = Math.min(to, cell + 1);
      const share = ((left + right) / 2 - from) / (to - from);
      means[cell] += (right - left) * (heightMm[i - 1] + share * (heightMm[i] - heightMm[i - 1]));
    }
  }
  return means;
}
