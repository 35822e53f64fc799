import type { CrackState } from './state.js';

/** Version 2 did not tell odd folds or noise from the rest of a residual. Its baseline keeps its wider margins. */
export function upgradeCrack(state: CrackState): CrackState {
  for (const gauge of state.phase.watch?.baseline.heldOut ?? []) {
    gauge.ordinarySquares = gauge.residualSquares;
    gauge.noiseSquares = 0;
  }
  return state;
}
