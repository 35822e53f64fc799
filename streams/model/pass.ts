/** One run of the FOG trolley along a span, as a deflection profile. */
export interface Pass {
  timeMs: number;
  /** Distance between points. Ignored when `positionM` is given. */
  spacingM: number;
  /** Each point's position, for uneven spacing or a pass that does not start at zero. */
  positionM?: Float64Array;
  deflectionMm: Float64Array;
  temperatureC?: number;
  /** The file that the pass came from. */
  source?: string;
}
