import { point } from '../model/measurements/define.js';
import { strainSummary, temperatureSummary } from '../model/measurements/service.js';
import type { DetectorContext } from '../model/messages.js';
import type { ScreenedWindow } from '../model/screened.js';
import { type Extent, emptyExtent, extend } from '../model/series.js';
import type { StrainWindow } from '../model/strain.js';

const SUMMARY_MS = 60_000;

/** The minute of history that is being gathered. */
export interface SummaryState {
  startMs: number;
  channels: Map<string, Extent>;
}

export function summarise(
  state: SummaryState,
  window: ScreenedWindow,
  raw: StrainWindow,
  context: DetectorContext,
): void {
  if (!window.continues) endSummary(state, context);
  if (state.channels.size === 0) state.startMs = window.startMs;
  const gauges = window.series.filter(({ fault }) => !fault || fault === 'saturated');
  const temperatures = raw.series.filter(({ channel }) => context.settings.temperatureChannels.includes(channel));
  for (const { channel, values } of [...gauges, ...temperatures]) {
    state.channels.set(channel, extend(state.channels.get(channel) ?? emptyExtent(), values));
  }
  if (window.endMs - state.startMs >= SUMMARY_MS) endSummary(state, context);
}

export function endSummary(state: SummaryState, { settings, emit }: DetectorContext): void {
  for (const [channel, { samples, min, max, sum }] of state.channels) {
    if (samples === 0) continue;
    const mean = sum / samples;
    emit({
      type: 'point',
      point: settings.temperatureChannels.includes(channel)
        ? point(temperatureSummary, state.startMs, { mean }, channel)
        : point(strainSummary, state.startMs, { min, max, mean, peak: Math.max(max, -min), samples }, channel),
    });
  }
  state.channels.clear();
}
