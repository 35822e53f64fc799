import { dot } from '../crack/matrix.js';

/** One gauge's points, less their mean: the baseline's first, and then as many current ones. */
export interface Feature {
  values: Float64Array;
  mean: number;
  squares: number;
  /** Half the sum of the current values, less half the sum of the baseline's. */
  contrast: number;
}

/** The line `weights[0] * first + weights[1] * second + intercept = 0`, positive on the current side. */
export interface PairFit {
  weights: [number, number];
  intercept: number;
  /** The share of points on their own side of the line. */
  accuracy: number;
}

/**
 * The paper has no penalty. This one, scikit-learn's `C`, is just enough to give separable points one finite answer.
 */
export const INVERSE_PENALTY = 1e6;
const PENALTY = 1 / INVERSE_PENALTY;
const MAX_STEPS = 100;
/** Newton's method squares its error, so a step that gains less than this share of the loss is the last one needed. */
const CONVERGED = 1e-6;
/**
 * The share of the slope that is left after a step. Separable points make every full step fall short, so the next is
 * stretched; one that ends steeply uphill is halved and tried again.
 */
const UNDERSHOOT = 0.15;
const OVERSHOOT = 0.3;
const STRETCH = 1.8;

/** `Math.exp` would take most of a fit's time. Between these entries a straight line is within 1 part in 30,000. */
const TABLE_REACH = 40;
const TABLE_STEPS_PER_UNIT = 64;
const TABLE_END = 2 * TABLE_REACH * TABLE_STEPS_PER_UNIT;
/** The probability given to the wrong class, by margin. */
const DOUBT = Float64Array.from(
  { length: TABLE_END + 1 },
  (_, index) => 1 / (1 + Math.exp(index / TABLE_STEPS_PER_UNIT - TABLE_REACH)),
);

type Triple = [a: number, b: number, c: number];

/** The downhill gradient of the loss, and its symmetric Hessian, by the two weights (a, b) and the intercept (c). */
interface Slope {
  a: number;
  b: number;
  c: number;
  aa: number;
  ab: number;
  ac: number;
  bb: number;
  bc: number;
  cc: number;
}

export function featureOf(points: Float64Array): Feature {
  const values = new Float64Array(points.length);
  let sum = 0;
  for (let point = 0; point < points.length; point++) sum += points[point];
  const mean = sum / points.length;
  let squares = 0;
  let contrast = 0;
  for (let point = 0; point < points.length; point++) {
    values[point] = points[point] - mean;
    squares += values[point] ** 2;
    contrast += 2 * point < points.length ? -values[point] / 2 : values[point] / 2;
  }
  return { values, mean, squares, contrast };
}

/** At zero weights every probability is a half, so the first step needs only sums. */
function slopeAtZero(first: Feature, second: Feature): Slope {
  const { length } = first.values;
  return {
    a: first.contrast,
    b: second.contrast,
    c: 0,
    aa: first.squares / 4 + PENALTY,
    ab: dot(first.values, 0, second.values, 0, length) / 4,
    ac: 0,
    bb: second.squares / 4 + PENALTY,
    bc: 0,
    cc: length / 4,
  };
}

/** Adds one class: `side` is -1 for the baseline and 1 for the current points. */
function addClass(slope: Slope, xs: Float64Array, ys: Float64Array, line: Triple, side: number): void {
  const half = xs.length >> 1;
  const from = side < 0 ? 0 : half;
  const perX = side * line[0] * TABLE_STEPS_PER_UNIT;
  const perY = side * line[1] * TABLE_STEPS_PER_UNIT;
  const base = (side * line[2] + TABLE_REACH) * TABLE_STEPS_PER_UNIT;
  let a = 0;
  let b = 0;
  let c = 0;
  let { aa, ab, ac, bb, bc, cc } = slope;
  for (let point = from; point < from + half; point++) {
    const x = xs[point];
    const y = ys[point];
    let place = perX * x + perY * y + base;
    if (place >= TABLE_END) continue;
    if (place < 0) place = 0;
    const entry = place | 0;
    const doubt = DOUBT[entry] + (DOUBT[entry + 1] - DOUBT[entry]) * (place - entry);
    const weight = doubt * (1 - doubt);
    a += doubt * x;
    b += doubt * y;
    c += doubt;
    aa += weight * x * x;
    ab += weight * x * y;
    ac += weight * x;
    bb += weight * y * y;
    bc += weight * y;
    cc += weight;
  }
  slope.a += side * a;
  slope.b += side * b;
  slope.c += side * c;
  slope.aa = aa;
  slope.ab = ab;
  slope.ac = ac;
  slope.bb = bb;
  slope.bc = bc;
  slope.cc = cc;
}

function slopeAt(xs: Float64Array, ys: Float64Array, line: Triple): Slope {
  const a = -PENALTY * line[0];
  const b = -PENALTY * line[1];
  const slope = { a, b, c: 0, aa: PENALTY, ab: 0, ac: 0, bb: PENALTY, bc: 0, cc: Number.EPSILON };
  addClass(slope, xs, ys, line, -1);
  addClass(slope, xs, ys, line, 1);
  return slope;
}

/** Solves the three equations by eliminating the intercept. */
function newtonStep({ a, b, c, aa, ab, ac, bb, bc, cc }: Slope): Triple {
  const p = aa - (ac * ac) / cc;
  const q = ab - (ac * bc) / cc;
  const r = bb - (bc * bc) / cc;
  const u = a - (ac * c) / cc;
  const v = b - (bc * c) / cc;
  const stepA = (u * r - v * q) / (p * r - q * q);
  const stepB = (v * p - u * q) / (p * r - q * q);
  return [stepA, stepB, (c - ac * stepA - bc * stepB) / cc];
}

function descentAlong({ a, b, c }: Slope, step: Triple): number {
  return a * step[0] + b * step[1] + c * step[2];
}

function moved(line: Triple, step: Triple, share: number): Triple {
  return [line[0] + share * step[0], line[1] + share * step[1], line[2] + share * step[2]];
}

function minimise(first: Feature, second: Feature): Triple {
  let line: Triple = [0, 0, 0];
  let slope = slopeAtZero(first, second);
  let share = 1;
  for (let steps = 0; steps < MAX_STEPS; steps++) {
    const step = newtonStep(slope);
    const descent = descentAlong(slope, step);
    // The Hessian's intercept term is of the size of the loss, and costs no logarithms.
    if (descent < CONVERGED * slope.cc) return moved(line, step, 1);
    const trial = moved(line, step, share);
    const there = slopeAt(first.values, second.values, trial);
    const left = descentAlong(there, step) / descent;
    if (left < -OVERSHOOT) share /= 2;
    else {
      line = trial;
      slope = there;
      share = left > UNDERSHOOT ? share * STRETCH : 1;
    }
  }
  return line;
}

function accuracyOf(xs: Float64Array, ys: Float64Array, [a, b, c]: Triple): number {
  const half = xs.length >> 1;
  let right = half;
  for (let point = 0; point < half; point++) {
    right +=
      Number(a * xs[half + point] + b * ys[half + point] + c > 0) - Number(a * xs[point] + b * ys[point] + c > 0);
  }
  return right / xs.length;
}

/** Logistic regression of baseline (0) against current (1) on two gauges, by Newton's method. */
export function fitPair(first: Feature, second: Feature): PairFit {
  const line = minimise(first, second);
  const [a, b, c] = line;
  return {
    weights: [a, b],
    intercept: c - a * first.mean - b * second.mean,
    accuracy: accuracyOf(first.values, second.values, line),
  };
}
