import type { MeasuredSeries, Series, StrainWindow } from './strain.js';

export const GAUGE_FAULTS = ['stuck', 'dead', 'missing', 'spiking', 'noisy', 'saturated', 'offset-jump'] as const;
export type GaugeFault = (typeof GAUGE_FAULTS)[number];

/** A gauge's readings with isolated spikes and offset jumps taken out. */
export interface ScreenedSeries extends MeasuredSeries {
  /** Set while the gauge is faulty or suspect. Its readings then feed neither baseline, detector nor fatigue. */
  fault?: GaugeFault;
}

/** A window after gauge health. `series` holds the strain gauges only. */
export interface ScreenedWindow extends StrainWindow {
  series: ScreenedSeries[];
  /** The channel named by the `loadChannel` setting, as it came. */
  load?: Series;
}
