import type { MonoTypeOperatorFunction } from 'rxjs';
import { seriesOf } from '../model/block.js';
import { measured } from '../model/measures.js';
import { type Extent, extendChannel, seriesEndMs } from '../model/series.js';
import type { MeasuredSeries } from '../model/strain.js';
import { handle } from '../operators/handle.js';
import { heldBlocks, type OrderState } from '../operators/order.js';
import { filledParts, type WindowState } from '../operators/window.js';
import type { StrainMessage } from './messages.js';

/** Every valid reading of the windows so far, whatever became of it later. */
export interface TotalsState {
  channels: Map<string, Extent>;
  firstSampleMs?: number;
  /** The end of the newest readings. */
  lastSampleMs?: number;
}

type Host = { totals: TotalsState; order: OrderState; window: WindowState };

export function tally(state: TotalsState): MonoTypeOperatorFunction<StrainMessage> {
  return handle<TotalsState, StrainMessage>(state, {
    window: (_, message, emit) => {
      count(state, message.window.series);
      emit(message);
    },
    'reset-totals': (_, message, emit) => {
      state.channels.clear();
      state.firstSampleMs = undefined;
      emit(message);
    },
  });
}

/** The totals of every reading accepted, those that are not yet in a closed window included. */
export function totalsSoFar({ totals, order, window }: Host): TotalsState {
  const copy = { ...totals, channels: new Map(Array.from(totals.channels, ([name, extent]) => [name, { ...extent }])) };
  for (const block of [...filledParts(window.live), ...filledParts(window.backfill), ...heldBlocks(order)]) {
    count(copy, seriesOf(block).map(measured));
  }
  return copy;
}

function count(totals: TotalsState, all: MeasuredSeries[]): void {
  let { firstSampleMs = Number.POSITIVE_INFINITY, lastSampleMs = Number.NEGATIVE_INFINITY } = totals;
  for (const series of all) {
    extendChannel(totals.channels, series);
    firstSampleMs = Math.min(firstSampleMs, series.startMs);
    lastSampleMs = Math.max(lastSampleMs, seriesEndMs(series));
  }
  totals.firstSampleMs = firstSampleMs;
  totals.lastSampleMs = lastSampleMs;
}
