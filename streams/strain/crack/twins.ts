import type { Reading, Survey } from './explain.js';
import type { Inquiry, Mover } from './inquiry.js';
import { matchGauges } from './matching.js';

// Gauges that mostly predict each other show a change in their ratio, but not which of them it was in.

/** A twin would have calmed the others by this share as much, had it been taken out instead. */
const TWIN_DISTURBANCE = 0.85;
/** Without a twin, precedents show less than this share of a change, or it is less than this share of their margin. */
const LEFT_SHARE = 0.5;

/** The twins of a gauge that was read against its virtual partner. */
export function twinsOf({ movers }: Inquiry, whole: Survey, mover: Mover): Reading[] {
  if (mover.matched) return [];
  const own = whole.steady.find(({ place }) => place === mover.place)?.disturbance ?? Infinity;
  return whole.steady.filter(
    (other) => other.disturbance > TWIN_DISTURBANCE * own && !movers.some(({ place }) => place === other.place),
  );
}

/**
 * The places of the twins of a gauge that was read against precedents: those without which they would show no change.
 * It chooses precedents anew for every gauge, so it is asked only once a finding is certain.
 */
export function matchedTwinsOf({ baseline, horizon, explanation, movers, settings }: Inquiry, mover: Mover): number[] {
  if (!mover.matched) return [];
  const moved = movers.map(({ place }) => place);
  const restsOn = (other: number): boolean => {
    const [without] = matchGauges(baseline, horizon.spans, [mover.place], [...moved, other], settings.crack.minChange);
    if (!without) return true;
    return without.change / mover.change < LEFT_SHARE || Math.abs(mover.change) < LEFT_SHARE * without.margin;
  };
  return explanation.steady.map(({ place }) => place).filter(restsOn);
}
