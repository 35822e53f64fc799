import { execFileSync } from 'node:child_process';
import { createRandom } from '../../src/simulate/random.js';
import { FatigueRig } from './fatigue.js';
import { python } from './tools.js';

export const CATEGORIES = [36, 56, 71, 90, 125] as const;

/** Traffic of mixed weights on sensor noise. `step` is the logger's resolution. */
export function trafficSeries(seed: number, length: number, peakMicrostrain: number, step: number) {
  const random = createRandom(seed);
  return Array.from({ length }, () => {
    const strain = random.normal(0, 2) + (random.chance(0.3) ? peakMicrostrain * random.uniform() ** 2 : 0);
    return Math.round(strain / step) * step;
  });
}

/** Counts by the `rainflow` package, and damage by `fatpack` for each of `CATEGORIES`. */
export function referenceResults(series: number[][]): { cycles: [number, number][]; damage: number[] }[] {
  const script = new URL('../reference/fatigue.py', import.meta.url).pathname;
  const input = JSON.stringify({ series, categories: CATEGORIES });
  return JSON.parse(execFileSync(python, [script], { input, encoding: 'utf8', maxBuffer: 2 ** 28 }));
}

/** Relative errors of damage against the reference: with the category set from the start, and set afterwards. */
export function damageErrors(readings: number[], reference: number[]) {
  const uncategorised = new FatigueRig().feed(readings);
  return CATEGORIES.map((category, i) => {
    const errorOf = (rig: FatigueRig) => Math.abs((rig.gauge().life?.damage ?? Number.NaN) / reference[i] - 1);
    return {
      counted: errorOf(new FatigueRig({ fatigue: { category } }).feed(readings)),
      recomputed: errorOf(uncategorised.configure({ fatigue: { category } })),
    };
  });
}
