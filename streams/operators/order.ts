import type { MonoTypeOperatorFunction } from 'rxjs';
import { type Block, blockEndMs, copyBlock, readingsBefore, sliceBlock } from '../model/block.js';
import { createLoggers, type Logger, type LoggerKind, type Loggers, loggersOf } from '../model/loggers.js';
import { periodMs } from '../model/series.js';
import type { Uptime } from '../model/uptime.js';
import type { StageState } from '../stage.js';
import type { Emit, StrainMessage } from '../strain/messages.js';
import { handle } from './handle.js';

/** A gap this short is clock jitter, and nothing will come to fill it. */
const JITTER_MS = 20;
/** A logger this far behind the others is not waited for until it sends again. */
const ABSENT_AFTER_MS = 600_000;
/** A live stream that leaps this far past the wall clock has a wrong time. */
const CLOCK_LEAP_MS = 600_000;
const MAX_HELD_READINGS = 8_000_000;

interface Queue extends Logger {
  /** In time order, with the uptime at which each arrived. */
  held: { block: Block; arrivedMs: number }[];
  newestEndMs: number;
}

export interface OrderState {
  queues: Loggers<Queue>;
  /** Everything before this has been passed on. What comes for an earlier time is backfill. */
  releasedMs: number;
  heldReadings: number;
  backfilled: number;
  /** The uptime of the last arrival, until a pause follows it. */
  lastArrivalMs?: number;
}

type Host = StageState & { order: OrderState; uptime: Uptime };

const QUEUE: LoggerKind<Queue> = {
  create: (channels) => ({ channels, held: [], newestEndMs: Number.NEGATIVE_INFINITY }),
  narrow: ({ held, newestEndMs }, channels) => ({
    channels,
    held: held.map(({ block, arrivedMs }) => ({ block: copyBlock(block, channels), arrivedMs })),
    newestEndMs,
  }),
};

export function createOrderState(): OrderState {
  return { queues: createLoggers(), releasedMs: Number.NEGATIVE_INFINITY, heldReadings: 0, backfilled: 0 };
}

/**
 * Merges the readings of all loggers into time order. Data with no gap before it goes through at once. Other data
 * waits until it is `lateBoundS` older than the newest, or has waited that long.
 */
export function order(host: Host): MonoTypeOperatorFunction<StrainMessage> {
  const afterFlush = (_: Host, command: StrainMessage, emit: Emit): void => {
    flush(host, emit);
    emit(command);
  };
  return handle<Host, StrainMessage>(host, {
    readings: (_, { block }, emit) => receive(host, block, emit),
    tick: (_, tick, emit) => {
      releaseOverdue(host, emit);
      emit(tick);
    },
    flush: (_, __, emit) => flush(host, emit),
    baseline: afterFlush,
    'reset-totals': afterFlush,
  });
}

export function heldBlocks({ queues }: OrderState): Block[] {
  return queues.all.flatMap(({ held }) => held.map(({ block }) => block));
}

function receive(host: Host, arrival: Block, emit: Emit): void {
  const { order: state, uptime, settings } = host;
  const { startMs, channels } = arrival;
  const [queue] = loggersOf(state.queues, channels, QUEUE);
  queue.newestEndMs = Math.max(queue.newestEndMs, blockEndMs(arrival));
  state.lastArrivalMs = uptime.elapsedMs;
  const lateCount = readingsBefore(arrival, state.releasedMs - JITTER_MS);
  const timely = { block: sliceBlock(arrival, lateCount), arrivedMs: uptime.elapsedMs };
  if (lateCount < arrival.length) hold(state, queue, timely);
  try {
    if (lateCount > 0) backfill(state, sliceBlock(arrival, 0, lateCount), emit);
    if (state.heldReadings > MAX_HELD_READINGS) release(state, blockEndMs(arrival), emit);
    else if (!leapsAhead(host, startMs)) release(state, startMs - settings.lateBoundS * 1000, emit);
  } finally {
    // The sender may use its memory again, so what has to wait is copied.
    if (queue.held.lastIndexOf(timely) >= 0) timely.block = copyBlock(timely.block);
  }
}

function hold(state: OrderState, { held }: Queue, arrival: Queue['held'][number]): void {
  let place = held.length;
  while (place > 0 && held[place - 1].block.startMs > arrival.block.startMs) place--;
  if (place === held.length) held.push(arrival);
  else held.splice(place, 0, arrival);
  state.heldReadings += arrival.block.length * arrival.block.channels.length;
}

