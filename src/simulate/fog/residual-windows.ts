import {
  bandOf,
  normaliseBand,
  RESIDUAL_CLASSES,
  type ResidualClass,
  WINDOW_POINTS,
} from '../../../streams/deflection/network.js';
import { sampleAt, spread, tabulate } from '../../../streams/deflection/series.js';
import { addShape, type Shape } from '../../../streams/deflection/shapes.js';
import type { Random } from '../random.js';

/** All lengths here are in points of one scale, and all sizes in multiples of that scale's noise. */
const SERIES_POINTS = 160;
/** A window this near to a feature shows it, and one this far from every feature is intact. */
const ON_TARGET_POINTS = 2;
const CLEAR_POINTS = 8;
const INTACT_WINDOWS = 2;

interface Feature {
  shape: Shape;
  size: number;
}

/** Labelled windows of residuals: every mix of noise, with pads, dips, steps and kinks from faint to huge. */
export function simulateResidualWindows(count: number, random: Random): { window: Float32Array; label: number }[] {
  const examples: { window: Float32Array; label: number }[] = [];
  while (examples.length < count) {
    const residual = unitNoise(random);
    const features = placeFeatures(random);
    for (const { shape, size } of features) addShape(residual, shape, size);
    const series = normaliseBand(bandOf(residual, 1), 1);
    const take = (centre: number, name: ResidualClass): void => {
      if (centre < 0 || centre >= SERIES_POINTS) return;
      examples.push({ window: series.slice(centre, centre + WINDOW_POINTS), label: RESIDUAL_CLASSES.indexOf(name) });
    };
    for (const { shape, size } of features) {
      const bump = size > 0 ? 'rise' : 'dip';
      const centre = Math.round(shape.centre) + random.integer(-ON_TARGET_POINTS, ON_TARGET_POINTS);
      take(centre, shape.kind === 'bump' ? bump : 'break');
    }
    for (let i = 0; i < INTACT_WINDOWS; i++) {
      const centre = random.integer(0, SERIES_POINTS - 1);
      if (features.every(({ shape }) => Math.abs(centre - shape.centre) >= CLEAR_POINTS)) take(centre, 'intact');
    }
  }
  return examples.slice(0, count);
}

/** White noise, a random walk and its integral, in any mix, and sometimes interpolated from a coarser spacing. */
function unitNoise(random: Random): Float64Array {
  const [white, walk, drift] = [1, 0.7, 0.1].map((scale) => scale * logUniform(random, 0.01, 1));
  let slope = 0;
  let level = 0;
  const points = tabulate(SERIES_POINTS, () => {
    slope += random.normal(0, drift);
    level += slope + random.normal(0, walk);
    return level + random.normal(0, white);
  });
  const stretch = random.chance(0.1) ? random.uniform(1, 2.5) : 1;
  const noise = tabulate(SERIES_POINTS, (i) => sampleAt(points, i / stretch));
  // Where the floor stands in for the noise, the true noise is lower than what a band is scaled by.
  const share = random.chance(0.25) ? random.uniform() : random.uniform(0.8, 1.15);
  const scale = share / spread(bandOf(noise, 1));
  return noise.map((value) => value * scale);
}

function placeFeatures(random: Random): Feature[] {
  if (random.chance(0.25)) return [];
  const fromEnd = random.chance(0.2) ? random.uniform(2, 25) : random.uniform(25, SERIES_POINTS / 2);
  const first = drawFeature(random, random.chance(0.5) ? fromEnd : SERIES_POINTS - 1 - fromEnd);
  if (random.chance(0.6)) return [first];
  const second = drawFeature(random, first.shape.centre + random.pick([-1, 1]) * random.uniform(22, 60));
  return [first, second];
}

function drawFeature(random: Random, centre: number): Feature {
  const size = random.pick([-1, 1]) * (random.chance(0.5) ? logUniform(random, 1.8, 8) : logUniform(random, 8, 1500));
  if (random.chance(0.72)) {
    const width = logUniform(random, 5, 20);
    return { shape: { kind: 'bump', centre, width, ramp: width * logUniform(random, 0.06, 1) }, size };
  }
  // The filter leaves less of a break than of a bump, so one must be larger to be seen at all.
  if (random.chance(0.5))
    return { shape: { kind: 'step', centre, width: 1, ramp: random.uniform(1, 4) }, size: 2.5 * size };
  return { shape: { kind: 'kink', centre, width: 3, ramp: logUniform(random, 1, 16) }, size };
}

function logUniform(random: Random, min: number, max: number): number {
  return min * (max / min) ** random.uniform();
}
