import { type Fit, WINDOW_WIDTHS, whitenedShape, windowOf } from './fit.js';
import { bandOf } from './network.js';
import { dot, maxBy, sampleAt, spread, trimmedRms } from './series.js';
import type { Shape } from './shapes.js';

/** Cells to a point, for each scale that the network scans. */
const STEPS = [1, 2, 4, 8, 16];
/** The width of the defect that a scale sees best, in its points. */
export const SCALE_POINTS = 10;
export const WIDEST_CELLS = 2 * SCALE_POINTS * STEPS[STEPS.length - 1];
/** The paper's pad, by which a baseline's sensitivity is stated. */
export const REFERENCE_PAD: Omit<Shape, 'centre'> = { kind: 'bump', width: 39, ramp: 4 };
const MEMORIES = [1, 0.95, 0.85, 0.6];
const NARROWEST_PROBE = 5;
const SHARP_RAMP = 0.1;
const PROBES = ['sharp', 'smooth', 'step', 'kink'] as const;
const PLACES_A_PROBE = 1500;

/** The noise of healthy residuals, measured by the very estimators that later size a defect. */
export interface Noise {
  memory: number;
  /** For each scale, the spread of the band that the network sees. */
  bandsMm: number[];
  /** For each doubling of width, the spread of a fitted size times its norm. */
  probes: Record<(typeof PROBES)[number], number>[];
  /** How many cells of independent residual it was measured on. */
  cells: number;
}

export function stepsFor(cells: number): number[] {
  return STEPS.filter((step) => step * SCALE_POINTS * WINDOW_WIDTHS <= cells);
}

/** The memory that sizes the reference pad most precisely in these residuals. */
export function bestMemory(residuals: Float64Array[]): number {
  const precisions = MEMORIES.map((memory) => {
    const { noise, norm } = probe(residuals, REFERENCE_PAD, memory);
    return { memory, precision: norm / noise };
  });
  return maxBy(precisions, ({ precision }) => precision).memory;
}

export function measureNoise(residuals: Float64Array[], memory: number, cells: number): Noise {
  const shortest = Math.min(...residuals.map(({ length }) => length));
  const steps = stepsFor(shortest);
  const probes: Noise['probes'] = [];
  const widest = Math.min(WIDEST_CELLS, shortest / WINDOW_WIDTHS);
  for (let width = NARROWEST_PROBE; width <= widest; width *= 2) {
    const sharp = Math.max(1, SHARP_RAMP * width);
    const noiseOf = (kind: Shape['kind'], ramp: number): number =>
      probe(residuals, { kind, width, ramp }, memory).noise;
    probes.push({
      sharp: noiseOf('bump', sharp),
      smooth: noiseOf('bump', width),
      step: noiseOf('step', sharp),
      kink: noiseOf('kink', sharp),
    });
  }
  const bandsMm = steps.map((step) => Math.hypot(...residuals.map((one) => spread(bandOf(one, step)))));
  return { memory, bandsMm: bandsMm.map((total) => total / Math.sqrt(residuals.length)), probes, cells };
}

/** `usual`, raised to `share` of `own` where that is higher, for widths up to `widest`. */
export function raiseNoise(usual: Noise, own: Noise, share: number, widest: number): Noise {
  const raise = (value: number, ownValue: number | undefined, width: number): number =>
    width <= widest ? Math.max(value, share * (ownValue ?? 0)) : value;
  return {
    ...usual,
    bandsMm: usual.bandsMm.map((value, i) => raise(value, own.bandsMm[i], STEPS[i] * SCALE_POINTS)),
    probes: usual.probes.map((row, i) => {
      const raised = { ...row };
      for (const name of PROBES) raised[name] = raise(row[name], own.probes[i]?.[name], NARROWEST_PROBE * 2 ** i);
      return raised;
    }),
  };
}

/** The standard deviation that noise alone gives to the size of a fitted shape. */
export function sizeNoiseMm({ probes }: Noise, { shape, norm }: Omit<Fit, 'sizeMm'>): number {
  const at = (name: (typeof PROBES)[number]): number =>
    sampleAt(
      probes.map((row) => row[name]),
      Math.log2(shape.width / NARROWEST_PROBE),
    );
  if (shape.kind !== 'bump') return at(shape.kind) / norm;
  return sampleAt([at('sharp'), at('smooth')], (shape.ramp / shape.width - SHARP_RAMP) / (1 - SHARP_RAMP)) / norm;
}

/** The weights that give a shape's size times its norm straight from a residual, and that norm. */
export function kernelOf(shape: Omit<Shape, 'centre'>, memory: number): { kernel: Float64Array; norm: number } {
  const cells = WINDOW_WIDTHS * shape.width;
  const template = whitenedShape(windowOf(0, cells, memory), { ...shape, centre: cells / 2 });
  const norm = Math.sqrt(dot(template, template));
  // The whitening filter, transposed.
  const kernel = new Float64Array(cells);
  let later = 0;
  for (let i = cells - 1; i >= 0; i--) {
    kernel[i] = (template[i] - (1 - memory) * later) / norm;
    later = template[i] + memory * later;
  }
  return { kernel, norm };
}

function probe(
  residuals: Float64Array[],
  shape: Omit<Shape, 'centre'>,
  memory: number,
): { noise: number; norm: number } {
  const { kernel, norm } = kernelOf(shape, memory);
  const readings = residuals.flatMap((residual) => {
    const stride = Math.ceil(Math.max(shape.width / 8, (residual.length * residuals.length) / PLACES_A_PROBE));
    const places = Math.floor((residual.length - kernel.length) / stride) + 1;
    return Array.from({ length: places }, (_, i) => dot(kernel, residual, i * stride));
  });
  return { noise: trimmedRms(readings), norm };
}
