import type { StructureSettings } from '../../streams/model/settings/index.js';
import { channelValues, type StrainFrame, samplesIn } from '../../streams/model/strain.js';
import { calibrate } from '../../streams/operators/calibrate.js';
import { drive } from '../../streams/stage.js';

export interface Calibrator {
  /** The settings for stages that are given calibrated frames. */
  settings: StructureSettings;
  /** Calibrates a frame in place, as of when it was really recorded. */
  apply(frame: StrainFrame, recordedMs: number): void;
}

/** A record may be moved in time to follow its baseline, so its dated calibrations cannot be left to the stage. */
export function createCalibrator(settings: StructureSettings): Calibrator {
  const gauges = Object.entries(settings.gauges);
  if (gauges.every(([, gauge]) => gauge.calibrations.length === 0)) return { settings, apply: () => {} };
  const run = drive(calibrate({ structure: '', settings, settingsRevision: 0 }));
  return {
    settings: {
      ...settings,
      gauges: Object.fromEntries(gauges.map(([name, gauge]) => [name, { ...gauge, calibrations: [] }])),
    },
    apply: (frame, startMs) => {
      const { sampleRateHz, channels } = frame;
      const raw = channels.map((channel, c) => ({ channel, startMs, sampleRateHz, values: channelValues(frame, c) }));
      for (const message of run({ type: 'readings', series: raw })) {
        if (message.type !== 'readings') continue;
        for (const [c, { values }] of message.series.entries()) frame.values.set(values, c * samplesIn(frame));
      }
    },
  };
}
