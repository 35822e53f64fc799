import { DAY_MS } from '../../model/time.js';
import { type Baseline, fitBaseline, isOnePattern, loadingsIn, novelty } from './baseline.js';
import { marginOf } from './margin.js';
import { median, sumOf } from './matrix.js';
import { compact, merge, peakRms, restrict, type Segment, segmentsToKeep } from './segment.js';

/** A baseline in the making. */
export interface Learning {
  segments: Segment[];
  /** True if only an operator may close it. */
  heldOpen: boolean;
  fromMs?: number;
  toMs: number;
  /** The time for which there was data, idle or not. */
  recordedMs: number;
  /** The recorded time at which to fit it again, to see whether it is complete. */
  nextCheckMs: number;
  /** From 0 to 1. It never goes back. */
  progress: number;
}

/** A block in which no gauge moves this much, in microstrain, is idle on any structure. */
const IDLE_RMS = 0.3;
/** So is one with less than this share of a typical loaded block's load. */
export const IDLE_SHARE = 0.01;
/** One load pattern, repeated without pause as on a test rig, is learned in this time. */
const REPEATED_MS = 220_000;
/** Loading is without pause if blocks of equal load would fill this share of the time. */
const STEADY_SHARE = 0.85;
const BLOCK_MS = 10_000;
/** Anything else needs this long, which is more than a load test's triggered records add up to, and this many loadings. */
const VARIED_MS = 480_000;
const VARIED_LOADINGS = 20;
/** The baseline has seen enough variety once unseen parts fit nearly as well as seen ones... */
const SETTLED_NOVELTY = 1.25;
/** ...a demand that eases as time passes, so that every loaded structure gets a baseline within hours. */
const PATIENCE_MS = 2 * 3_600_000;
/** While the typical gauge's margin is above this, more data is worth waiting for, up to `SHARPENING_MS`. */
const SHARP_MARGIN = 0.05;
const SHARPENING_MS = 20 * 60_000;
/** Below this, in microstrain, the structure may have seen only wind. A day of it is taken as its working load. */
const WORKING_RMS = 3;
/** Partners must explain this share of two gauges, or the gauges show only noise. */
const MIN_EXPLAINED = 0.5;
const CHECK_GROWTH = 1.1;
const ALMOST_DONE = 0.95;

export function createLearning(heldOpen: boolean): Learning {
  return { segments: [], heldOpen, toMs: 0, recordedMs: 0, nextCheckMs: 0, progress: 0 };
}

/** Whether a block is long enough to stand by itself. */
export function isFullBlock({ fromMs, toMs }: Segment): boolean {
  return toMs - fromMs > 0.99 * BLOCK_MS;
}

export function isIdle(block: Segment): boolean {
  return block.gauges.length < 2 || !Number.isFinite(block.loadSquares) || peakRms(block) < IDLE_RMS;
}

/** Adds a block, and forgets what has since turned out to be idle. */
export function learn(learning: Learning, block: Segment): void {
  learning.fromMs ??= block.fromMs;
  learning.toMs = block.toMs;
  learning.recordedMs += block.toMs - block.fromMs;
  if (isIdle(block)) return;
  const segments = [...learning.segments, block];
  // The third strongest sets the scale, so that a glitch or two cannot make everything else look idle.
  const strong = segments.map(({ load, rows }) => load / rows).sort((a, b) => b - a)[2] ?? 0;
  learning.segments = segments.filter(({ load, rows }) => load / rows >= IDLE_SHARE * strong);
  compactFolds(learning.segments);
}

/** A baseline with more data, all of which must have its gauges. */
export function extendBaseline(baseline: Baseline, added: Segment[]): Baseline {
  const folds = [...baseline.folds, ...added.map((segment) => restrict(segment, baseline.gauges))];
  compactFolds(folds);
  return fitBaseline(folds) ?? baseline;
}

function compactFolds(segments: Segment[]): void {
  compact(segments, segmentsToKeep(segments[0].gauges.length), (a, b) => a.load + b.load);
}

/** The finished baseline, once it has run for `fixedS`, or without that has seen enough loading and variety. */
export function completeBaseline(learning: Learning, fixedS?: number): Baseline | undefined {
  const { segments, fromMs = 0, toMs, heldOpen } = learning;
  if (segments.length === 0) return undefined;

  const progress = fixedS === undefined ? progressOf(learning) : (toMs - fromMs) / (1000 * fixedS);
  learning.progress = Math.max(learning.progress, ALMOST_DONE * Math.min(1, progress));
  if (progress < 1 || heldOpen || learning.recordedMs < learning.nextCheckMs) return undefined;
  learning.nextCheckMs = learning.recordedMs * CHECK_GROWTH;
  const baseline = fitLoaded(segments);
  if (!baseline || fixedS !== undefined) return baseline;
  const settled = novelty(baseline) <= SETTLED_NOVELTY + (learning.recordedMs / PATIENCE_MS) ** 2;
  return settled && (isSharp(baseline) || learning.recordedMs >= SHARPENING_MS) ? baseline : undefined;
}

function isSharp(baseline: Baseline): boolean {
  const margins = baseline.gauges.map((_, place) => marginOf(baseline, place, { share: 1, growth: 1 }));
  return baseline.onePattern || median(margins) <= SHARP_MARGIN;
}

/** The baseline of some segments, if their gauges move together as they do under load and not under noise. */
export function fitLoaded(segments: Segment[]): Baseline | undefined {
  const baseline = fitBaseline(segments);
  const explained = baseline?.heldOut.filter(
    ({ residualSquares }, k) => residualSquares < (1 - MIN_EXPLAINED) * baseline.squares[k],
  );
  return explained && explained.length >= 2 ? baseline : undefined;
}

/** The share that it has seen of the least time and loading that will do. */
function progressOf({ segments, recordedMs }: Learning): number {
  if (segments.every((segment) => peakRms(segment) < WORKING_RMS)) return recordedMs / DAY_MS;
  const blocks = sumOf(segments, ({ load }) => load) ** 2 / sumOf(segments, ({ loadSquares }) => loadSquares);
  const steady = blocks * BLOCK_MS > STEADY_SHARE * recordedMs;
  if (steady && isOnePattern(merge(segments))) return recordedMs / REPEATED_MS;
  const needed = VARIED_LOADINGS / (recordedMs > PATIENCE_MS ? 2 : 1);
  return Math.min(recordedMs / VARIED_MS, loadingsIn(segments) / needed);
}
