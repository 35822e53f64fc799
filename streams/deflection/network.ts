import { blockMeans, highPass } from './series.js';

/** The length of the CNN's input. */
export const WINDOW_POINTS = 50;
/** The point of a window that its class speaks of. */
const WINDOW_CENTRE = WINDOW_POINTS / 2;
/** What the shipped network sees at the centre of a window. A break is a step or a change of slope. */
export const RESIDUAL_CLASSES = ['intact', 'rise', 'dip', 'break'] as const;
export type ResidualClass = (typeof RESIDUAL_CLASSES)[number];

/** Wider than a window, so that the longest defect of a scale survives the filter. */
const TREND_POINTS = 61;
/** Input is linear up to about this many times the noise, and logarithmic above, so any size is in range. */
const LINEAR_NOISES = 3;

export interface Network {
  /** The class probabilities of every window of `series`, at stride 1, window after window. */
  scan(series: Float32Array): Float32Array;
}

/** Where and how the paper's method cuts and scales its windows. */
export interface Cuts {
  /** The first class is the intact one. */
  classes: string[];
  /** For each of the other classes, where on the span its damage lies. */
  sitesM: number[];
  spacingM: number;
  minMm: number;
  maxMm: number;
}

/** A model that `spanwatch train` made from a user's labelled passes. */
export interface LabelledNetwork extends Network {
  cuts: Cuts;
}

export interface Networks {
  /** The shipped network, which classifies residuals into `RESIDUAL_CLASSES`. */
  residual: Network;
  /** Throws an InputError if the model cannot be used. */
  labelled(name: string): LabelledNetwork;
}

/** A residual at one scale: `step` cells to a point, without the smooth part that drift and temperature cause. */
export function bandOf(residualMm: Float64Array, step: number): Float64Array {
  return highPass(blockMeans(residualMm, step), TREND_POINTS);
}

/** Scales a band by its noise, and pads it so that window `i` is centred on point `i`. */
export function normaliseBand(bandMm: Float64Array, noiseMm: number): Float32Array {
  const series = new Float32Array(bandMm.length + WINDOW_POINTS - 1);
  for (let i = 0; i < bandMm.length; i++) series[WINDOW_CENTRE + i] = Math.asinh(bandMm[i] / (LINEAR_NOISES * noiseMm));
  return series;
}
