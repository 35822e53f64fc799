import { type Block, blockOf } from '../model/block.js';
import type { Logger, Loggers } from '../model/loggers.js';
import { emptyExtent } from '../model/series.js';
import type { Series } from '../model/strain.js';
import type { OrderState } from '../operators/order.js';
import { createWindowState, gather, type WindowState } from '../operators/window.js';
import type { Lane } from './messages.js';
import type { SilenceState } from './silence.js';
import type { StrainState } from './state.js';
import { totalsSoFar } from './totals.js';

/** Version 1 kept by channel what is now kept by logger, and its totals held the readings that wait for a window. */
interface StrainState1 extends Omit<StrainState, 'silence' | 'admit' | 'order' | 'window'> {
  silence: Omit<SilenceState, 'heard'> & { heard: Map<string, { uptimeMs: number; sampleMs: number }> };
  admit: { coverages: { spans: [number, number][] }[]; coverageOf: Map<string, number>; repeats: number };
  order: Omit<OrderState, 'queues'> & {
    queues: Map<string, { held: { series: Series; arrivedMs: number }[]; newestEndMs: number }>;
  };
  window: Record<Lane, Omit<WindowState[Lane], 'parts'> & { pieces: Map<string, Series[]> }>;
}

export function upgradeFrom1(old: StrainState1): StrainState {
  const { coverages, coverageOf, repeats } = old.admit;
  /** Channels of one coverage have always arrived together, so their records differ only in their readings. */
  function byLogger<Old, Own>(records: Map<string, Old>, merge: (together: Old[]) => Own): Loggers<Own & Logger> {
    const entries = [...records];
    const all = [...new Set(entries.map(([channel]) => coverageOf.get(channel)))].map((coverage) => {
      const together = entries.filter(([channel]) => coverageOf.get(channel) === coverage);
      return { ...merge(together.map(([, record]) => record)), channels: together.map(([channel]) => channel) };
    });
    return { places: new Map(entries.map(([channel], place) => [channel, place])), all };
  }

  const queues = byLogger(old.order.queues, (together) => ({
    held: together[0].held.map(({ arrivedMs }, i) => ({
      block: stack(together.map(({ held }) => held[i].series)),
      arrivedMs,
    })),
    newestEndMs: together[0].newestEndMs,
  }));
  const window = createWindowState();
  for (const lane of ['live', 'backfill'] as const) {
    const { pieces, ...times } = old.window[lane];
    Object.assign(window[lane], times);
    const { all } = byLogger(pieces, (together) => ({
      blocks: together[0].map((_, i) => stack(together.map((own) => own[i]))),
    }));
    for (const block of all.flatMap(({ blocks }) => blocks)) gather(window[lane], block);
  }
  const state = {
    ...old,
    silence: { ...old.silence, heard: byLogger(old.silence.heard, ([heard]) => heard) },
    admit: { coverages: byLogger(coverageOf, ([index]) => ({ spans: coverages[index].spans })), repeats },
    order: { ...old.order, queues },
    window,
  };
  const waiting = totalsSoFar({ ...state, totals: { channels: new Map() } }).channels;
  for (const [channel, extent] of state.totals.channels) {
    const { samples, sum } = waiting.get(channel) ?? emptyExtent();
    extent.samples -= samples;
    extent.sum -= sum;
  }
  return state;
}

/** Version 2 did not tell odd folds or noise from the rest of a residual, so its baseline keeps its wider margins. */
export function upgradeFrom2(state: StrainState): StrainState {
  const { phase, latestMs } = state.crack;
  for (const gauge of phase.watch?.baseline.heldOut ?? []) {
    Object.assign(gauge, { ordinarySquares: gauge.residualSquares, noiseSquares: 0 });
  }
  for (const { silence } of Object.values(state.lanes).flatMap(({ health }) => [...health.gauges.values()])) {
    if (silence) Object.assign(silence, { sinceMs: latestMs, missedPeriods: 0 });
  }
  return state;
}

function stack(series: Series[]): Block {
  const [{ startMs, sampleRateHz }] = series;
  const values = Float64Array.from(series.flatMap((one) => [...one.values]));
  return blockOf({ startMs, sampleRateHz, channels: series.map(({ channel }) => channel), values });
}
