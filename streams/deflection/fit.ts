import { clamp, dot, maxBy, orthonormal, powers, removeBasis, tabulate } from './series.js';
import { heightAt, reachOf, type Shape, type ShapeKind } from './shapes.js';

/** A shape is measured in a window this many widths long, against a parabola for drift and temperature. */
export const WINDOW_WIDTHS = 4;
/** A step's edge may be this share of the scale. Anything gentler is one side of a bump. */
const LONGEST_STEP_RAMP = 0.4;
const LONGEST_KINK_RAMP = 2;
/** At least this share of a bump's width must lie on the pass. */
const VISIBLE_SHARE = 0.75;
const FINEST_MOVE_CELLS = 0.4;
const FINEST_MOVE_WIDTHS = 0.005;

/**
 * A stretch of cells in which shapes are fitted by generalised least squares. Each value is taken against a running
 * mean of those before it. With a `memory` of 1 that suits white noise, and with a short one a random walk, where
 * only a defect's edges tell its size.
 */
export interface Window {
  first: number;
  cells: number;
  memory: number;
  /** What the smooth part of a residual can look like, once whitened. */
  smooth: Float64Array[];
}

export interface Fit {
  shape: Shape;
  sizeMm: number;
  /** The length of the whitened shape. The size is as uncertain as the noise divided by this. */
  norm: number;
}

export function windowOf(first: number, cells: number, memory: number): Window {
  const startUp = tabulate(cells, (i) => memory ** i);
  return { first, cells, memory, smooth: orthonormal([...powers(cells, memory < 1 ? 1 : 2), startUp]) };
}

/** The window around a shape, moved inwards at the ends of a residual of `cells`. */
export function windowAround(
  { centre, width }: Pick<Shape, 'centre' | 'width'>,
  cells: number,
  memory: number,
): Window {
  const length = Math.min(cells, Math.round(WINDOW_WIDTHS * Math.max(width, 7)));
  return windowOf(clamp(Math.round(centre - length / 2), 0, cells - length), length, memory);
}

export function whitenedResidual(window: Window, residualMm: Float64Array): Float64Array {
  return whiten(window, residualMm.slice(window.first, window.first + window.cells));
}

export function whitenedShape(window: Window, shape: Shape): Float64Array {
  return whiten(
    window,
    tabulate(window.cells, (i) => heightAt(shape, window.first + i)),
  );
}

export function fitShape(window: Window, whitened: Float64Array, shape: Shape): Fit {
  const template = whitenedShape(window, shape);
  const energy = dot(template, template);
  return { shape, sizeMm: energy > 1e-9 ? dot(template, whitened) / energy : 0, norm: Math.sqrt(energy) };
}

/** How much of the whitened residual's energy a fit accounts for. */
export function explained({ sizeMm, norm }: Fit): number {
  return (sizeMm * norm) ** 2;
}

/** The shape of one kind that best explains a window, searched from a grid around `guess`. */
export function bestFit(
  window: Window,
  whitened: Float64Array,
  kind: ShapeKind,
  guess: Omit<Shape, 'kind' | 'ramp'>,
): Fit {
  const fit = (shape: Shape): Fit => fitShape(window, whitened, shape);
  const allowed = (shape: Shape): boolean => isAllowed(shape, window, guess.width);
  const starts = startingShapes(kind, guess).filter(allowed).map(fit);
  if (starts.length === 0) return { shape: { kind, ...guess, ramp: 1 }, sizeMm: 0, norm: 1 };
  let best = maxBy(starts, explained);
  const finest = Math.max(FINEST_MOVE_CELLS, FINEST_MOVE_WIDTHS * guess.width);
  for (let move = guess.width / 8; move >= finest; ) {
    const next = maxBy([best, ...neighbours(best.shape, move).filter(allowed).map(fit)], explained);
    if (next === best) move /= 2;
    best = next;
  }
  return best;
}

function whiten({ memory, smooth }: Window, values: Float64Array): Float64Array {
  let level = values[0];
  for (let i = 0; i < values.length; i++) {
    values[i] -= level;
    level += (1 - memory) * values[i];
  }
  return removeBasis(values, smooth);
}

function startingShapes(kind: ShapeKind, { centre, width }: Omit<Shape, 'kind' | 'ramp'>): Shape[] {
  const offsets = kind === 'bump' ? [-2, -1, 0, 1, 2] : [-5, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5];
  const widths = kind === 'bump' ? [0.15, 0.4, 0.6, 0.8, 1, 1.25, 1.55].map((share) => share * width) : [width];
  return offsets.flatMap((offset) =>
    widths.map((one) => ({ kind, centre: centre + (offset * width) / 7, width: one, ramp: Math.max(1, 0.3 * one) })),
  );
}

function neighbours(shape: Shape, move: number): Shape[] {
  const { kind, centre, width, ramp } = shape;
  const resized = (by: number, shift: number): Shape => ({
    kind,
    centre: centre + shift,
    width: width + by,
    ramp: Math.min(ramp, width + by),
  });
  return [move, -move].flatMap((by) => [
    { ...shape, centre: centre + by },
    { ...shape, ramp: clamp(ramp + 2 * by, 1, kind === 'bump' ? width : Number.POSITIVE_INFINITY) },
    ...(kind === 'bump' ? [resized(by, by / 2), resized(by, -by / 2), resized(by, 0)] : []),
  ]);
}

function isAllowed(shape: Shape, { first, cells }: Window, scale: number): boolean {
  const { kind, centre, width, ramp } = shape;
  const room = Math.min(centre - first, first + cells - 1 - centre);
  if (kind === 'step') return room >= reachOf(shape) && ramp <= LONGEST_STEP_RAMP * scale;
  if (kind === 'kink') return room >= Math.max(reachOf(shape), scale / 4) && ramp <= LONGEST_KINK_RAMP * scale;
  return width >= 1 && width <= cells / 2 && room >= (VISIBLE_SHARE - 0.5) * width;
}
