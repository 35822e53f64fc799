import { mostDisturbed, survey } from './explain.js';
import { decide, type Inquiry, type Mover, matricesOf, strainMoved } from './inquiry.js';
import { MAX_MARGIN } from './margin.js';
import { sumOf } from './matrix.js';
import { hasOtherPace } from './pace.js';
import { responseIn } from './partners.js';
import { followingOfPartner, levelOf, levelOfOneSignal, remainderOf, residualCorrelation } from './sources.js';
import { REFERENCES_TO_RECOGNISE } from './trust.js';

/** A gauge whose change is within this of -1 has lost all of its response. */
const SILENT_WITHIN = 0.15;
/** It must also have less than this of its usual share of the gauges' squares. */
const SILENT_SHARE = 0.1;
/** A severed member's load shows as a change of at least this much on two gauges, or `LONE_CHANGE` on one. */
const SHED_CHANGE = 0.25;
const LONE_CHANGE = 0.5;
/** How closely that change must follow what the silent gauge should have read. */
const CLOSE_CORRELATION = 0.8;
/** A neighbour that fell counts only after this many loadings. */
const LOADINGS_FOR_FALLS = 2.5;
/** Two gauges that both rose by this much need follow it only loosely, unless most gauges that moved as much did not. */
const RISEN_CHANGE = 0.2;
const LOOSE_CORRELATION = 0.4;
/** Smaller changes count after this many loadings, if it explains them nearly as well as their own or each other's signals do. */
const FOLLOWED = { loadings: 3, ofGains: 0.8, ofOthers: 0.95 };
/** A neighbour's change follows the severed member's force, not its own. It must exceed this share of its misfit. */
const MISFIT_SHARE = 0.5;
/** Without a silent gauge to vouch for it, damage is harder to tell from a new load pattern, and must last longer. */
const UNGAUGED_LOADINGS = 16;
/** Its squares over the load's may differ by this factor between spans. */
const MOST_UNEVEN = 4;
/** One signal must bring the residuals down to this level, plus a share of what it explains, and by this factor. */
const ONE_SIGNAL = { level: 1.5, share: 0.002, factor: 10 };

export function isSilent({ change, margin }: Mover): boolean {
  return Math.abs(change + 1) < SILENT_WITHIN && margin < 1;
}

/** The gauges that are surely silent, the surest first. Where the load has moved, a partner can be wholly wrong. */
export function surelySilent(movers: Mover[]): Mover[] {
  const ownShare = ({ change, misfitSquares, partnerSquares, exposure }: Mover): number =>
    ((1 + change) ** 2 + misfitSquares / partnerSquares) * exposure;
  return movers
    .filter((mover) => isSilent(mover) && mover.margin <= MAX_MARGIN && ownShare(mover) < SILENT_SHARE)
    .sort((a, b) => a.margin - b.margin);
}

/** The gauges that have changed, in whatever shape, with the one that took most strain first. */
export function loadTakers(inquiry: Inquiry): Mover[] {
  return inquiry.movers
    .filter((mover) => !isSilent(mover))
    .map((mover) => {
      const margin = Math.max(mover.usualMargin, MISFIT_SHARE * Math.sqrt(mover.misfitSquares / mover.partnerSquares));
      return { ...mover, ...decide(inquiry, mover, margin) };
    })
    .filter(({ changed }) => changed)
    .sort((a, b) => strainMoved(b) - strainMoved(a));
}

/** Whether other gauges have taken up the load that a silent gauge should have shown. If not, it is only the gauge. */
export function hasShedLoad(inquiry: Inquiry, silent: number, takers: Mover[]): boolean {
  const following = (least: number): Mover[] =>
    takers.filter(({ place }) => Math.abs(residualCorrelation(inquiry.explanation.comparison, place, silent)) > least);
  const close = following(CLOSE_CORRELATION).filter((taker) => !mayBeOneLoad(inquiry, taker));
  const risen = following(LOOSE_CORRELATION).filter(({ change }) => change > RISEN_CHANGE);
  const large = takers.filter(({ change }) => Math.abs(change) > RISEN_CHANGE);
  return (
    (risen.length > 1 && 2 * risen.length >= large.length) ||
    isFollowedMost(inquiry, silent, takers) ||
    close.some(({ change }) => (close.length > 1 ? Math.abs(change) > SHED_CHANGE : change > LONE_CHANGE))
  );
}

/**
 * Under one held load all gauges move in step, whatever the cause. A lift that stops short silences a gauge and lowers
 * its neighbours, and a kind of load that the baseline never saw, such as a bridge's opening, can do anything.
 */
function mayBeOneLoad({ baseline, horizon }: Inquiry, { change }: Mover): boolean {
  if (baseline.onePattern) return false;
  return hasOtherPace(baseline, horizon.segment) || (change < 0 && horizon.loadings < LOADINGS_FOR_FALLS);
}

/** A member with a strong neighbour that has no gauge moves the gauged ones little, but all in step with its force. */
function isFollowedMost({ baseline, explanation, horizon }: Inquiry, silent: number, takers: Mover[]): boolean {
  if (baseline.onePattern || takers.length < 2 || horizon.loadings < FOLLOWED.loadings) return false;
  const following = (source: number): number => followingOfPartner(explanation.comparison, takers, source);
  const asGains = sumOf(takers, (taker) => strainMoved(taker) ** 2 / taker.expectedSquares);
  const best = Math.max(FOLLOWED.ofGains * asGains, ...takers.map(({ place }) => FOLLOWED.ofOthers * following(place)));
  return following(silent) > best;
}

/** Whether several gauges have changed by much, and all in step with one signal: the force of a member with no gauge. */
export function showUngaugedDamage(inquiry: Inquiry, takers: Mover[]): boolean {
  const { baseline, horizon, settings, explanation } = inquiry;
  const large = takers.length > 1 && takers.some(({ change }) => Math.abs(change) > SHED_CHANGE);
  if (!large || explanation.steady.length < REFERENCES_TO_RECOGNISE || horizon.loadings < UNGAUGED_LOADINGS)
    return false;
  if (!followsLoad(inquiry, takers[0])) return false;
  const { comparison, steady } = survey(baseline, horizon.segment, settings.crack.minChange);
  const level = levelOf(remainderOf(comparison, steady));
  const left = levelOfOneSignal(comparison, steady, mostDisturbed(steady));
  return left <= ONE_SIGNAL.level + ONE_SIGNAL.share * level && level > ONE_SIGNAL.factor * left;
}

/**
 * Damage stays, and shows in proportion to the load. Interference or a machine adds a signal whatever the load, and a
 * rare kind of load, such as the opening of a movable bridge, comes and goes.
 */
function followsLoad(inquiry: Inquiry, { place }: Mover): boolean {
  const { comparison } = inquiry.explanation;
  const { size, references } = comparison;
  const overLoad = matricesOf(inquiry, inquiry.horizon.spans).map(
    (matrix) =>
      responseIn(comparison, place, matrix).residualSquares / sumOf([...references], (k) => matrix[k * size + k]),
  );
  return Math.max(...overLoad) < MOST_UNEVEN * Math.min(...overLoad);
}
