import { InputError } from '../../../streams/model/input-error.js';
import { type SolvedTruss, solveTruss } from './stiffness.js';
import type { Structure } from './structure.js';

/** A change in how one member responds. With `structural` false, only its gauge changes. */
export interface Damage {
  member: number;
  change: number;
  structural: boolean;
}

/** A severed member keeps this much stiffness, so that the truss can still be solved if it was the last load path. */
const LEAST_STIFFNESS = 1e-6;

/**
 * The stiffness left that gives a response ratio. A gauge away from the crack reads the member's force, which falls as
 * load is shed. A gauge on the weakened section reads its stretch, which rises.
 */
function stiffnessFor(ratio: number, ownShare: number): number {
  return ratio <= 1 ? (ratio * (1 - ownShare)) / (1 - ratio * ownShare) : (1 / ratio - 1 + ownShare) / ownShare;
}

/** Refuses a crack that no loss of stiffness can produce. */
export function checkCrack(structure: Structure, member: number, change: number): void {
  const largest = 1 / (1 - solveTruss(structure.truss, new Map()).ownShare(member)) - 1;
  if (change >= -1 && change < largest) return;
  const { name } = structure.truss.members[member];
  throw new InputError(`No crack in ${name} changes its response by ${change}. Use -1 to ${largest.toFixed(2)}.`);
}

/** For each gauged member, its microstrain for one newton of each load case. Damage applies in the order given. */
export function influenceLines(structure: Structure, gaugedMembers: number[], damages: Damage[]): Float64Array[] {
  const stiffnessLeft = new Map<number, number>();
  const gains = new Map<number, number>();
  const scale = (factors: Map<number, number>, member: number, factor: number): void => {
    factors.set(member, (factors.get(member) ?? 1) * factor);
  };
  let solved: SolvedTruss = solveTruss(structure.truss, stiffnessLeft);
  for (const { member, change, structural } of damages) {
    if (!structural) {
      scale(gains, member, 1 + change);
      continue;
    }
    const stiffness = Math.max(LEAST_STIFFNESS, stiffnessFor(1 + change, solved.ownShare(member)) || 0);
    scale(stiffnessLeft, member, stiffness);
    if (change < 0) scale(gains, member, stiffness);
    solved = solveTruss(structure.truss, stiffnessLeft);
  }
  const strains = structure.loadCases.map((load) => solved.strains(load));
  return gaugedMembers.map((member) => Float64Array.from(strains, (all) => all[member] * (gains.get(member) ?? 1)));
}
