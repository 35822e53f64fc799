import type { MonoTypeOperatorFunction } from 'rxjs';
import {
  appendBlock,
  type Block,
  copyBlock,
  emptyBlock,
  readingsBefore,
  seriesOf,
  sliceBlock,
} from '../model/block.js';
import { createLoggers, inArrivalOrder, type LoggerKind, type Loggers, loggersOf } from '../model/loggers.js';
import { measured } from '../model/measures.js';
import { periodMs } from '../model/series.js';
import { WINDOW_MS } from '../model/strain.js';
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
  /** Each logger's readings so far. The next window uses the same memory, unless that was kept. */
  parts: Loggers<Block>;
}

export type WindowState = Record<Lane, OpenWindow>;

const PART: LoggerKind<Block> = { create: emptyBlock, narrow: copyBlock };

export function createWindowState(): WindowState {
  const never = Number.NEGATIVE_INFINITY;
  const open = (): OpenWindow => ({
    startMs: never,
    endMs: never,
    filledMs: never,
    continues: false,
    parts: createLoggers(),
  });
  return { live: open(), backfill: open() };
}

/** The same state without the room that is not filled yet. */
export function trimWindows({ live, backfill }: WindowState): WindowState {
  const trim = (open: OpenWindow): OpenWindow => ({
    ...open,
    parts: { ...open.parts, all: open.parts.all.map((part) => copyBlock(part)) },
  });
  return { live: trim(live), backfill: trim(backfill) };
}

export function filledParts({ parts }: OpenWindow): Block[] {
  return parts.all.filter(({ length }) => length > 0);
}

/**
 * Cuts ordered readings into windows of event time, counted from the start of each record. A window's readings last
 * only until it has been handled.
 */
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

function fill(open: OpenWindow, { lane, fromMs, untilMs, blocks }: Stretch, emit: Emit): void {
  if (blocks.length === 0) {
    open.filledMs = untilMs;
    return;
  }
  if (Math.abs(fromMs - open.filledMs) > Math.max(BREAK_MS, 0.75 * periodMs(blocks[0]))) {
    close(open, lane, emit);
    Object.assign(open, { startMs: fromMs, endMs: fromMs + WINDOW_MS, continues: false });
  }
  let rest = blocks;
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
function takeWithin(open: OpenWindow, pieces: Block[]): Block[] {
  const rest: Block[] = [];
  for (const piece of pieces) {
    const count = readingsBefore(piece, open.endMs);
    if (count < piece.length) rest.push(sliceBlock(piece, count));
    if (count > 0) gather(open, sliceBlock(piece, 0, count));
  }
  return rest;
}

export function gather({ parts }: OpenWindow, piece: Block): void {
  appendBlock(loggersOf(parts, piece.channels, PART)[0], piece, WINDOW_MS);
}

/** Closes the window at its full length, and opens the one that holds `nextMs`. */
function closeWhole(open: OpenWindow, lane: Lane, nextMs: number, emit: Emit): void {
  open.filledMs = open.endMs;
  close(open, lane, emit);
  open.startMs = open.endMs + Math.max(0, Math.floor((nextMs - open.endMs) / WINDOW_MS)) * WINDOW_MS;
  open.endMs = open.startMs + WINDOW_MS;
}

function close(open: OpenWindow, lane: Lane, emit: Emit): void {
  const filled = filledParts(open);
  if (filled.length === 0) return;
  const blocks = filled.map((part) => ({ ...part }));
  for (const part of filled) part.length = 0;
  const series =
    blocks.length === 1
      ? seriesOf(blocks[0])
      : inArrivalOrder(open.parts, blocks.flatMap(seriesOf), ({ channel }) => channel);
  const keep = (spares: Block[]): Block[] => {
    for (const [index, part] of filled.entries()) {
      const spare = spares[index]?.values;
      part.values = spare?.length === part.values.length ? spare : new Float64Array(part.values.length);
    }
    return blocks;
  };
  const { startMs, filledMs: endMs, continues } = open;
  open.startMs = endMs;
  open.continues = true;
  emit({ type: 'window', lane, window: { startMs, endMs, continues, series: series.map(measured) }, keep });
}
