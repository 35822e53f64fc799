import type { Inquiry, Mover } from './inquiry.js';
import { mixDistance } from './load-mix.js';
import { MAX_MARGIN, marginOf, mixShift } from './margin.js';
import { matcherOf } from './matcher.js';
import { hasOtherPace } from './pace.js';

/** No change is named on precedents' word with a wider margin than this. */
export const MAX_MATCHED_MARGIN = 0.2;
/**
 * A wide margin says that the gauge's ratio hangs on where the load is, and a few gauges can all miss that it has
 * moved. So each reference vouches for this much margin.
 */
const VOUCHED_MARGIN = { perReference: 0.035, least: 0.05 };
/** It takes this many loadings, in the baseline and since, to show that the mix of loads is the same. */
const LOADINGS_TO_COMPARE = 16;
/** The load has moved if its mix is this far from the baseline's, or this much further than chance explains. */
const MOVED = { mix: 0.75, shift: 0.25 };
/** Under one load pattern the mix changes only with the structure, and by less than this share of a crack's own gauge. */
const ONE_PATTERN_MIX = 0.75;
/** With a wider margin than this, precedents must show at least this share of the change, if the baseline has any. */
const UNAIDED_MARGIN = 0.075;
const CONFIRMED_SHARE = 0.5;
/** With no precedents to ask, a change must reach this many of a margin that is over `MAX_MATCHED_MARGIN`. */
const UNCONFIRMED_MARGINS = 1.5;
/** Fewer gauges than this can mistake a new load pattern for one that they know. */
export const REFERENCES_TO_RECOGNISE = 6;
/** Swings with more `strangeness` than this have no precedent. */
const MAX_STRANGENESS = 3;
/** Only a change of this many margins is large enough to leave the other gauges disturbed. */
const FAR_REACHING_MARGINS = 2;
/** At another pace a change must exceed this share of its misfit. */
const PACE_MISFIT_SHARE = 0.8;
/** The share of `minChange` by which a healthy gain may have wandered while noise is at its worst. */
const WANDER_SHARE = 0.5;

/** Whether a gauge's change is its own, and cannot come from the load having moved, as to another lane. */
export function isTrusted(inquiry: Inquiry, mover: Mover): boolean {
  const { baseline, explanation, horizon, movers, known } = inquiry;
  const { products, references } = explanation.comparison;
  const { change, margin, matched } = mover;
  const vouched = margin <= Math.max(VOUCHED_MARGIN.least, VOUCHED_MARGIN.perReference * references.size);
  if (margin > (matched ? MAX_MATCHED_MARGIN : MAX_MARGIN)) return false;
  const mix = mixDistance(products, baseline.squares, [...references]);
  if (baseline.onePattern) {
    const samePattern = mix < ONE_PATTERN_MIX * Math.abs(change);
    return samePattern && (vouched || baseline.loadings >= LOADINGS_TO_COMPARE) && exceedsWander(inquiry, mover);
  }
  if (mayBePace(inquiry, mover)) return false;
  if (!explanation.quiet && Math.abs(change) < FAR_REACHING_MARGINS * margin) return false;
  const shift = mixShift(baseline, mix, horizon.segment.load / baseline.load);
  if (mix > MOVED.mix || shift > MOVED.shift)
    return references.size >= REFERENCES_TO_RECOGNISE && precedentsAgree(mover);
  const wide = margin > UNAIDED_MARGIN;
  const severalOfFew = references.size < REFERENCES_TO_RECOGNISE && movers.filter(({ changed }) => changed).length > 1;
  const doubted = (severalOfFew && (wide || isStrange(inquiry))) || (wide && !isSeconded(inquiry, mover));
  // A crack that is known makes every loading strange, and the structure is to be inspected in any case.
  if (doubted && known.length === 0) return false;
  return vouched || (shift === 0 && Math.min(baseline.loadings, horizon.loadings) >= LOADINGS_TO_COMPARE);
}

/**
 * The band-pass shapes a crawling queue otherwise than free traffic, which shifts what a partner cannot predict. Its
 * swings show one load position where the baseline's show whole crossings, so they have no true precedents.
 */
function mayBePace({ baseline, horizon }: Inquiry, { change, matched, misfitSquares, partnerSquares }: Mover): boolean {
  if (!hasOtherPace(baseline, horizon.segment)) return false;
  return matched || Math.abs(change) < PACE_MISFIT_SHARE * Math.sqrt(misfitSquares / partnerSquares);
}

/** A rig gets a verdict every few seconds, so sooner or later noise adds all that it can to a gain that has wandered. */
function exceedsWander({ baseline, horizon, settings }: Inquiry, { place, change }: Mover): boolean {
  const byNoise = marginOf(baseline, place, { share: horizon.segment.load / baseline.load, growth: 1 });
  return Math.abs(change) > byNoise + WANDER_SHARE * settings.crack.minChange;
}

/** Precedents compare like with like, so they hold wherever the load has moved to, if the baseline ever saw it there. */
function precedentsAgree({ change, margin, byPrecedents }: Mover): boolean {
  if (!byPrecedents || margin > MAX_MATCHED_MARGIN) return false;
  return byPrecedents.strangeness < MAX_STRANGENESS && byPrecedents.change * Math.sign(change) > byPrecedents.margin;
}

/** Whether the precedents, if there are any, bear out a change with a wide margin. */
function isSeconded(inquiry: Inquiry, { change, margin, byPrecedents }: Mover): boolean {
  if (!matcherOf(inquiry.baseline, []))
    return margin <= MAX_MATCHED_MARGIN || Math.abs(change) > UNCONFIRMED_MARGINS * margin;
  if (!byPrecedents || isStrange(inquiry)) return false;
  const shown = byPrecedents.change * Math.sign(change);
  if (margin <= MAX_MATCHED_MARGIN) return shown > CONFIRMED_SHARE * Math.abs(change);
  return shown > byPrecedents.margin && byPrecedents.margin <= MAX_MARGIN;
}

function isStrange({ movers }: Inquiry): boolean {
  return movers.some(({ changed, byPrecedents }) => changed && (byPrecedents?.strangeness ?? 0) >= MAX_STRANGENESS);
}
