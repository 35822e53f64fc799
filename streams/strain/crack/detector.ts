import type { DetectorContext } from '../../model/messages.js';
import type { NormalisedWindow } from '../../operators/normalise.js';
import { completeBaseline, learn } from './learning.js';
import { asOneBlock, merge, peakRms, segmentOf } from './segment.js';
import { type CrackState, startWatch } from './state.js';
import { judgeEveryHorizon, watchBlock } from './watch.js';

/** About one crossing or one movement of a crane. */
const BLOCK_MS = 10_000;
/** A block in which no gauge moves this much, in microstrain, is idle on any structure. */
const IDLE_RMS = 0.3;

/** Learns the baseline or judges against it, and emits crack findings and scores. */
export function detectCracks(state: CrackState, window: NormalisedWindow, context: DetectorContext): void {
  if (!window.continues) endRecord(state, context);
  state.latestMs = window.endMs;
  noteUnresponsive(state, window);
  const gauges = window.channels.map((channel) => gaugeNumber(state, channel));
  if (window.rows === 0 || gauges.length < 2) return;
  const added = segmentOf(window.startMs, window.endMs, gauges, window.values, window.rows);
  state.block = state.block ? asOneBlock(merge([state.block, added])) : added;
  if (state.block.toMs - state.block.fromMs > 0.99 * BLOCK_MS) endBlock(state, context);
}

/** Judges what is left when data pauses or ends, so that the last triggered record need not wait for another. */
export function endRecord(state: CrackState, context: DetectorContext): void {
  endBlock(state, context);
  if (state.phase.watch) judgeEveryHorizon(state, state.phase.watch, context);
}

function endBlock(state: CrackState, context: DetectorContext): void {
  const { block, phase } = state;
  state.block = undefined;
  if (!block || block.gauges.length < 2 || !Number.isFinite(block.loadSquares) || peakRms(block) < IDLE_RMS) return;
  if (phase.watch) {
    watchBlock(state, phase.watch, block, context);
    return;
  }
  learn(phase.learning, block);
  const baseline = completeBaseline(phase.learning, block.toMs, context.settings.crack.baselineS);
  if (baseline) startWatch(state, baseline);
}

function gaugeNumber(state: CrackState, channel: string): number {
  const known = state.channels.indexOf(channel);
  return known >= 0 ? known : state.channels.push(channel) - 1;
}

function noteUnresponsive({ unresponsiveSinceMs }: CrackState, window: NormalisedWindow): void {
  for (const channel of unresponsiveSinceMs.keys()) {
    if (window.channels.includes(channel)) unresponsiveSinceMs.delete(channel);
  }
  for (const channel of window.unresponsive) {
    if (!unresponsiveSinceMs.has(channel)) unresponsiveSinceMs.set(channel, window.startMs);
  }
}
