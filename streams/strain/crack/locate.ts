import { type Reading, type Survey, survey } from './explain.js';
import { type Inquiry, inquire, type Mover, strainMoved } from './inquiry.js';
import { isSeparate, NEIGHBOUR_SHARE } from './neighbours.js';
import { levelOf, levelWithout, type Remainder, regressOut, remainderOf } from './sources.js';

/** A gauge to name in a new finding. */
export interface Located {
  mover: Mover;
  /** The inquiry in which it was read. */
  inquiry: Inquiry;
  /** The places of gauges whose member would explain the data about as well. */
  alternatives: number[];
}

/** The gauge on a cracked member keeps the shape of its signal: its misfit is at most this. */
const MAX_MISFIT = 3;
/** The residual level that the named members may leave unexplained. */
const MAX_LEVEL = 2.5;
/** Real structures are not quite linear, so this share of a large change may stay unexplained too. */
const INEXACT_SHARE = 0.01;
/** Levels that differ by less than this share of the lowest are as good as equal. */
const LEVEL_BLUR = 0.02;
/** A member that loses load is this much likelier to be cracked than one that takes up as much strain. */
const SHEDDING_ODDS = 1.6;
/** Cracks grow where the stress range is high. That counts by this power where shapes cannot tell gauges apart. */
const STRESS_POWER = 0.4;
/** A gauge whose change, as a share, is far below another's is half as likely to be the source. */
const DWARFED_SHARE = 0.33;
const DWARFED_ODDS = 0.5;
/** A gauge with at least these odds against the best one is named as an alternative. */
const RIVAL_ODDS = 0.5;
/** So is one that would have calmed the others by this share as much, had it been taken out instead. */
const TWIN_DISTURBANCE = 0.85;
/** Beside several cracks, no other gauge may have taken this share of the least strain among them. */
const REST_SHARE = 0.7;
/**
 * A source that did not stand out must fit better by this many blurs, and have moved by these shares. None is sought
 * behind a lone mover with less than this misfit.
 */
const OVERLOOKED = { blurs: 3, ofMargin: 0.8, ofStrain: 0.3, misfit: 2, tries: 3 };

/** A few lifts in a row at an odd spot can mimic a change of a few margins, so a small one must last for longer. */
const LOADINGS = { atMargin: 32, least: 2.5, most: 16, mostOnShortBaseline: 7, ofBaseline: 0.25 };
/** With several gauges in question, it takes this many steps to tell which one the others follow. */
const STEPS_TO_TELL_APART = 10;

/** The gauges, beside the known ones, whose members have changed, if that accounts for all of the horizon. */
export function locateCracks(inquiry: Inquiry): Located[] {
  const { baseline, horizon, settings, movers, known } = inquiry;
  const whole = survey(baseline, horizon.segment, settings.crack.minChange);
  const remainder = remainderOf(whole.comparison, whole.steady);
  const allowed = allowedLevel(remainder);
  const sources = movers.filter(({ place }) => known.includes(place));
  for (const { place } of sources) regressOut(remainder, place);
  const located: Located[] = [];
  // Gauges read in different inquiries have different partners, and cannot be compared.
  while (located.every((one) => one.inquiry === inquiry)) {
    const candidates = movers.filter(
      (mover) => mover.changed && !sources.includes(mover) && isSeparate(inquiry, mover, sources),
    );
    const next = candidates.length > 0 && chooseSource(inquiry, whole, remainder, candidates, sources);
    if (!next || !keepsShape(next.mover)) break;
    located.push(next);
    sources.push(next.mover);
    regressOut(remainder, next.mover.place);
  }
  if (levelOf(remainder) > allowed || !located.every(hasLasted) || (located.length > 1 && !standOut(sources, movers)))
    return [];
  return located.filter(({ mover }) => !located.some((other) => dwarfs(other.mover, mover)));
}

/** Several signals together can account for almost anything, so several cracks at once must stand above the rest. */
function standOut(sources: Mover[], movers: Mover[]): boolean {
  const weakest = Math.min(...sources.map(strainMoved));
  const isSource = (mover: Mover): boolean => sources.some(({ place }) => place === mover.place);
  return movers.every((mover) => !mover.changed || isSource(mover) || strainMoved(mover) < REST_SHARE * weakest);
}

function allowedLevel(remainder: Remainder): number {
  return MAX_LEVEL + INEXACT_SHARE * levelOf(remainder);
}

