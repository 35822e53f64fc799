import type { Random } from '../random.js';
import { ACROSS, BOTTOM, baysFor, boxTruss, freedomOf, nodeAt, SIDES, sideMemberName, UP } from './box-truss.js';
import { ease, noiseKey, wanderAt } from './noise.js';
import type { LoadCase } from './stiffness.js';
import {
  addLoad,
  addMovingLoad,
  GRAVITY_M_PER_S2,
  type Lift,
  type LoadHistory,
  ringing,
  type Structure,
  type StructureOptions,
  timeOf,
} from './structure.js';

export const CRANE_RATED_LOAD_KG = 8000;

const USUAL_BAYS = 10;
const TROLLEY_N = 3000;
/** The trolley's travel, as fractions of the jib. */
const REACH = [0.15, 0.98] as const;
const APPROACH_S = 15;
const TAKE_UP_S = 3;
const IDLE_CHANCE = 0.04;
const BOUNCE_HZ = 0.9;
const BOUNCE_DAMPING_RATIO = 0.04;
const SWING_HZ = 0.11;
const SWING_DAMPING_RATIO = 0.02;
const WIND_N = 1200;
const GUST_S = 6;
const WEATHER_S = 3 * 3600;

/** A lift, with the empty trolley's run to it. */
interface Job extends Lift {
  parkedAt: number;
  pickAt: number;
  dropAt: number;
  /** Hoisting bounce and sideways swing, as fractions of the load. */
  bounce: number;
  swing: number;
}

function drawJob(random: Random, afterS: number, parkedAt: number, { loadScaleAt, placesAt }: StructureOptions): Job {
  const waitS = random.chance(IDLE_CHANCE) ? random.uniform(300, 1200) : random.uniform(5, 50);
  const startS = afterS + waitS + APPROACH_S;
  const [nearest, furthest] = placesAt(startS).map((share) => REACH[0] + share * (REACH[1] - REACH[0]));
  return {
    startS,
    endS: startS + random.uniform(30, 90),
    loadKg: CRANE_RATED_LOAD_KG * random.uniform(0.1, 0.85) * loadScaleAt(startS),
    parkedAt,
    pickAt: random.uniform(nearest, furthest),
    dropAt: random.uniform(nearest, furthest),
    bounce: random.uniform(0.03, 0.12),
    swing: random.normal(0, 0.015),
  };
}

function trolleyAt(job: Job, timeS: number): number {
  if (timeS < job.startS) return job.pickAt + (job.parkedAt - job.pickAt) * ease((job.startS - timeS) / APPROACH_S);
  const travelS = job.endS - job.startS - 4 * TAKE_UP_S;
  return job.pickAt + (job.dropAt - job.pickAt) * ease((timeS - job.startS - 2 * TAKE_UP_S) / travelS);
}

/** One downward case for each section, the same sideways, then wind, then the rope force, which strains nothing. */
function jibLoadCases(bays: number): LoadCase[] {
  const atSections = (axis: number, newtons: number): LoadCase[] =>
    Array.from({ length: bays + 1 }, (_, section) =>
      SIDES.map((side) => [freedomOf(nodeAt(section, side, BOTTOM), axis), newtons / SIDES.length]),
    );
  return [...atSections(UP, -1), ...atSections(ACROSS, 1), atSections(ACROSS, 1 / (bays + 1)).flat(), []];
}

function addJob(job: Job, bays: number, timeS: number, sample: number, history: LoadHistory): number {
  const section = trolleyAt(job, timeS) * bays;
  const sinceS = timeS - job.startS;
  let ropeN = 0;
  if (sinceS > 0) {
    const hangingN = job.loadKg * GRAVITY_M_PER_S2 * ease(sinceS / TAKE_UP_S) * ease((job.endS - timeS) / TAKE_UP_S);
    const swing = job.swing * ringing(sinceS - TAKE_UP_S, SWING_HZ, SWING_DAMPING_RATIO);
    addMovingLoad(history, bays + 1 + section, sample, hangingN * swing);
    ropeN = hangingN * (1 + job.bounce * ringing(sinceS - TAKE_UP_S, BOUNCE_HZ, BOUNCE_DAMPING_RATIO));
  }
  addMovingLoad(history, section, sample, TROLLEY_N + ropeN);
  return ropeN;
}

/** A tower crane's jib: random lifts on a moving trolley, with hoisting bounce, load swing, wind and idle spells. */
export function createCrane(options: StructureOptions): Structure {
  const { random, gaugeCount } = options;
  const bays = baysFor(gaugeCount, USUAL_BAYS);
  const shape = { bays, lengthM: 36, heightM: 2, widthM: 1.6, chordAreaM2: 0.005, braceAreaM2: 0.0009 };
  const loadCases = jibLoadCases(bays);
  const [windCase, ropeCase] = [loadCases.length - 2, loadCases.length - 1];
  const work = random.fork('work');
  const [gustKey, weatherKey] = [noiseKey(work), noiseKey(work)];
  const jobs = [drawJob(work, 0, REACH[0], options)];
  const lifts: Lift[] = [];
  let current = 0;

  const jobAt = (timeS: number): Job => {
    while (current > 0 && timeS < jobs[current - 1].endS) current--;
    while (timeS >= jobs[current].endS) {
      const { endS, dropAt } = jobs[current++];
      jobs[current] ??= drawJob(work, endS, dropAt, options);
    }
    while (lifts.length < jobs.length && jobs[lifts.length].startS < timeS) {
      const { startS, endS, loadKg } = jobs[lifts.length];
      lifts.push({ startS, endS, loadKg });
    }
    return jobs[current];
  };

  return {
    truss: boxTruss({ ...shape, support: 'cantilever', memberName: sideMemberName }, random),
    loadCases,
    typicalLoadN: 40_000,
    hoist: { lifts, ropeCase },
    load: (run, history) => {
      for (let sample = 0; sample < run.count; sample++) {
        const timeS = timeOf(run, sample);
        addLoad(history, ropeCase, sample, addJob(jobAt(timeS), bays, timeS, sample, history));
        const gust = 1 + 0.3 * wanderAt(gustKey, timeS / GUST_S);
        addLoad(history, windCase, sample, WIND_N * gust * wanderAt(weatherKey, timeS / WEATHER_S));
      }
    },
  };
}
