import type { ScreenedWindow } from '../model/screened.js';
import type { CraneSettings } from '../model/settings/fatigue.js';
import type { Series } from '../model/strain.js';
import type { LiftRules } from './lifts.js';

export interface LoadSignal {
  series: Series;
  rules: LiftRules;
}

/** A spreader or a grab can weigh this share of the rated load. */
const MAX_TARE_SHARE = 0.35;

/** What weighs lifts in this window: the load channel if the crane has one, or else its calibrated gauges. */
export function loadSignal(
  window: ScreenedWindow,
  crane: CraneSettings,
  hasLoadChannel: boolean,
): LoadSignal | undefined {
  const thresholdKg = crane.liftThreshold * crane.ratedLoadKg;
  if (hasLoadChannel) {
    const rules = { kgPerUnit: crane.kgPerLoadUnit, thresholdKg, maxTareKg: MAX_TARE_SHARE * crane.ratedLoadKg };
    return window.load && { series: window.load, rules };
  }
  const series = weightedSumKg(window, crane.loadGauges);
  return series && { series, rules: { kgPerUnit: 1, thresholdKg } };
}

/** On the first gauge's clock. Without every gauge the sum is wrong, so one silent or faulty gauge leaves none. */
function weightedSumKg(window: ScreenedWindow, gauges: CraneSettings['loadGauges']): Series | undefined {
  let sum: Series | undefined;
  for (const { channel, kgPerMicrostrain } of gauges) {
    const part = window.series.find((series) => series.channel === channel && !series.fault);
    if (!part) return undefined;
    sum ??= { ...part, values: new Float64Array(part.values.length) };
    const first = ((sum.startMs - part.startMs) * part.sampleRateHz) / 1000;
    const step = part.sampleRateHz / sum.sampleRateHz;
    for (let i = 0; i < sum.values.length; i++) {
      const nearest = Math.max(0, Math.min(Math.round(first + i * step), part.values.length - 1));
      sum.values[i] += kgPerMicrostrain * part.values[nearest];
    }
  }
  return sum;
}
