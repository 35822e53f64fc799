import type { MonoTypeOperatorFunction } from 'rxjs';
import { type Extent, emptyExtent, extend, seriesEndMs } from '../model/series.js';
import { handle } from '../operators/handle.js';
import type { StrainMessage } from './messages.js';

/** Every valid reading accepted so far, whatever became of it later. */
export interface TotalsState {
  channels: Map<string, Extent>;
  firstSampleMs?: number;
  /** The end of the newest frame. */
  lastSampleMs?: number;
}

export function tally(state: TotalsState): MonoTypeOperatorFunction<StrainMessage> {
  return handle<TotalsState, StrainMessage>(state, {
    readings: (_, message, emit) => {
      for (const { channel, values } of message.series) {
        state.channels.set(channel, extend(state.channels.get(channel) ?? emptyExtent(), values));
      }
      const [first] = message.series;
      state.firstSampleMs = Math.min(state.firstSampleMs ?? first.startMs, first.startMs);
      state.lastSampleMs = Math.max(state.lastSampleMs ?? first.startMs, seriesEndMs(first));
      emit(message);
    },
    'reset-totals': (_, message, emit) => {
      state.channels.clear();
      state.firstSampleMs = undefined;
      emit(message);
    },
  });
}
