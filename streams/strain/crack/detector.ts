import type { DetectorContext } from '../../model/messages.js';
import { sameItems } from '../../model/same-items.js';
import type { NormalisedWindow } from '../../operators/normalise.js';
import { completeBaseline, isFullBlock, learn } from './learning.js';
import { addSegment, asOneBlock, isSlow, merge, type Segment, segmentOf } from './segment.js';
import { type CrackState, startWatch } from './state.js';
import { addLevels, MAX_GAUGES_WITH_SWINGS, swingOf } from './swings.js';
import { finishCrawl, judgeEveryHorizon, watchBlock } from './watch.js';

/** Learns the baseline or judges against it, and emits crack findings and scores. */
export function detectCracks(state: CrackState, window: NormalisedWindow, context: DetectorContext): void {
  if (!window.continues) {
    endRecord(state, context);
    state.levels = undefined;
    if (state.phase.watch) state.phase.watch.newRecord = true;
  }
  if (!window.continues || window.rows === 0) state.unbrokenSinceMs = undefined;
  state.unbrokenSinceMs ??= window.startMs;
  state.latestMs = window.endMs;
  noteUnresponsive(state, window);
  const gauges = numberGauges(state, window.channels);
  if (window.rows === 0 || gauges.length < 2) return;
  const added = segmentOf(window.startMs, window.endMs, gauges, window.values, window.rows);
  state.block = state.block ? extendBlock(state.block, added) : added;
  noteLevels(state, gauges, window.levels);
  if (isFullBlock(state.block)) endBlock(state, context);
}

/** Judges what is left when data pauses or ends, so that the last triggered record need not wait for another. */
export function endRecord(state: CrackState, context: DetectorContext): void {
  endBlock(state, context);
  if (state.phase.watch) finishCrawl(state, state.phase.watch, context);
  if (state.phase.watch) judgeEveryHorizon(state, state.phase.watch, context);
}

function extendBlock(block: Segment, added: Segment): Segment {
  return asOneBlock(sameItems(block.gauges, added.gauges) ? addSegment(block, added) : merge([block, added]));
}

function endBlock(state: CrackState, context: DetectorContext): void {
  const { block, levels, phase } = state;
  if (!block) return;
  state.block = undefined;
  if (levels?.gauges.length === block.gauges.length) block.swings = [swingOf(levels, isSlow(block))];
  if (phase.watch) {
    watchBlock(state, phase.watch, block, context);
    return;
  }
  learn(phase.learning, block);
  const { baselineS } = context.settings.crack;
  const baseline = completeBaseline(phase.learning, baselineS);
  if (!baseline) return;
  const watch = startWatch(state, baseline);
  if (baselineS === undefined) watch.maturingSinceMs = block.toMs;
}

function noteLevels(state: CrackState, gauges: number[], means: number[]): void {
  if (gauges.length > MAX_GAUGES_WITH_SWINGS) state.levels = undefined;
  else if (state.levels && sameItems(state.levels.gauges, gauges)) addLevels(state.levels, means);
  else state.levels = { gauges: [...gauges], windows: [means] };
}

/** It gives the baseline's own list where that is the same, so that later comparisons need not look into it. */
function numberGauges({ channels, phase }: CrackState, present: string[]): number[] {
  const gauges = present.map((channel, place) => {
    const known = channels[place] === channel ? place : channels.indexOf(channel);
    return known >= 0 ? known : channels.push(channel) - 1;
  });
  const usual = phase.watch?.baseline.gauges;
  return usual && sameItems(usual, gauges) ? usual : gauges;
}

function noteUnresponsive({ unresponsiveSinceMs }: CrackState, window: NormalisedWindow): void {
  for (const channel of unresponsiveSinceMs.keys()) {
    if (window.channels.includes(channel)) unresponsiveSinceMs.delete(channel);
  }
  for (const channel of window.unresponsive) {
    if (!unresponsiveSinceMs.has(channel)) unresponsiveSinceMs.set(channel, window.startMs);
  }
}
