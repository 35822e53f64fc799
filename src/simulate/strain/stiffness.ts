import { freedomOf, type Truss } from './box-truss.js';

/** Forces in newtons, by degree of freedom. */
export type LoadCase = [freedom: number, newtons: number][];

/** A truss with its stiffness matrix factorised. */
export interface SolvedTruss {
  /** Each member's stretch over its length, in microstrain. */
  strains(load: LoadCase): Float64Array;
  /** The share of a pair of forces across a member that it carries itself: 1 with no other load path. */
  ownShare(member: number): number;
}

const YOUNGS_MODULUS_PA = 210e9;
/** A support is a spring far stiffer than any member. */
const SUPPORT_N_PER_M = 1e18;

interface Bar {
  lengthM: number;
  newtonsPerM: number;
  /** The unit forces that stretch the bar, which are also its stretch for each unit displacement. */
  pull: LoadCase;
}

function barsOf(truss: Truss, stiffnessLeft: ReadonlyMap<number, number>): Bar[] {
  return truss.members.map(({ from, to, areaM2 }, index) => {
    const span = truss.nodes[to].map((coordinate, axis) => coordinate - truss.nodes[from][axis]);
    const lengthM = Math.hypot(...span);
    return {
      lengthM,
      newtonsPerM: ((stiffnessLeft.get(index) ?? 1) * YOUNGS_MODULUS_PA * areaM2) / lengthM,
      pull: span.flatMap(
        (part, axis): LoadCase => [
          [freedomOf(from, axis), -part / lengthM],
          [freedomOf(to, axis), part / lengthM],
        ],
      ),
    };
  });
}

/** Gaussian elimination in place, with the multipliers kept below the diagonal. A stiffness matrix needs no pivoting. */
function eliminate(rows: Float64Array[]): void {
  rows.forEach((pivotRow, pivot) => {
    for (const row of rows.slice(pivot + 1)) {
      if (row[pivot] === 0) continue;
      row[pivot] /= pivotRow[pivot];
      for (let column = pivot + 1; column < rows.length; column++) row[column] -= row[pivot] * pivotRow[column];
    }
  });
}

function displacementsM(rows: Float64Array[], load: LoadCase): Float64Array {
  const solution = new Float64Array(rows.length);
  for (const [freedom, newtons] of load) solution[freedom] += newtons;
  for (let row = 0; row < rows.length; row++) {
    for (let column = 0; column < row; column++) solution[row] -= rows[row][column] * solution[column];
  }
  for (let row = rows.length - 1; row >= 0; row--) {
    for (let column = row + 1; column < rows.length; column++) solution[row] -= rows[row][column] * solution[column];
    solution[row] /= rows[row][row];
  }
  return solution;
}

function stretchM(bar: Bar, displacements: Float64Array): number {
  return bar.pull.reduce((sum, [freedom, cosine]) => sum + cosine * displacements[freedom], 0);
}

/** The direct stiffness method. `stiffnessLeft` gives, for damaged members, the fraction of stiffness that remains. */
export function solveTruss(truss: Truss, stiffnessLeft: ReadonlyMap<number, number>): SolvedTruss {
  const bars = barsOf(truss, stiffnessLeft);
  const size = truss.nodes.length * 3;
  const rows = Array.from({ length: size }, () => new Float64Array(size));
  for (const { pull, newtonsPerM } of bars) {
    for (const [row, a] of pull) for (const [column, b] of pull) rows[row][column] += newtonsPerM * a * b;
  }
  for (const freedom of truss.fixedFreedoms) rows[freedom][freedom] += SUPPORT_N_PER_M;
  eliminate(rows);
  return {
    strains: (load) => {
      const displacements = displacementsM(rows, load);
      return Float64Array.from(bars, (bar) => (1e6 * stretchM(bar, displacements)) / bar.lengthM);
    },
    ownShare: (member) => bars[member].newtonsPerM * stretchM(bars[member], displacementsM(rows, bars[member].pull)),
  };
}
