import { type MonoTypeOperatorFunction, map } from 'rxjs';
import { readingsBefore } from '../model/series.js';
import { type StructureSettings, settingsOfGauge } from '../model/settings/index.js';
import type { Series } from '../model/strain.js';
import type { StageState } from '../stage.js';
import type { StrainMessage } from '../strain/messages.js';

/** Applies to each reading the calibration that was in force when it was taken. */
export function calibrate(state: StageState): MonoTypeOperatorFunction<StrainMessage> {
  return map((message) =>
    message.type === 'readings'
      ? { type: 'readings', series: message.series.map((series) => calibrated(series, state.settings)) }
      : message,
  );
}

function calibrated(series: Series, settings: StructureSettings): Series {
  const { calibrations } = settingsOfGauge(settings, series.channel);
  if (calibrations.length === 0) return series;
  const values = series.values.slice();
  let to = values.length;
  const newestFirst = calibrations.toSorted((a, b) => Date.parse(b.from) - Date.parse(a.from));
  for (const { from, gain, offsetMicrostrain } of newestFirst) {
    const first = readingsBefore(series, Date.parse(from));
    for (let i = first; i < to; i++) values[i] = values[i] * gain + offsetMicrostrain;
    to = first;
  }
  return { ...series, values };
}
