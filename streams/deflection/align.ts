import { type Deck, locate, oriented, type Place } from './locate.js';
import { bandOf } from './network.js';
import { CELL_M, type Profile } from './profile.js';
import { clamp, interpolate, median, sampleAt, spread, tabulate } from './series.js';
import { MATCH_NATS, matchEvidence, peakNear, type Relief, scalesFor, textureAgainst, textureOf } from './texture.js';

/** The shift is measured once in each section. */
const SECTION_CELLS = 128;
const SECTION_SAMPLES = 64;
const COARSEST_SCALE = 64;
/** How far a section is searched: a fixed part, and a part that grows with the distance from the last match. */
const SEARCH_CELLS = 8;
const SEARCH_GROWTH = 0.004;
const WIDEST_SEARCH_CELLS = 400;
/** The first round may correct the located place by this much. Later rounds only polish. */
const FIRST_SEARCH_CELLS = 20;
const ROUNDS = 3;
/** Where several places fit, a likelier one yields only to a clearly smoother residual. */
const RIPPLE_STEP = 2;
const TIED_RIPPLE = 1.3;
const FAINTEST_RIPPLE_MM = 0.003;
/** The right place, too, leaves up to this share of the deck's own ripple. */
const LEFT_RIPPLE_SHARE = 0.15;

/** A pass laid on a deck's cells. */
interface Laid extends Omit<Place, 'shift'> {
  /** The first cell of the deck that the pass covers. It is negative if the pass starts before the deck does. */
  first: number;
  heightsMm: Float64Array;
  /** For each of those cells, the fractional cell of the pass's own profile that lies on it. */
  sourceCells: Float64Array;
}

export interface Aligned extends Laid {
  /** False when the deck looks the same from both ends, so that the stated direction was taken on trust. */
  directionKnown: boolean;
}

/** Lays a pass on a deck, whatever its direction and start, and follows its odometer error along the span. */
export function align(pass: Profile, deck: Deck): Aligned {
  const scales = scalesFor(Math.min(pass.heightsMm.length, deck.heightsMm.length), pass.spacingM / CELL_M);
  const deckTexture = textureOf(deck.heightsMm, scales);
  const places = locate(pass, deck, deckTexture);
  const tries = places.map((place) => layAt(pass, deckTexture, place));
  if (tries.length === 1) return { ...tries[0], directionKnown: true };
  const ripplesMm = tries.map((laid) => rippleMm(crop(laid, 0, deck.heightsMm.length), deck));
  const slackMm = FAINTEST_RIPPLE_MM + LEFT_RIPPLE_SHARE * spread(bandOf(deck.heightsMm, RIPPLE_STEP));
  const tied = tries.filter((_, i) => ripplesMm[i] <= TIED_RIPPLE * Math.min(...ripplesMm) + slackMm);
  return { ...tied[0], directionKnown: tied.every(({ reversed }) => reversed === tied[0].reversed) };
}

/** What a laying leaves of the deck's texture. */
function rippleMm({ first, heightsMm }: Laid, deck: Deck): number {
  return spread(
    bandOf(
      heightsMm.map((height, i) => height - deck.heightsMm[first + i]),
      RIPPLE_STEP,
    ),
  );
}

function layAt(pass: Profile, deckTexture: Relief[], { shift, ...location }: Place): Laid {
  const cells = pass.heightsMm.length;
  const fine = deckTexture.filter(({ scale }) => scale <= COARSEST_SCALE);
  const heightsMm = oriented(pass.heightsMm, location.reversed);
  let laid = { first: shift, sourceCells: tabulate(cells, (i) => i) };
  for (let round = 0; round < ROUNDS; round++) {
    const texture = textureAgainst(
      laid.sourceCells.map((cell) => sampleAt(heightsMm, cell)),
      fine,
    );
    const firstRadius = round === 0 ? FIRST_SEARCH_CELLS + (SEARCH_GROWTH * cells) / 2 : 0;
    const shifts = trackShifts(texture, fine, laid.first, laid.sourceCells.length, firstRadius);
    if (!shifts) break;
    laid = stretch(laid.sourceCells, shifts);
  }
  return {
    ...location,
    first: laid.first,
    heightsMm: laid.sourceCells.map((cell) => sampleAt(heightsMm, cell)),
    sourceCells: location.reversed ? laid.sourceCells.map((cell) => cells - 1 - cell) : laid.sourceCells,
  };
}