function keepsShape({ misfit, residualSquares, expectedSquares }: Reading): boolean {
  return misfit <= MAX_MISFIT + (INEXACT_SHARE * residualSquares) / expectedSquares;
}

function dwarfs(large: Mover, small: Mover): boolean {
  return Math.abs(small.change) < NEIGHBOUR_SHARE * Math.abs(large.change) && strainMoved(small) < strainMoved(large);
}

/** Under a single load pattern every loading is alike, so more of them would prove nothing. */
function hasLasted({ mover, alternatives, inquiry: { baseline, horizon, movers } }: Located): boolean {
  if (baseline.onePattern && mover.misfit <= MAX_MISFIT) return true;
  const most = Math.max(LOADINGS.mostOnShortBaseline, Math.min(LOADINGS.most, LOADINGS.ofBaseline * baseline.loadings));
  if (horizon.loadings >= most) return true;
  const contested = movers.length > 1 || alternatives.length > 0;
  const needed = Math.max(LOADINGS.least, LOADINGS.atMargin * (mover.margin / mover.change) ** 2);
  return horizon.loadings >= needed && (!contested || horizon.steps >= STEPS_TO_TELL_APART);
}

/** Picks the gauge whose signal the residuals follow, and among equals the one that moved most. */
function chooseSource(
  inquiry: Inquiry,
  whole: Survey,
  remainder: Remainder,
  candidates: Mover[],
  sources: Mover[],
): Located {
  const levels = new Map(whole.steady.map(({ place }) => [place, levelWithout(remainder, place)]));
  const level = ({ place }: Reading): number => levels.get(place) ?? Infinity;
  const lowest = Math.min(...levels.values());
  const blur = inquiry.baseline.onePattern
    ? Infinity
    : LEVEL_BLUR * lowest + INEXACT_SHARE * (levelOf(remainder) - lowest);
  const logOdds = (mover: Mover): number => Math.log(suspicion(inquiry, mover, candidates)) - level(mover) / blur;
  const [mover, ...rest] = candidates.toSorted((a, b) => logOdds(b) - logOdds(a));

  // Shed load can show more on a member's neighbours than on itself, so the source may not have stood out.
  const alone = inquiry.movers.length === 1 && mover.misfit < OVERLOOKED.misfit;
  const ceiling = Math.min(level(mover) - OVERLOOKED.blurs * blur, allowedLevel(remainder));
  const better = alone
    ? []
    : whole.steady.filter((other) => level(other) < ceiling).sort((a, b) => level(a) - level(b));
  for (const { place } of better.slice(0, OVERLOOKED.tries)) {
    const overlooked = trySource(inquiry, place, mover, sources);
    if (overlooked) return overlooked;
  }

  const rivals = rest.filter((other) => logOdds(other) > logOdds(mover) + Math.log(RIVAL_ODDS));
  const twins = twinsOf(inquiry, whole, mover).filter((other) => level(other) <= level(mover) + blur);
  return { mover, inquiry, alternatives: [...rivals, ...twins].map(({ place }) => place) };
}

function suspicion({ baseline }: Inquiry, mover: Mover, candidates: Mover[]): number {
  const dwarfed = candidates.some((other) => Math.abs(mover.change) < DWARFED_SHARE * Math.abs(other.change));
  const stress = baseline.onePattern ? Math.sqrt(mover.partnerSquares) ** STRESS_POWER : 1;
  return strainMoved(mover) * stress * (mover.change < 0 ? SHEDDING_ODDS : 1) * (dwarfed ? DWARFED_ODDS : 1);
}

function trySource(first: Inquiry, place: number, follower: Mover, sources: Mover[]): Located | undefined {
  const inquiry = inquire(first, first.horizon, [...sources.map((source) => source.place), place]);
  const mover = inquiry.movers.find((other) => other.place === place);
  const fits =
    mover &&
    keepsShape(mover) &&
    Math.abs(mover.change) > OVERLOOKED.ofMargin * mover.margin &&
    strainMoved(mover) > OVERLOOKED.ofStrain * strainMoved(follower);
  return fits ? { mover, inquiry, alternatives: [follower.place] } : undefined;
}

/** Gauges that mostly predict each other show a change in their ratio, but not which of them it was in. */
function twinsOf({ movers }: Inquiry, whole: Survey, mover: Mover): Reading[] {
  const own = whole.steady.find(({ place }) => place === mover.place)?.disturbance ?? Infinity;
  return whole.steady.filter(
    (other) => other.disturbance > TWIN_DISTURBANCE * own && !movers.some(({ place }) => place === other.place),
  );
}
