import type { MonoTypeOperatorFunction } from 'rxjs';
import { type Block, blockEndMs, blockOf, copyBlock, sliceBlock } from '../model/block.js';
import { createLoggers, type Logger, type LoggerKind, type Loggers, loggersOf } from '../model/loggers.js';
import { sameItems } from '../model/same-items.js';
import type { Emit, StrainMessage } from '../strain/messages.js';
import { handle } from './handle.js';

/** Past this many separate spans, the narrowest gap between two is taken as covered. */
const MAX_SPANS = 8192;

/** The time that a logger's readings cover. */
interface Coverage extends Logger {
  /** Start and end of each span, in time order. */
  spans: [number, number][];
}

export interface AdmitState {
  coverages: Loggers<Coverage>;
  /** Readings left out because their time was covered already. */
  repeats: number;
}

const COVERAGE: LoggerKind<Coverage> = {
  create: (channels) => ({ channels, spans: [] }),
  narrow: ({ spans }, channels) => ({ channels, spans: spans.map((span) => [...span]) }),
};

export function createAdmitState(): AdmitState {
  return { coverages: createLoggers(), repeats: 0 };
}

/** Turns frames into blocks of one logger each, less the readings for a channel and time already seen, however they are cut. */
export function admit(state: AdmitState): MonoTypeOperatorFunction<StrainMessage> {
  return handle<AdmitState, StrainMessage>(state, {
    frame: (_, { frame }, emit) => admitBlock(state, blockOf(frame), emit),
  });
}

function admitBlock(state: AdmitState, whole: Block, emit: Emit): void {
  for (const coverage of loggersOf(state.coverages, whole.channels, COVERAGE)) {
    const { channels } = coverage;
    const block = sameItems(channels, whole.channels) ? whole : copyBlock(whole, channels);
    state.repeats += block.length * channels.length;
    for (const [from, to] of cover(coverage, block)) {
      state.repeats -= (to - from) * channels.length;
      emit({ type: 'readings', block: sliceBlock(block, from, to) });
    }
  }
}

/** Adds the block's time to the coverage, and returns the ranges of its readings that are new. */
function cover({ spans }: Coverage, block: Block): [number, number][] {
  const samples = block.length;
  const halfPeriodMs = 500 / block.sampleRateHz;
  const indexAt = (timeMs: number): number =>
    Math.max(0, Math.min(samples, Math.round((timeMs - block.startMs) / (2 * halfPeriodMs))));
  const merged: [number, number] = [block.startMs, blockEndMs(block)];
  const last = spans.findLastIndex(([startMs]) => startMs < merged[1] + halfPeriodMs);
  const first = spans.findLastIndex(([, endMs]) => endMs <= merged[0] - halfPeriodMs) + 1;

  const fresh: [number, number][] = [];
  let next = 0;
  for (const [startMs, endMs] of spans.splice(first, last + 1 - first, merged)) {
    if (indexAt(startMs) > next) fresh.push([next, indexAt(startMs)]);
    next = Math.max(next, indexAt(endMs));
    merged[0] = Math.min(merged[0], startMs);
    merged[1] = Math.max(merged[1], endMs);
  }
  if (next < samples) fresh.push([next, samples]);
  if (spans.length > MAX_SPANS) closeNarrowestGap(spans);
  return fresh;
}

function closeNarrowestGap(spans: [number, number][]): void {
  const gapAfter = (index: number): number => spans[index + 1][0] - spans[index][1];
  let narrowest = 0;
  // The newest gaps are the likeliest to be filled yet.
  for (let index = 1; index < spans.length / 2; index++) if (gapAfter(index) < gapAfter(narrowest)) narrowest = index;
  spans.splice(narrowest, 2, [spans[narrowest][0], spans[narrowest + 1][1]]);
}
