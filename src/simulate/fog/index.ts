import { z } from 'zod';
import { sampleAt, tabulate } from '../../../streams/deflection/series.js';
import type { Pass } from '../../../streams/model/pass.js';
import { createRandom, type Random } from '../random.js';
import { selfWeightShape } from './beam.js';
import { applyGlitch, type Defect, defectHeightMm, type Glitch } from './defects.js';

export { type Defect, type Glitch, PAD_LENGTH_M } from './defects.js';

const size = z.number().min(0);

/** The defaults are the paper's model bridge and trolley, where it gives them. */
const deckOptions = z.strictObject({
  seed: z.union([z.number(), z.string()]).default(1),
  spanM: z.number().min(2).max(2000).default(9.7),
  spacingM: z.number().min(0.001).max(0.5).default(0.00148),
  roughnessMm: size.default(0.15).describe('The root mean square of the surface.'),
  asymmetry: size.default(0.15).describe('How far the camber is from symmetric, as a share of it.'),
  jointSpacingM: size.default(0).describe('The usual distance between sharp joints, or 0 for none.'),
  noiseMm: size.default(0.02).describe('White noise on each point.'),
  walkMmPerRootM: size.default(0.03).describe('A random walk in height, from wheel vibration.'),
  angleWalkMradPerRootM: size.default(0.02).describe("The gyro's angle random walk."),
  driftMm: size.default(0.3).describe("The standard deviation of the bow that the gyro's bias leaves."),
  odometerError: size.default(0.001).describe("The odometer's largest error of scale."),
  startOffsetM: size.default(0.05).describe('How far from the mark a pass may start.'),
});

export type DeckOptions = z.input<typeof deckOptions>;

export interface PassOptions {
  /** Also seeds the pass's own errors: the same time gives the same errors. */
  timeMs: number;
  /** Leave it out for a pass at the reference temperature, with no thermometer. */
  temperatureC?: number;
  defects?: Defect[];
  glitches?: Glitch[];
  /** Runs from the far end. Distances still count from the trolley's start. */
  reversed?: boolean;
  /** The part of the span that is run. */
  fromM?: number;
  toM?: number;
}

export interface Deck {
  spanM: number;
  pass(options: PassOptions): Pass;
}

export const REFERENCE_TEMPERATURE_C = 15;
/** Shares of the span. */
const CAMBER = 1 / 400;
const SELF_WEIGHT_DEFLECTION = 1 / 500;
const THERMAL_SAG_PER_K = 1 / 100_000;
const SURFACE_STEP_M = 0.005;
/** The surface is a mix of reliefs with these lengths. */
const SURFACE_LENGTHS_M = [0.03, 0.12, 0.5];
/** Deck beyond each support, for a trolley that starts early or stops late. */
const APPROACH_M = 10;
const JOINT_MM = 1.5;

export function createDeck(input: DeckOptions = {}): Deck {
  const options = deckOptions.parse(input);
  const { spanM, spacingM } = options;
  const random = createRandom(options.seed).fork('deck');
  const surfaceMm = createSurface(options, random);
  const skew = options.asymmetry * random.pick([-1, 1]) * random.uniform(0.5, 1);
  const intact = selfWeightShape(spanM, []);

  const heightsFor = ({
    defects = [],
    temperatureC = REFERENCE_TEMPERATURE_C,
  }: PassOptions): ((atM: number) => number) => {
    const losses = defects.filter((defect) => defect.kind === 'stiffness-loss');
    const weakening = selfWeightShape(spanM, losses).map((value, node) => value - intact[node]);
    const warming = THERMAL_SAG_PER_K * (temperatureC - REFERENCE_TEMPERATURE_C);
    return (atM) => {
      const angle = (Math.PI * atM) / spanM;
      const camber = CAMBER * (Math.sin(angle) + skew * Math.sin(2 * angle));
      const thermal = -warming * (Math.sin(angle) + 0.1 * Math.sin(3 * angle));
      const weakened = SELF_WEIGHT_DEFLECTION * sampleAt(weakening, (atM / spanM) * (weakening.length - 1));
      const deckMm =
        1000 * spanM * (camber + thermal + weakened) + sampleAt(surfaceMm, (atM + APPROACH_M) / SURFACE_STEP_M);
      return defects.reduce((sum, defect) => sum + defectHeightMm(defect, atM, spanM), deckMm);
    };
  };

  return {
    spanM,
    pass(run: PassOptions): Pass {
      const { timeMs, temperatureC, reversed = false, fromM = 0, toM = spanM, glitches = [] } = run;
      const errors = random.fork(timeMs);
      const heightAt = heightsFor(run);
      const startM = (reversed ? toM : fromM) + errors.uniform(-1, 1) * options.startOffsetM;
      const stepM = (reversed ? -spacingM : spacingM) * (1 + errors.uniform(-1, 1) * options.odometerError);
      const points = Math.floor((toM - fromM) / spacingM);
      const deflectionMm = trolleyErrors(options, points, errors).map(
        (error, i) => error + heightAt(startM + i * stepM),
      );
      for (const glitch of glitches) applyGlitch(deflectionMm, spacingM, glitch);
      return { timeMs, spacingM, deflectionMm, temperatureC };
    },
  };
}

function createSurface(
  { spanM, roughnessMm, jointSpacingM }: z.output<typeof deckOptions>,
  random: Random,
): Float64Array {
  const surfaceMm = new Float64Array(Math.ceil((spanM + 2 * APPROACH_M) / SURFACE_STEP_M));
  for (const lengthM of SURFACE_LENGTHS_M) {
    // White noise through two first-order filters, which leave it a variance of rate / 4.
    const rate = SURFACE_STEP_M / lengthM;
    const deviation = roughnessMm * Math.sqrt(4 / rate / SURFACE_LENGTHS_M.length);
    let once = 0;
    let twice = 0;
    for (let i = 0; i < surfaceMm.length; i++) {
      once += rate * (random.normal(0, deviation) - once);
      twice += rate * (once - twice);
      surfaceMm[i] += twice;
    }
  }
  let levelMm = 0;
  for (let i = 0; jointSpacingM > 0 && i < surfaceMm.length; i++) {
    if (random.chance(SURFACE_STEP_M / jointSpacingM)) levelMm = random.normal(0, JOINT_MM);
    surfaceMm[i] += levelMm;
  }
  return surfaceMm;
}

/** The trolley is levelled on the two ends of its run, so its wandering errors are zero there. */
function trolleyErrors(options: z.output<typeof deckOptions>, points: number, random: Random): Float64Array {
  const { spacingM } = options;
  const bowMm = random.normal(0, options.driftMm);
  let slopeMrad = 0;
  let levelMm = 0;
  const wanderMm = tabulate(points, () => {
    slopeMrad += random.normal(0, options.angleWalkMradPerRootM * Math.sqrt(spacingM));
    levelMm += slopeMrad * spacingM + random.normal(0, options.walkMmPerRootM * Math.sqrt(spacingM));
    return levelMm;
  });
  return wanderMm.map((value, i) => {
    const x = i / (points - 1);
    return value - levelMm * x + 4 * bowMm * x * (1 - x) + random.normal(0, options.noiseMm);
  });
}
