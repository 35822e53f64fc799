import type { MonoTypeOperatorFunction } from 'rxjs';
import { joinSeries, periodMs, readingsBefore, sliceSeries } from '../model/series.js';
import { type Series, WINDOW_MS } from '../model/strain.js';
import type { Emit, Lane, StrainMessage, Stretch } from '../strain/messages.js';
import { handle } from './handle.js';

/** A gap in every channel that is longer than this, and than a sample, ends a record. */
const BREAK_MS = 500;

interface OpenWindow {
  startMs: number;
  /** Where the window will end if the record goes on. */
  endMs: number;
  filledMs: number;
  continues: boolean;
  /** Every channel seen keeps its entry, and so its place in the order. */
  pieces: Map<string, Series[]>;
}

export type WindowState = Record<Lane, OpenWindow>;

export function createWindowState(): WindowState {
  const never = Number.NEGATIVE_INFINITY;
  const open = (): OpenWindow => ({
    startMs: never,
    endMs: never,
    filledMs: never,
    continues: false,
    pieces: new Map(),
  });
  return { live: open(), backfill: open() };
}

/** Cuts ordered readings into windows of event time, counted from the start of each record. */
export function window(state: WindowState): MonoTypeOperatorFunction<StrainMessage> {
  return handle<WindowState, StrainMessage>(state, {
    stretch: (_, stretch, emit) => fill(state[stretch.lane], stretch, emit),
    pause: (_, pause, emit) => {
      close(state.backfill, 'backfill', emit);
      close(state.live, 'live', emit);
      emit(pause);
    },
  });
}

function fill(open: OpenWindow, { lane, fromMs, untilMs, series }: Stretch, emit: Emit): void {
  if (series.length === 0) {
    open.filledMs = untilMs;
    return;
  }
  if (Math.abs(fromMs - open.filledMs) > Math.max(BREAK_MS, 0.75 * periodMs(series[0]))) {
    close(open, lane, emit);
    Object.assign(open, { startMs: fromMs, endMs: fromMs + WINDOW_MS, continues: false });
  }
  let rest = series;
  while (rest.length > 0) {
    rest = takeWithin(open, rest);
    if (rest.length === 0) break;
    closeWhole(open, lane, Math.min(...rest.map((piece) => piece.startMs)), emit);
  }
  open.filledMs = untilMs;
  if (untilMs >= open.endMs) {
    closeWhole(open, lane, untilMs, emit);
    open.filledMs = untilMs;
  }
}

/** Adds what belongs to the open window, and returns the rest. */
function takeWithin(open: OpenWindow, pieces: Series[]): Series[] {
  const rest: Series[] = [];
  for (const piece of pieces) {
    const count = readingsBefore(piece, open.endMs);
    if (count < piece.values.length) rest.push(sliceSeries(piece, count));
    if (count === 0) continue;
    const taken = sliceSeries(piece, 0, count);
    const earlier = open.pieces.get(piece.channel);
    if (earlier) earlier.push(taken);
    else open.pieces.set(piece.channel, [taken]);
  }
  return rest;
}

/** Closes the window at its full length, and opens the one that holds `nextMs`. */
function closeWhole(open: OpenWindow, lane: Lane, nextMs: number, emit: Emit): void {
  open.filledMs = open.endMs;
  close(open, lane, emit);
  open.startMs = open.endMs + Math.max(0, Math.floor((nextMs - open.endMs) / WINDOW_MS)) * WINDOW_MS;
  open.endMs = open.startMs + WINDOW_MS;
}

function close(open: OpenWindow, lane: Lane, emit: Emit): void {
  const filled = [...open.pieces.values()].filter((pieces) => pieces.length > 0);
  if (filled.length === 0) return;
  const series = joinSeries(filled);
  for (const pieces of filled) pieces.length = 0;
  const { startMs, filledMs: endMs, continues } = open;
  open.startMs = endMs;
  open.continues = true;
  emit({ type: 'window', lane, window: { startMs, endMs, continues, series } });
}
