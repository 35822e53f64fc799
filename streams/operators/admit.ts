import type { MonoTypeOperatorFunction } from 'rxjs';
import { InputError } from '../model/input-error.js';
import { LIMITS } from '../model/limits.js';
import { sliceSeries } from '../model/series.js';
import { channelValues, frameEndMs, type StrainFrame, samplesIn } from '../model/strain.js';
import type { Emit, StrainMessage } from '../strain/messages.js';
import { handle } from './handle.js';

/** Past this many separate spans, the narrowest gap between two is taken as covered. */
const MAX_SPANS = 8192;

/** Channels that have always arrived together, and the time that they cover. */
interface Coverage {
  channelCount: number;
  /** Start and end of each span, in time order. */
  spans: [number, number][];
}

export interface AdmitState {
  coverages: Coverage[];
  coverageOf: Map<string, number>;
  /** Readings left out because their time was covered already. */
  repeats: number;
}

export function createAdmitState(): AdmitState {
  return { coverages: [], coverageOf: new Map(), repeats: 0 };
}

/** Turns frames into readings, less those for a channel and time already seen, however they are cut. */
export function admit(state: AdmitState): MonoTypeOperatorFunction<StrainMessage> {
  return handle<AdmitState, StrainMessage>(state, { frame: (_, { frame }, emit) => admitFrame(state, frame, emit) });
}

function admitFrame(state: AdmitState, frame: StrainFrame, emit: Emit): void {
  const { startMs, sampleRateHz } = frame;
  for (const [coverage, columns] of groupByCoverage(state, frame)) {
    state.repeats += samplesIn(frame) * columns.length;
    for (const [from, to] of cover(coverage, frame)) {
      state.repeats -= (to - from) * columns.length;
      const series = columns.map((column) =>
        sliceSeries(
          { channel: frame.channels[column], startMs, sampleRateHz, values: channelValues(frame, column) },
          from,
          to,
        ),
      );
      emit({ type: 'readings', series });
    }
  }
}

/** The frame's columns by coverage. Channels that part company here get a coverage of their own. */
function groupByCoverage(state: AdmitState, frame: StrainFrame): [Coverage, number[]][] {
  const groups = new Map<number | undefined, number[]>();
  for (const [column, channel] of frame.channels.entries()) {
    const index = state.coverageOf.get(channel);
    const columns = groups.get(index);
    if (columns) columns.push(column);
    else groups.set(index, [column]);
  }
  const channelCount = state.coverageOf.size + (groups.get(undefined)?.length ?? 0);
  if (channelCount > LIMITS.channels) {
    throw new InputError(`channels: ${channelCount} in one structure; the limit is ${LIMITS.channels}`, 'channels');
  }
  return Array.from(groups, ([index, columns]) => {
    const shared = index === undefined ? undefined : state.coverages[index];
    if (shared?.channelCount === columns.length) return [shared, columns];
    if (shared) shared.channelCount -= columns.length;
    const own: Coverage = { channelCount: columns.length, spans: shared?.spans.map((span) => [...span]) ?? [] };
    for (const column of columns) state.coverageOf.set(frame.channels[column], state.coverages.length);
    state.coverages.push(own);
    return [own, columns];
  });
}

/** Adds the frame's time to the coverage, and returns the ranges of its readings that are new. */
function cover({ spans }: Coverage, frame: StrainFrame): [number, number][] {
  const samples = samplesIn(frame);
  const halfPeriodMs = 500 / frame.sampleRateHz;
  const indexAt = (timeMs: number): number =>
    Math.max(0, Math.min(samples, Math.round((timeMs - frame.startMs) / (2 * halfPeriodMs))));
  const merged: [number, number] = [frame.startMs, frameEndMs(frame)];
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
