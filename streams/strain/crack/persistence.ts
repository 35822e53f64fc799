import type { Located } from './locate.js';
import { isSlow } from './segment.js';

/** A few lifts in a row at an odd spot can mimic a change of a few margins, so a small one must last for longer. */
const LOADINGS = { atMargin: 32, least: 2.5, most: 16, mostOnShortBaseline: 7, ofBaseline: 0.25 };
/** With several gauges in question, it takes this many steps to tell which one the others follow. */
const STEPS_TO_TELL_APART = 10;
/** So many gauges moving may be a new load pattern, which takes some loadings to tell. */
const MANY_MOVERS = { least: 3, loadings: 5 };
/** Where that leaves a close call, more data is worth waiting for: these steps, or this share of a short baseline. */
const CONTESTED = { steps: 40, slowSteps: 22, ofBaseline: 0.4 };

/** Whether a change has been seen for long enough to name its gauge. */
export function hasLasted({
  mover,
  alternatives,
  contested,
  inquiry: { baseline, horizon, movers },
}: Located): boolean {
  const { steps, loadings } = horizon;
  const patience = Math.max(LOADINGS.mostOnShortBaseline, CONTESTED.ofBaseline * baseline.loadings);
  // Slow loads are scarce, and waiting for more of them names no fewer wrong gauges.
  const enoughSteps = isSlow(horizon.segment) ? CONTESTED.slowSteps : CONTESTED.steps;
  if (contested && steps < enoughSteps && loadings < patience) return false;
  const needed = Math.max(LOADINGS.least, LOADINGS.atMargin * (mover.margin / mover.change) ** 2);
  // Precedents rest on the few swings that reach the gauge, so however short the baseline, they get no discount.
  if (mover.matched && loadings < needed) return false;
  const most = Math.max(LOADINGS.mostOnShortBaseline, Math.min(LOADINGS.most, LOADINGS.ofBaseline * baseline.loadings));
  if (loadings >= most) return true;
  if (movers.length >= MANY_MOVERS.least && loadings < MANY_MOVERS.loadings) return false;
  const alone = movers.length === 1 && alternatives.length === 0;
  return loadings >= needed && (alone || steps >= STEPS_TO_TELL_APART);
}
