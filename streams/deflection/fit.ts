import { clamp, dot, maxBy, orthonormal, powers, removeBasis, tabulate } from './series.js';
import { heightAt, reachOf, type Shape, type ShapeKind } from './shapes.js';

/** A shape is measured in a window this many widths long, against a parabola for drift and temperature. */
export const WINDOW_WIDTHS = 4;
const NARROWEST_WINDOW_WIDTH = 7;
/** A step's edge may be this share of the scale. Anything gentler is one side of a bump. */
const LONGEST_STEP_RAMP = 0.4;
const LONGEST_KINK_RAMP = 2;
/** At least this share of a bump must lie on the pass, and all of a wider one, or any step would fit as one. */
const VISIBLE_SHARE = 0.75;
const WIDEST_CUT_CELLS = 50;
const SETTLED = 1e-6;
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
  /** Three orthonormal columns: what a parabola can look like, once whitened. */
  smooth: Float64Array[];
}

/** Where to look, and at what scale. It may be a whole shape from an earlier fit. */
export type Guess = Pick<Shape, 'centre' | 'width'> & Partial<Shape>;

export interface Fit {
  shape: Shape;
  sizeMm: number;
  /** The length of the whitened shape. The size is as uncertain as the noise divided by this. */
  norm: number;
}

export function windowOf(first: number, cells: number, memory: number): Window {
  // The filter turns a parabola into a line and a decay from its start.
  const columns = memory < 1 ? [...powers(cells, 1), tabulate(cells, (i) => memory ** i)] : powers(cells, 2);
  return { first, cells, memory, smooth: orthonormal(columns) };
}

/** The window around a shape, moved inwards at the ends of a residual of `cells`. */
export function windowAround({ centre, width }: Guess, cells: number, memory: number): Window {
  const length = Math.min(cells, Math.round(WINDOW_WIDTHS * Math.max(width, NARROWEST_WINDOW_WIDTH)));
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

/** Whitens the shape as it goes, since a search calls this hundreds of times for each proposal. */
export function fitShape({ first, cells, memory, smooth }: Window, whitened: Float64Array, shape: Shape): Fit {
  const [constant, slope, third] = smooth;
  let level = heightAt(shape, first);
  let energy = 0;
  let overlap = 0;
  let alongConstant = 0;
  let alongSlope = 0;
  let alongThird = 0;
  const reach = reachOf(shape);
  for (let i = Math.max(0, Math.floor(shape.centre - reach - first)); i < cells; i++) {
    const value = heightAt(shape, first + i) - level;
    // Once the running mean has caught up, the rest of a bump or a step is zero.
    if (Math.abs(value) < SETTLED && first + i > shape.centre + reach) break;
    level += (1 - memory) * value;
    energy += value * value;
    overlap += value * whitened[i];
    alongConstant += value * constant[i];
    alongSlope += value * slope[i];
    alongThird += value * third[i];
  }
  energy -= alongConstant ** 2 + alongSlope ** 2 + alongThird ** 2;
  return energy > SETTLED
    ? { shape, sizeMm: overlap / energy, norm: Math.sqrt(energy) }
    : { shape, sizeMm: 0, norm: 1 };
}

/** A shape's size when the residual may also hold any mix of `others`. A true defect keeps its size. */
export function sizeBeside(window: Window, whitened: Float64Array, shape: Shape, others: Float64Array[]): number {
  const basis = orthonormal([...window.smooth, ...others.map((other) => whiten(window, other))]);
  const template = removeBasis(whitenedShape(window, shape), basis);
  return dot(template, whitened) / dot(template, template);
}

/** How much of the whitened residual's energy a fit accounts for. */
export function explained({ sizeMm, norm }: Fit): number {
  return (sizeMm * norm) ** 2;
}

/** The shape of one kind that best explains a window, searched from a grid around `guess`. */
export function bestFit(window: Window, whitened: Float64Array, kind: ShapeKind, guess: Guess): Fit {
  const fit = (shape: Shape): Fit => fitShape(window, whitened, shape);
  const allowed = (shape: Shape): boolean => isAllowed(shape, window, guess.width);
  const earlier = guess.kind === kind ? [{ ramp: 1, ...guess, kind }] : [];
  const starts = [...earlier, ...startingShapes(kind, guess)].filter(allowed).map(fit);
  if (starts.length === 0) return { shape: { ...guess, kind, ramp: 1 }, sizeMm: 0, norm: 1 };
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

function startingShapes(kind: ShapeKind, { centre, width }: Guess): Shape[] {
  const offsets = kind === 'bump' ? [-2, -1, 0, 1, 2] : [-12, -10, -8, -6, -4, -2, -1, 0, 1, 2, 4, 6, 8, 10, 12];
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
  const visible = width <= WIDEST_CUT_CELLS ? VISIBLE_SHARE : 1;
  return width >= 1 && width <= cells / 2 && room >= (visible - 0.5) * width;
}
