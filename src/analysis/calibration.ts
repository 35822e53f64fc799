import { blockOf } from '../../streams/model/block.js';
import type { StructureSettings } from '../../streams/model/settings/index.js';
import type { StrainFrame } from '../../streams/model/strain.js';
import { calibrated } from '../../streams/operators/calibrate.js';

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
  return {
    settings: {
      ...settings,
      gauges: Object.fromEntries(gauges.map(([name, gauge]) => [name, { ...gauge, calibrations: [] }])),
    },
    apply: (frame, startMs) => frame.values.set(calibrated(blockOf({ ...frame, startMs }), settings).values),
  };
}
