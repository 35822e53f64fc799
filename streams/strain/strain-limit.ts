import type { StrainLimitFinding } from '../model/findings/service.js';
import type { DetectorContext } from '../model/messages.js';
import type { ScreenedSeries, ScreenedWindow } from '../model/screened.js';
import { periodMs } from '../model/series.js';
import { type StructureSettings, settingsOfGauge } from '../model/settings/index.js';

/** The condition ends once readings have stayed under this share of the limit for the off-delay. */
const DEADBAND = 0.9;
const OFF_DELAY_MS = 60_000;

export type StrainLimitState = Map<string, { finding: StrainLimitFinding; lastHighMs: number }>;

export function checkStrainLimits(state: StrainLimitState, window: ScreenedWindow, context: DetectorContext): void {
  const { settings } = context;
  if (state.size === 0 && !hasAnyLimit(settings)) return;
  for (const series of window.series) {
    // A true overload can drive a gauge into saturation.
    if (series.fault && series.fault !== 'saturated') continue;
    const limit = settingsOfGauge(settings, series.channel).strainLimitMicrostrain ?? settings.strainLimitMicrostrain;
    if (limit === undefined && !state.has(series.channel)) continue;
    const finding = judge(state, series, limit ?? Number.POSITIVE_INFINITY, window.endMs);
    if (finding) context.emit({ type: 'finding', finding });
  }
}

function hasAnyLimit(settings: StructureSettings): boolean {
  return [settings, ...Object.values(settings.gauges)].some((own) => own.strainLimitMicrostrain !== undefined);
}

function judge(
  state: StrainLimitState,
  series: ScreenedSeries,
  limit: number,
  endMs: number,
): StrainLimitFinding | undefined {
  const { channel, values } = series;
  const { samples, min, max } = series.measures;
  if (samples === 0) return undefined;
  const peak = max >= -min ? max : min;
  const open = state.get(channel);
  if (!open) {
    if (Math.abs(peak) <= limit) return undefined;
    const atMs = series.startMs + values.findIndex((value) => Math.abs(value) > limit) * periodMs(series);
    const finding: StrainLimitFinding = {
      kind: 'strain-limit',
      subject: channel,
      channel,
      atMs,
      updatedMs: endMs,
      active: true,
      peakMicrostrain: peak,
      limitMicrostrain: limit,
    };
    state.set(channel, { finding, lastHighMs: endMs });
    return finding;
  }
  // Backfill may step back in time, and an update must still be the later one.
  const updatedMs = Math.max(endMs, open.finding.updatedMs + 1);
  if (Math.abs(peak) > DEADBAND * limit) open.lastHighMs = endMs;
  if (Math.abs(peak) > Math.abs(open.finding.peakMicrostrain)) {
    open.finding = { ...open.finding, updatedMs, peakMicrostrain: peak };
    return open.finding;
  }
  if (Math.abs(endMs - open.lastHighMs) < OFF_DELAY_MS) return undefined;
  state.delete(channel);
  return { ...open.finding, updatedMs, active: false };
}
