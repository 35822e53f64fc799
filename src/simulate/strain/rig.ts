import { BOTTOM, boxTruss, FACE_ROLES, freedomOf, nodeAt, SIDES, UP } from './box-truss.js';
import { addLoad, type Structure, type StructureOptions, timeOf } from './structure.js';

/** Where the paper's four damage scenarios put the cracked member, in its order. */
export const RIG_CRACK_PLACES = ['F-6', 'F-11', 'R-11', 'R-6'] as const;
export const RIG_CYCLE_HZ = 0.2;

const BAYS = 3;
/** The load swings in the ratio of the paper's 1.5 to 2.5 mm. */
const MEAN_LOAD_N = 8000;
const LOAD_AMPLITUDE_N = 2000;

/** The paper's test rig: a small cantilever truss with twelve members a face, cycled at its tip. */
export function createRig({ random, loadScaleAt }: StructureOptions): Structure {
  const truss = boxTruss(
    {
      bays: BAYS,
      lengthM: 1.2,
      heightM: 0.3,
      widthM: 0.3,
      chordAreaM2: 2.5e-4,
      braceAreaM2: 1.7e-4,
      support: 'cantilever',
      memberName: (side, bay, role) => `${'FR'[side]}-${bay * FACE_ROLES.length + FACE_ROLES.indexOf(role) + 1}`,
    },
    random,
  );
  return {
    truss,
    loadCases: [SIDES.map((side) => [freedomOf(nodeAt(BAYS, side, BOTTOM), UP), -0.5])],
    typicalLoadN: 2 * LOAD_AMPLITUDE_N,
    load: (run, history) => {
      for (let sample = 0; sample < run.count; sample++) {
        const timeS = timeOf(run, sample);
        const newtons = MEAN_LOAD_N - LOAD_AMPLITUDE_N * Math.cos(2 * Math.PI * RIG_CYCLE_HZ * timeS);
        addLoad(history, 0, sample, newtons * loadScaleAt(timeS));
      }
    },
  };
}
