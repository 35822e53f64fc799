import type { Random } from '../random.js';
import { BOTTOM, baysFor, boxTruss, freedomOf, nodeAt, sideMemberName, UP } from './box-truss.js';
import { ease } from './noise.js';
import type { LoadCase } from './stiffness.js';
import {
  addLoad,
  addMovingLoad,
  GRAVITY_M_PER_S2,
  type LoadHistory,
  MAX_SKEW_S,
  type Places,
  type Run,
  ringing,
  type Structure,
  type StructureOptions,
  timeOf,
} from './structure.js';

const SPAN_M = 40;
const USUAL_BAYS = 8;
const MEAN_HEADWAY_S = 10;
/** The share of a load in the middle of a lane that the nearer truss takes, and how far drivers stray from it. */
const NEAR_SHARE = 0.72;
const NEAR_SHARE_SCATTER = 0.03;
const FIRST_MODE_HZ = 3.1;
const DAMPING_RATIO = 0.04;
const RING_DOWN_S = 4;

const CAR = { tonnes: [1, 2.5], axlesAtM: [0, 2.7] };
const VAN = { tonnes: [3, 12], axlesAtM: [0, 4.2] };
const LORRY = { tonnes: [15, 40], axlesAtM: [0, 3.7, 11] };
const TRAFFIC_MIX = [CAR, CAR, CAR, CAR, CAR, CAR, VAN, VAN, LORRY, LORRY];

interface Vehicle {
  entersS: number;
  /** When it has left, and the span has stopped ringing. */
  goneS: number;
  speedMPerS: number;
  reversed: boolean;
  leftShare: number;
  weightN: number;
  axlesAtM: number[];
  /** The vibration that it causes, as a fraction of its weight. */
  impact: number;
}

function drawVehicle(random: Random, entersS: number, loadScale: number, places: Places): Vehicle {
  const { tonnes, axlesAtM } = random.pick(TRAFFIC_MIX);
  const speedMPerS = random.uniform(11, 25);
  const reversed = random.uniform(...places) < 0.5;
  return {
    entersS,
    goneS: entersS + (SPAN_M + Math.max(...axlesAtM)) / speedMPerS + RING_DOWN_S,
    speedMPerS,
    reversed,
    leftShare: random.normal(reversed ? 1 - NEAR_SHARE : NEAR_SHARE, NEAR_SHARE_SCATTER),
    weightN: random.uniform(tonnes[0], tonnes[1]) * 1000 * GRAVITY_M_PER_S2 * loadScale,
    axlesAtM,
    impact: random.uniform(0.03, 0.12),
  };
}

/** One case for each deck joint of the left truss, the same for the right, then the first mode's inertia. */
function deckLoadCases(bays: number): LoadCase[] {
  const joints = [0, 1].flatMap((side) =>
    Array.from({ length: bays + 1 }, (_, section) => ({
      freedom: freedomOf(nodeAt(section, side, BOTTOM), UP),
      modeShare: (Math.sin((Math.PI * section) / bays) * Math.PI) / (4 * bays),
    })),
  );
  return [
    ...joints.map(({ freedom }): LoadCase => [[freedom, -1]]),
    joints.map(({ freedom, modeShare }) => [freedom, -modeShare]),
  ];
}

function addVehicle(vehicle: Vehicle, bays: number, run: Run, history: LoadHistory): void {
  const axleN = vehicle.weightN / vehicle.axlesAtM.length;
  for (let sample = 0; sample < run.count; sample++) {
    const timeS = timeOf(run, sample);
    const sinceS = timeS - vehicle.entersS;
    if (sinceS <= 0 || timeS >= vehicle.goneS) continue;
    for (const axleAtM of vehicle.axlesAtM) {
      const travelled = (sinceS * vehicle.speedMPerS - axleAtM) / SPAN_M;
      if (travelled <= 0 || travelled >= 1) continue;
      const section = (vehicle.reversed ? 1 - travelled : travelled) * bays;
      addMovingLoad(history, section, sample, axleN * vehicle.leftShare);
      addMovingLoad(history, bays + 1 + section, sample, axleN * (1 - vehicle.leftShare));
    }
    const vibration = ringing(sinceS, FIRST_MODE_HZ, DAMPING_RATIO) * ease(sinceS);
    addLoad(history, 2 * (bays + 1), sample, vehicle.weightN * vehicle.impact * vibration);
  }
}

/** A two-lane truss bridge under cars, vans and lorries that arrive at random from both ends. */
export function createBridge({ random, gaugeCount, loadScaleAt, placesAt }: StructureOptions): Structure {
  const bays = baysFor(gaugeCount, USUAL_BAYS);
  const shape = { bays, lengthM: SPAN_M, heightM: 5, widthM: 8, chordAreaM2: 0.016, braceAreaM2: 0.005 };
  const traffic = random.fork('traffic');
  let vehicles: Vehicle[] = [];
  let nextArrivalS = traffic.exponential(MEAN_HEADWAY_S);
  return {
    truss: boxTruss({ ...shape, support: 'simple', memberName: sideMemberName }, random),
    loadCases: deckLoadCases(bays),
    typicalLoadN: 200_000,
    load: (run, history) => {
      const startS = timeOf(run, 0);
      while (nextArrivalS < timeOf(run, run.count)) {
        vehicles.push(drawVehicle(traffic, nextArrivalS, loadScaleAt(nextArrivalS), placesAt(nextArrivalS)));
        nextArrivalS += traffic.exponential(MEAN_HEADWAY_S);
      }
      vehicles = vehicles.filter(({ goneS }) => goneS > startS - MAX_SKEW_S);
      for (const vehicle of vehicles) if (vehicle.goneS > startS) addVehicle(vehicle, bays, run, history);
    },
  };
}
