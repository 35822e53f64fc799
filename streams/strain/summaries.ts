import { point } from '../model/measurements/define.js';
import { strainSummary, temperatureSummary } from '../model/measurements/service.js';
import type { DetectorContext } from '../model/messages.js';
import type { ScreenedWindow } from '../model/screened.js';
import { type Extent, extendChannel } from '../model/series.js';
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
  const { temperatureChannels } = context.settings;
  for (const series of window.series)
    if (!series.fault || series.fault === 'saturated') extendChannel(state.channels, series);
  for (const series of raw.series)
    if (temperatureChannels.includes(series.channel)) extendChannel(state.channels, series);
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
