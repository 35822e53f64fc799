import { type Baseline, fitBaseline, novelty } from './baseline.js';
import { sumOf } from './matrix.js';
import { compact, merge, peakRms, type Segment, segmentsToKeep } from './segment.js';

/** A baseline in the making. */
export interface Learning {
  segments: Segment[];
  /** True if only an operator may close it. */
  heldOpen: boolean;
  /** The number of loadings at which to see again whether it is complete. */
  nextCheck: number;
  /** From 0 to 1. It never goes back. */
  progress: number;
  fromMs?: number;
}

/** A block with less than this share of a typical loaded block's power is idle. */
export const IDLE_SHARE = 0.01;
/** One load pattern, repeated without pause as on a test rig, is learned from this many loaded blocks. */
const REPEATED_LOADINGS = 22;
/** Anything else needs at least this many, and is closed at the latest after `MAX_LOADINGS`. */
const VARIED_LOADINGS = 36;
const MAX_LOADINGS = 400;
/** The baseline has seen enough variety once unseen parts fit nearly as well as seen ones. */
const SETTLED_NOVELTY = 1.25;
/** Below this, in microstrain, the structure may have seen only wind; a day of it is taken as its working load. */
const WORKING_RMS = 3;
const DAY_MS = 86_400_000;
/** The typical gauge's partner must explain this share of it, or the gauges show only noise. */
const MIN_EXPLAINED = 0.5;
const CHECK_GROWTH = 1.1;

export function createLearning(heldOpen: boolean): Learning {
  return { segments: [], heldOpen, nextCheck: REPEATED_LOADINGS, progress: 0 };
}

/** Adds a block, and forgets what has since turned out to be idle. */
export function learn(learning: Learning, block: Segment): void {
  learning.fromMs ??= block.fromMs;
  const segments = [...learning.segments, block];
  // The third strongest sets the scale, so that a glitch or two cannot make everything else look idle.
  const strong = segments.map(({ load, rows }) => load / rows).sort((a, b) => b - a)[2] ?? 0;
  learning.segments = segments.filter(({ load, rows }) => load / rows >= IDLE_SHARE * strong);
  compactFolds(learning.segments);
}

export function compactFolds(segments: Segment[]): void {
  compact(segments, segmentsToKeep(segments[0].gauges.length), (a, b) => a.load + b.load);
}

/** The finished baseline, once it has run for `fixedS`, or without that has seen enough loading and variety. */
export function completeBaseline(learning: Learning, nowMs: number, fixedS?: number): Baseline | undefined {
  const elapsedMs = nowMs - (learning.fromMs ?? nowMs);
  if (fixedS !== undefined) {
    learning.progress = Math.min(0.99, elapsedMs / (1000 * fixedS));
    return elapsedMs >= 1000 * fixedS && !learning.heldOpen ? fitBaseline(learning.segments) : undefined;
  }
  const { segments } = learning;
  const loadings = sumOf(segments, ({ load }) => load) ** 2 / sumOf(segments, ({ loadSquares }) => loadSquares);
  advance(learning, loadings / (2 * VARIED_LOADINGS));
  if (loadings < learning.nextCheck || learning.heldOpen) return undefined;
  learning.nextCheck = Math.min(loadings * CHECK_GROWTH, loadings + MAX_LOADINGS);
  const baseline = fitBaseline(segments);
  if (!baseline || !showsLoad(baseline)) return undefined;
  const total = merge(baseline.folds);
  if (Math.max(...baseline.folds.map(peakRms)) < WORKING_RMS && elapsedMs < DAY_MS) return undefined;
  const settled = (SETTLED_NOVELTY - 1) / Math.max(novelty(baseline) - 1, 1e-9);
  const needed = isOnePattern(total) ? REPEATED_LOADINGS : VARIED_LOADINGS;
  return loadings >= MAX_LOADINGS || (loadings >= needed && settled >= 1) ? baseline : undefined;
}

/** Whether the gauges move together, as they do under load and not under noise. */
export function showsLoad({ heldOut, squares }: Baseline): boolean {
  const unexplained = heldOut.map(({ residualSquares }, k) => residualSquares / squares[k]);
  return unexplained.filter((share) => share < 1 - MIN_EXPLAINED).length >= 2;
}

function advance(learning: Learning, progress: number): void {
  learning.progress = Math.max(learning.progress, Math.min(0.99, progress / Math.hypot(1, progress)));
}

/** The squared entries of a matrix of rank one add up to its squared trace. */
function isOnePattern({ products, gauges, load }: Segment): boolean {
  let squares = 0;
  let next = 0;
  for (let a = 0; a < gauges.length; a++) {
    for (let b = 0; b <= a; b++) squares += (a === b ? 1 : 2) * products[next++] ** 2;
  }
  return squares > 0.97 * (load * gauges.length) ** 2;
}
