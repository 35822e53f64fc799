import type { MonoTypeOperatorFunction } from 'rxjs';
import { periodMs, readingsBefore, seriesEndMs, sliceSeries } from '../model/series.js';
import type { Series } from '../model/strain.js';
import type { Uptime } from '../model/uptime.js';
import type { StageState } from '../stage.js';
import type { Emit, StrainMessage } from '../strain/messages.js';
import { handle } from './handle.js';

/** A gap this short is clock jitter, and nothing will come to fill it. */
const JITTER_MS = 20;
/** A channel this far behind the others is not waited for until it sends again. */
const ABSENT_AFTER_MS = 600_000;
/** A live stream that leaps this far past the wall clock has a wrong time. */
const CLOCK_LEAP_MS = 600_000;
const MAX_HELD_READINGS = 8_000_000;

interface Queue {
  /** In time order, with the uptime at which each arrived. */
  held: { series: Series; arrivedMs: number }[];
  newestEndMs: number;
}

export interface OrderState {
  queues: Map<string, Queue>;
  /** Everything before this has been passed on. What comes for an earlier time is backfill. */
  releasedMs: number;
  heldReadings: number;
  backfilled: number;
  /** The uptime of the last arrival, until a pause follows it. */
  lastArrivalMs?: number;
}

type Host = StageState & { order: OrderState; uptime: Uptime };

export function createOrderState(): OrderState {
  return { queues: new Map(), releasedMs: Number.NEGATIVE_INFINITY, heldReadings: 0, backfilled: 0 };
}

/**
 * Merges the readings of all loggers into time order. Data with no gap before it goes through at once. Other data
 * waits until it is `lateBoundS` older than the newest, or has waited that long.
 */
export function order(host: Host): MonoTypeOperatorFunction<StrainMessage> {
  return handle<Host, StrainMessage>(host, {
    readings: (_, { series }, emit) => receive(host, series, emit),
    tick: (_, tick, emit) => {
      releaseOverdue(host, emit);
      emit(tick);
    },
    flush: (_, __, emit) => flush(host, emit),
    baseline: (_, command, emit) => {
      flush(host, emit);
      emit(command);
    },
  });
}

function receive(host: Host, arrivals: Series[], emit: Emit): void {
  const { order: state, uptime, settings } = host;
  const [{ startMs }] = arrivals;
  // All of one arrival share their times.
  const lateCount = readingsBefore(arrivals[0], state.releasedMs - JITTER_MS);
  for (const series of arrivals) hold(state, series, lateCount, uptime.elapsedMs);
  state.lastArrivalMs = uptime.elapsedMs;

  if (lateCount > 0) {
    const series = arrivals.map((arrival) => sliceSeries(arrival, 0, lateCount));
    state.backfilled += lateCount * series.length;
    emit({ type: 'stretch', lane: 'backfill', fromMs: startMs, untilMs: seriesEndMs(series[0]), series });
  }
  if (state.heldReadings > MAX_HELD_READINGS) release(state, seriesEndMs(arrivals[0]), emit);
  else if (!leapsAhead(host, startMs)) release(state, startMs - settings.lateBoundS * 1000, emit);
}

function hold(state: OrderState, arrival: Series, lateCount: number, arrivedMs: number): void {
  let queue = state.queues.get(arrival.channel);
  if (!queue) {
    queue = { held: [], newestEndMs: Number.NEGATIVE_INFINITY };
    state.queues.set(arrival.channel, queue);
  }
  queue.newestEndMs = Math.max(queue.newestEndMs, seriesEndMs(arrival));
  if (lateCount === arrival.values.length) return;
  const series = sliceSeries(arrival, lateCount);
  let place = queue.held.length;
  while (place > 0 && queue.held[place - 1].series.startMs > series.startMs) place--;
  if (place === queue.held.length) queue.held.push({ series, arrivedMs });
  else queue.held.splice(place, 0, { series, arrivedMs });
  state.heldReadings += series.values.length;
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
  for (const { held } of state.queues.values()) {
    for (const { series, arrivedMs } of held) {
      if (arrivedMs < dueMs && !leapsAhead(host, series.startMs)) untilMs = Math.max(untilMs, seriesEndMs(series));
    }
  }
  release(state, untilMs, emit);
}

function flush({ order: state }: Host, emit: Emit): void {
  let untilMs = state.releasedMs;
  for (const queue of state.queues.values()) untilMs = Math.max(untilMs, queue.newestEndMs);
  release(state, untilMs, emit);
  state.lastArrivalMs = undefined;
  emit({ type: 'pause' });
}

/** Passes on all that lies before `forcedMs`, then all that every awaited channel has with no gap. */
function release(state: OrderState, forcedMs: number, emit: Emit): void {
  while (state.heldReadings > 0) {
    let firstStartMs = Number.POSITIVE_INFINITY;
    for (const { held } of state.queues.values()) {
      if (held.length > 0) firstStartMs = Math.min(firstStartMs, held[0].series.startMs);
    }
    const nextIsInOrder = firstStartMs <= state.releasedMs + JITTER_MS;
    if (!nextIsInOrder && firstStartMs > forcedMs && !allContinue(state)) return;
    const fromMs = Math.max(state.releasedMs, firstStartMs);
    const untilMs = endOfStretch(state, fromMs, forcedMs);
    if (untilMs === undefined) return;
    emit({ type: 'stretch', lane: 'live', fromMs, untilMs, series: takeUntil(state, untilMs) });
  }
}

/** Whether a slow logger's next reading is the one that was due. */
function allContinue(state: OrderState): boolean {
  return [...state.queues.values()].every(({ held }) => held.length > 0 && startsBy(held[0].series, state.releasedMs));
}

function startsBy(series: Series, timeMs: number): boolean {
  return series.startMs - timeMs <= Math.max(JITTER_MS, periodMs(series) * 0.999);
}

/** How far the same pieces run on from `fromMs`, or undefined while a channel must be waited for. */
function endOfStretch(state: OrderState, fromMs: number, forcedMs: number): number | undefined {
  let untilMs = Number.POSITIVE_INFINITY;
  for (const { held, newestEndMs } of state.queues.values()) {
    const next = held[0]?.series;
    if (next && startsBy(next, fromMs)) untilMs = Math.min(untilMs, seriesEndMs(next));
    else if (!next && newestEndMs > fromMs) untilMs = Math.min(untilMs, newestEndMs);
    else if (next || newestEndMs > fromMs - ABSENT_AFTER_MS) {
      if (forcedMs <= fromMs) return undefined;
      untilMs = Math.min(untilMs, forcedMs, next?.startMs ?? forcedMs);
    }
  }
  return Math.max(fromMs, untilMs);
}

function takeUntil(state: OrderState, untilMs: number): Series[] {
  const taken: Series[] = [];
  for (const { held } of state.queues.values()) {
    if (held.length === 0) continue;
    const { series } = held[0];
    const count = readingsBefore(series, untilMs);
    if (count === 0) continue;
    taken.push(sliceSeries(series, 0, count));
    if (count === series.values.length) held.shift();
    else held[0].series = sliceSeries(series, count);
    state.heldReadings -= count;
  }
  state.releasedMs = untilMs;
  return taken;
}
