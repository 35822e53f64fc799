import type { DeflectionSettings } from '../model/settings/deflection.js';
import { positionOfCell } from './baseline.js';
import type { Explanation } from './features.js';
import { WINDOW_WIDTHS } from './fit.js';
import { detectableMm, isWide } from './limits.js';
import { isWhole } from './locate.js';
import type { Feature } from './measure.js';
import type { ClassifiedPass } from './messages.js';
import { CELL_M, type Fault, metres } from './profile.js';
import { isSamePlace } from './register.js';
import { LIKELY } from './scan.js';
import type { Shape } from './shapes.js';
import type { Suspect } from './state.js';
import { MATCH_NATS } from './texture.js';

/** A bump this narrow, in points or cells, whichever is coarser, is a stone under the wheel or a spike. */
const SPIKE_POINTS = 3;
/** A gyro glitch turns the slope at once. A loss of stiffness turns it over at least this many cells. */
const SHORTEST_BEND_CELLS = 25;
/** A break this many times its limit spoils the pass. A fainter one is just taken out. */
const GLITCH_LIMITS = 1.5;
/** A shape this many times its limit is a change, even if the network cannot say of what kind. */
const UNDENIABLE_LIMITS = 2;
const CLEAN_PURITY = 0.8;
const SAME_SIZE_SHARE = 0.3;
/** A pass that could hide a defect this many times larger than the baseline could says too little. */
const BLIND_MULTIPLE = 3;
/** So does one that matches no texture, and is this many times noisier. */
const UNMATCHED_MULTIPLE = 1.5;

export interface Verdict {
  defects: Feature[];
  /** Set when the pass cannot be said to show no change. */
  fault?: Fault;
  suspects: Suspect[];
  detectableMm: number;
}

export function positionOf({ baseline, residual }: ClassifiedPass, cell: number): number {
  return positionOfCell(baseline, residual.first + cell);
}

/** Sorts a pass's features into damage and glitches. `earlier` are the breaks that the pass before it showed. */
export function verdictOf(
  pass: ClassifiedPass,
  explanation: Explanation,
  earlier: Suspect[],
  { smallestDefectMm }: DeflectionSettings,
): Verdict {
  const { noise } = explanation;
  const cells = pass.residual.valuesMm.length;
  const matched = pass.aligned.evidenceNats >= MATCH_NATS;
  // A partial pass that no texture has placed may lie on the wrong part of the camber.
  const placed = matched || isWhole(cells, pass.baseline.heightsMm.length);
  const features = explanation.features.filter(({ shape }) => placed || !isWide(shape));
  const sensitivity = { detectableMm: detectableMm(noise, cells, smallestDefectMm) };
  const blindness = sensitivity.detectableMm / detectableMm(pass.baseline.noise ?? noise, cells, smallestDefectMm);
  const unmatched = pass.baseline.textured && !matched;
  if (explanation.crowded || (unmatched && blindness > UNMATCHED_MULTIPLE)) {
    const reason = 'it cannot be aligned with the baseline: it may be of another span or another track';
    return { ...sensitivity, defects: [], suspects: [], fault: { reason } };
  }
  const suspectOf = ({ shape, sizeMm }: Feature): Suspect => ({
    positionM: positionOf(pass, shape.centre),
    size: shape.kind === 'kink' ? turnMrad(shape, sizeMm) : sizeMm,
    kind: shape.kind,
  });
  const isDefect = (feature: Feature): boolean =>
    feature.confidence >= LIKELY &&
    (!isGlitchLike(feature, pass) || earlier.some((other) => isSameBreak(other, suspectOf(feature))));
  const doubts = features.filter(
    (feature) =>
      !isDefect(feature) &&
      Math.abs(feature.sizeMm) >= feature.limitMm * (isGlitchLike(feature, pass) ? GLITCH_LIMITS : UNDENIABLE_LIMITS),
  );
  const suspects = features.filter((feature) => isGlitchLike(feature, pass)).map(suspectOf);
  const verdict = { ...sensitivity, defects: features.filter(isDefect), suspects };
  if (doubts.length > 0) {
    const defects = verdict.defects.filter((defect) => doubts.every((doubt) => isClearOf(defect, doubt)));
    return { ...verdict, defects, fault: { reason: describe(doubts[0], pass) } };
  }
  if (blindness <= BLIND_MULTIPLE) return verdict;
  const reason = `it is so much noisier than the baseline that it could hide ${sensitivity.detectableMm.toFixed(2)} mm`;
  return { ...verdict, fault: { reason } };
}

function isGlitchLike({ shape }: Feature, { residual }: ClassifiedPass): boolean {
  if (shape.kind === 'bump') return shape.width < SPIKE_POINTS * residual.spacingCells;
  return shape.kind === 'step' || shape.ramp < SHORTEST_BEND_CELLS;
}

/** A glitch can leave shapes of its own nearby. A clean pad or dip far from it is still reported. */
function isClearOf({ shape, purity }: Feature, doubt: Feature): boolean {
  const apart = Math.abs(shape.centre - doubt.shape.centre);
  return shape.kind === 'bump' && purity >= CLEAN_PURITY && apart > WINDOW_WIDTHS * shape.width;
}

function turnMrad({ width }: Shape, sizeMm: number): number {
  return sizeMm / (width * CELL_M);
}

function isSameBreak(a: Suspect, b: Suspect): boolean {
  return a.kind === b.kind && Math.abs(a.size / b.size - 1) <= SAME_SIZE_SHARE && isSamePlace(a, b);
}

function describe(feature: Feature, pass: ClassifiedPass): string {
  const { shape, sizeMm } = feature;
  const place = metres(positionOf(pass, shape.centre));
  if (!isGlitchLike(feature, pass)) return `it departs from the baseline at ${place} in a way that fits no known shape`;
  const what = {
    bump: `a spike of ${Math.abs(sizeMm).toFixed(2)} mm`,
    step: `a step of ${Math.abs(sizeMm).toFixed(2)} mm`,
    kink: `a sudden turn of ${Math.abs(turnMrad(shape, sizeMm)).toFixed(2)} mrad`,
  }[shape.kind];
  return `it has ${what} at ${place}, as a gyro glitch leaves; if the next pass shows it too, it counts as damage`;
}