/** The part of an aligned pass that lies on cells [first, end) of the deck. */
export function crop<Pass extends Laid>(aligned: Pass, first: number, end: number): Pass {
  const from = Math.max(0, first - aligned.first);
  const to = Math.max(from, end - aligned.first);
  return {
    ...aligned,
    first: aligned.first + from,
    heightsMm: aligned.heightsMm.subarray(from, to),
    sourceCells: aligned.sourceCells.subarray(from, to),
  };
}

/** The shift at evenly spaced cells from the first to the last, or nothing if no section matches the deck. */
function trackShifts(
  pass: Relief[],
  deck: Relief[],
  start: number,
  cells: number,
  firstRadius: number,
): Float64Array | undefined {
  const middle = Math.ceil(cells / (2 * SECTION_CELLS));
  const shifts = new Float64Array(2 * middle + 1).fill(Number.NaN);
  const sectionCells = (cells - 1) / (2 * middle);
  for (const direction of [1, -1]) {
    const anchored = !Number.isNaN(shifts[middle]);
    let expected = anchored ? shifts[middle] : start;
    let slack = anchored ? 0 : firstRadius;
    for (let section = middle; section >= 0 && section < shifts.length; section += direction) {
      const radius = Math.round(Math.min(WIDEST_SEARCH_CELLS, SEARCH_CELLS + slack));
      shifts[section] = matchSection(pass, deck, Math.round(section * sectionCells), Math.round(expected), radius);
      if (Number.isNaN(shifts[section])) slack += SEARCH_GROWTH * sectionCells;
      else [expected, slack] = [shifts[section], 0];
    }
  }
  return smoothShifts(shifts);
}

/** The shift of one section, to a fraction of a cell, or NaN where the deck has too little texture. */
function matchSection(pass: Relief[], deck: Relief[], centre: number, expected: number, radius: number): number {
  const firstShift = expected - radius;
  const evidence = matchEvidence(pass, deck, { centre, samples: SECTION_SAMPLES, firstShift, shifts: 2 * radius + 1 });
  const peak = peakNear(evidence, radius, radius);
  if (evidence[peak] < MATCH_NATS) return Number.NaN;
  const curvature = 2 * evidence[peak] - evidence[peak - 1] - evidence[peak + 1];
  const fraction = curvature > 0 ? (evidence[peak + 1] - evidence[peak - 1]) / (2 * curvature) : 0;
  return firstShift + peak + clamp(fraction, -0.5, 0.5);
}

/** Outvotes a section that a defect has pulled aside, and interpolates over those with no match. */
function smoothShifts(shifts: Float64Array): Float64Array | undefined {
  const matched = [...shifts.keys()].filter((section) => !Number.isNaN(shifts[section]));
  if (matched.length === 0) return undefined;
  const values = matched.map((_, i) => {
    const reach = Math.min(2, i, matched.length - 1 - i);
    return median(matched.slice(i - reach, i + reach + 1).map((section) => shifts[section]));
  });
  return interpolate(matched, values, 0, shifts.length);
}

function stretch(sourceCells: Float64Array, shifts: Float64Array): Pick<Aligned, 'first' | 'sourceCells'> {
  const last = sourceCells.length - 1;
  const deckCells = tabulate(last + 1, (i) => i + sampleAt(shifts, (i * (shifts.length - 1)) / last));
  const first = Math.round(deckCells[0]);
  return { first, sourceCells: interpolate(deckCells, sourceCells, first, Math.round(deckCells[last]) - first + 1) };
}