function backfill(state: OrderState, block: Block, emit: Emit): void {
  state.backfilled += block.length * block.channels.length;
  emit({ type: 'stretch', lane: 'backfill', fromMs: block.startMs, untilMs: blockEndMs(block), blocks: [block] });
}

/** Following a wrong time would turn the true stream into backfill, and blind the crack detector until then. */
function leapsAhead({ order: state, uptime }: Host, startMs: number): boolean {
  const streamIsLive = Math.abs(state.releasedMs - uptime.nowMs) < CLOCK_LEAP_MS;
  return streamIsLive && startMs - Math.max(state.releasedMs, uptime.nowMs) > CLOCK_LEAP_MS;
}

function releaseOverdue(host: Host, emit: Emit): void {
  const { order: state, uptime, settings } = host;
  if (state.lastArrivalMs === undefined) return;
  const dueMs = uptime.elapsedMs - settings.lateBoundS * 1000;
  if (state.lastArrivalMs < dueMs) {
    flush(host, emit);
    return;
  }
  let untilMs = state.releasedMs;
  for (const { held } of state.queues.all) {
    for (const { block, arrivedMs } of held) {
      if (arrivedMs < dueMs && !leapsAhead(host, block.startMs)) untilMs = Math.max(untilMs, blockEndMs(block));
    }
  }
  release(state, untilMs, emit);
}

function flush({ order: state }: Host, emit: Emit): void {
  let untilMs = state.releasedMs;
  for (const queue of state.queues.all) untilMs = Math.max(untilMs, queue.newestEndMs);
  release(state, untilMs, emit);
  state.lastArrivalMs = undefined;
  emit({ type: 'pause' });
}

/** Passes on all that lies before `forcedMs`, then all that every awaited logger has with no gap. */
function release(state: OrderState, forcedMs: number, emit: Emit): void {
  while (state.heldReadings > 0) {
    let firstStartMs = Number.POSITIVE_INFINITY;
    for (const { held } of state.queues.all) {
      if (held.length > 0) firstStartMs = Math.min(firstStartMs, held[0].block.startMs);
    }
    const nextIsInOrder = firstStartMs <= state.releasedMs + JITTER_MS;
    if (!nextIsInOrder && firstStartMs > forcedMs && !allContinue(state)) return;
    const fromMs = Math.max(state.releasedMs, firstStartMs);
    const untilMs = endOfStretch(state, fromMs, forcedMs);
    if (untilMs === undefined) return;
    emit({ type: 'stretch', lane: 'live', fromMs, untilMs, blocks: takeUntil(state, untilMs) });
  }
}

/** Whether a slow logger's next reading is the one that was due. */
function allContinue(state: OrderState): boolean {
  return state.queues.all.every(({ held }) => held.length > 0 && startsBy(held[0].block, state.releasedMs));
}

function startsBy(block: Block, timeMs: number): boolean {
  return block.startMs - timeMs <= Math.max(JITTER_MS, periodMs(block) * 0.999);
}

/** How far the same pieces run on from `fromMs`, or undefined while a logger must be waited for. */
function endOfStretch(state: OrderState, fromMs: number, forcedMs: number): number | undefined {
  let untilMs = Number.POSITIVE_INFINITY;
  for (const { held, newestEndMs } of state.queues.all) {
    const next = held[0]?.block;
    if (next && startsBy(next, fromMs)) untilMs = Math.min(untilMs, blockEndMs(next));
    else if (!next && newestEndMs > fromMs) untilMs = Math.min(untilMs, newestEndMs);
    else if (next || newestEndMs > fromMs - ABSENT_AFTER_MS) {
      if (forcedMs <= fromMs) return undefined;
      untilMs = Math.min(untilMs, forcedMs, next?.startMs ?? forcedMs);
    }
  }
  return Math.max(fromMs, untilMs);
}

function takeUntil(state: OrderState, untilMs: number): Block[] {
  const taken: Block[] = [];
  for (const { held } of state.queues.all) {
    if (held.length === 0) continue;
    const { block } = held[0];
    const count = readingsBefore(block, untilMs);
    if (count === 0) continue;
    taken.push(sliceBlock(block, 0, count));
    if (count === block.length) held.shift();
    else held[0].block = sliceBlock(block, count);
    state.heldReadings -= count * block.channels.length;
  }
  state.releasedMs = untilMs;
  return taken;
}
