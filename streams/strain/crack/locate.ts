import { type Survey, survey } from './explain.js';
import { type Inquiry, inquire, type Mover, strainMoved } from './inquiry.js';
import { isSeparate, NEIGHBOUR_SHARE } from './neighbours.js';
import { hasLasted } from './persistence.js';
import { rankSources } from './ranking.js';
import { levelOf, type Remainder, regressOut, remainderOf } from './sources.js';
import { isWidespread } from './spread.js';
import { exceedsStraying } from './straying.js';
import { isTrusted } from './trust.js';
import { twinsOf } from './twins.js';
import { witnessesAgree } from './witnesses.js';

/** A gauge to name in a new finding. */
export interface Located {
  mover: Mover;
  /** The inquiry in which it was read. */
  inquiry: Inquiry;
  /** The places of gauges whose member would explain the data about as well. */
  alternatives: number[];
  /** True if another gauge that moved is nearly as likely. */
  contested: boolean;
}

/** The gauge on a cracked member keeps the shape of its signal: its misfit is at most this. */
const MAX_MISFIT = 3;
/** The misfit of a gauge that needs precedents varies more, with where the loads happened to be. */
const MAX_MATCHED_MISFIT = 6;
/** The residual level that the named members may leave unexplained. */
const MAX_LEVEL = 2.5;
/** Real structures are not quite linear, so this share of a large change may stay unexplained too. */
const INEXACT_SHARE = 0.01;
/** On a rig a verdict comes within seconds, while the band-pass still remembers the step that the change made. */
const ONE_PATTERN_INEXACT_SHARE = 0.05;
/** A gauge within this of the best one's log odds is named as an alternative. */
const RIVAL_LOG_ODDS = 3;
/** Beside several cracks, no other gauge may have taken this share of the least strain among them. */
const REST_SHARE = 0.7;
/** Shed load can show more on a member's neighbours than on itself, so a source need only reach this share of its margin. */
const SOURCE_MARGINS = 0.8;
/** A gauge that stayed among the references is in question from this share of its margin. */
const CONSIDERED_MARGINS = 0.4;
/** A crack can take all of its member's force away, but cannot reverse it. */
const REVERSED = -1.15;
const SOURCES_TRIED = 3;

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
    if (!next) break;
    located.push(next);
    sources.push(next.mover);
    regressOut(remainder, next.mover.place);
  }
  if (located.length === 0 || levelOf(remainder) > allowed || !located.every(isProven)) return [];
  if ((located.length > 1 && !standOut(sources, movers)) || isWidespread(located[0].inquiry, sources)) return [];
  if (known.length === 0 && !witnessesAgree(located[0].inquiry, sources)) return [];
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

function keepsShape({ baseline }: Inquiry, { misfit, residualSquares, expectedSquares, matched }: Mover): boolean {
  const inexact = baseline.onePattern ? ONE_PATTERN_INEXACT_SHARE : INEXACT_SHARE;
  return misfit <= (matched ? MAX_MATCHED_MISFIT : MAX_MISFIT) + (inexact * residualSquares) / expectedSquares;
}

/** Under a single load pattern every loading is alike, so more of them would prove nothing. */
function isProven(one: Located): boolean {
  const { inquiry, mover } = one;
  const lasted = (inquiry.baseline.onePattern && mover.misfit <= MAX_MISFIT) || hasLasted(one);
  return lasted && isTrusted(inquiry, mover) && exceedsStraying(inquiry, mover);
}

function dwarfs(large: Mover, small: Mover): boolean {
  return Math.abs(small.change) < NEIGHBOUR_SHARE * Math.abs(large.change) && strainMoved(small) < strainMoved(large);
}

/** The likeliest source of the `candidates`' changes. The first need not be one of them. */
function chooseSource(
  inquiry: Inquiry,
  whole: Survey,
  remainder: Remainder,
  candidates: Mover[],
  sources: Mover[],
): Located | undefined {
  const restless = inquiry.explanation.steady.filter(
    ({ change, margin }) => Math.abs(change) > CONSIDERED_MARGINS * margin,
  );
  const ranked = rankSources(inquiry, remainder, sources.length > 0 ? candidates : [...inquiry.movers, ...restless]);
  for (const { reading, logOdds } of ranked.slice(0, SOURCES_TRIED)) {
    const isMover = inquiry.movers.some((mover) => mover === reading);
    const own = isMover ? inquiry : inquire(inquiry, inquiry.horizon, [reading.place, ...inquiry.suspects]);
    const mover = own.movers.find(({ place }) => place === reading.place);
    if (!mover || Math.abs(mover.change) < SOURCE_MARGINS * mover.margin) continue;
    if (mover.change < REVERSED || !keepsShape(inquiry, mover)) return undefined;
    const rivals = ranked.filter((other) => other.reading !== reading && other.logOdds > logOdds - RIVAL_LOG_ODDS);
    const alternatives = [...rivals.map((rival) => rival.reading), ...twinsOf(own, whole, mover)];
    return {
      mover,
      inquiry: own,
      contested: rivals.length > 0,
      alternatives: [...new Set(alternatives.map(({ place }) => place))],
    };
  }
  return undefined;
}
