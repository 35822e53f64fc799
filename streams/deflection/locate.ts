import { CELL_M, type Profile } from './profile.js';
import { blockMeans, dot, halfSine, maxBy, median, orthonormal, powers, range, tabulate } from './series.js';
import { MATCH_NATS, matchEvidence, peakNear, type Relief, textureAgainst } from './texture.js';

const ANCHOR_SAMPLES = 128;
/** How far the middle of a pass may be from where it says it is, before that place loses its preference. */
const START_ERROR_CELLS = 50;
const ODOMETER_ERROR = 0.003;
/** A place with this share of the best evidence fits as well as the best. */
const TIE_SHARE = 0.8;
const TIE_NATS = 5;
const SAME_PEAK_CELLS = 3;
const MOST_PEAKS = 30;
const MOST_PLACES = 4;
const WHOLE_NEAR_SHARE = 1 / 3;
/** Near the stated place there is less room for a chance likeness, so less evidence will do. */
const NEAR_MATCH_NATS = MATCH_NATS / 2;
/** Places tried for a partial pass on a deck with no texture. */
const SWEEP_PLACES = 100;
const WHOLE_PASS_SHARE = 0.9;
const LEAST_OVERLAP = 0.8;
const SHAPE_BLOCKS = 64;
const SHAPE_ROUNDS = 4;
/** The broad shape overrules the stated place only when that misfits by more than drift can, and far more than another. */
const MISFIT_FLOOR_MM = 0.05;
const MISFIT_SHARE_OF_RANGE = 0.005;
const MISFIT_OVER_USUAL = 3;
const MISFIT_OVER_BEST = 2;

/** What a pass is laid on. */
export interface Deck {
  startM: number;
  heightsMm: Float64Array;
  /** How far the broad shape of a healthy pass usually is from this one. */
  usualMisfitMm: number;
}

/** Cell `i` of the pass, turned round if `reversed`, lies on cell `i + shift` of the deck. */
export interface Place {
  reversed: boolean;
  shift: number;
  evidenceNats: number;
}

interface ShapeFit {
  place: Place;
  misfitMm: number;
}

export function oriented(heightsMm: Float64Array, reversed: boolean): Float64Array {
  return reversed ? heightsMm.toReversed() : heightsMm;
}

export function isWhole(cells: number, deckCells: number): boolean {
  return cells >= WHOLE_PASS_SHARE * deckCells;
}

/**
 * The places where a pass may lie, the likeliest first: by the surface texture, else by the broad shape, else as the
 * pass states. A surface that repeats, or a deck that is the same from both ends, leaves several.
 */
export function locate(pass: Profile, deck: Deck, deckTexture: Relief[]): Place[] {
  const matches = [false, true].map((reversed) => matchTexture(pass, deck, deckTexture, reversed));
  const near = matches.flatMap((match) => match.near);
  const far = matches.flatMap((match) => match.far).sort((a, b) => b.evidenceNats - a.evidenceNats);
  const matched = bestNats(far) >= MATCH_NATS || bestNats(near) >= NEAR_MATCH_NATS;
  return matched ? placesByTexture(pass, deck, near, far) : placesByShape(pass, deck);
}

function bestNats(places: Place[]): number {
  return Math.max(0, ...places.map(({ evidenceNats }) => evidenceNats));
}

function placesByTexture(pass: Profile, deck: Deck, near: Place[], far: Place[]): Place[] {
  const best = bestNats([...near, ...far]);
  const tiedWith = (places: Place[], nats: number): Place[] =>
    places.filter(({ evidenceNats }) => evidenceNats >= TIE_SHARE * nats - TIE_NATS);
  // A whole pass is nearly always where it says, and a defect or a glitch spoils the fit of that place most.
  const groups = isWhole(pass.heightsMm.length, deck.heightsMm.length)
    ? [tiedWith(near, Math.max(bestNats(near), WHOLE_NEAR_SHARE * best)), tiedWith(far, best)]
    : [tiedWith([...near, ...far], best)];
  const fitting = groups.flatMap((places) => fittingShape(pass, deck, places)).map(({ place }) => place);
  return [...new Set([...fitting.slice(0, MOST_PLACES), maxBy(groups.flat(), ({ evidenceNats }) => evidenceNats)])];
}

function placesByShape(pass: Profile, deck: Deck): Place[] {
  const fits = fittingShape(pass, deck, [...statedPlaces(pass, deck), ...sweptPlaces(pass, deck)]);
  // Of each direction, the stated place if it fits, and otherwise the one that fits best.
  const rank = ({ place, misfitMm }: ShapeFit): number =>
    place.shift === statedShift(pass, deck, place.reversed) ? 0 : misfitMm;
  return fits
    .sort((a, b) => rank(a) - rank(b))
    .map(({ place }) => place)
    .filter((place, i, all) => all.findIndex(({ reversed }) => reversed === place.reversed) === i);
}

/** How well a pass's broad shape fits where the pass says it is, in the better direction. */
export function statedMisfitMm(pass: Profile, deck: Deck): number {
  return Math.min(...statedPlaces(pass, deck).map((place) => misfitAt(pass, deck, place)));
}

function fittingShape(pass: Profile, deck: Deck, places: Place[]): ShapeFit[] {
  const fits = places.map((place) => ({ place, misfitMm: misfitAt(pass, deck, place) }));
  const usualMm = deck.usualMisfitMm * Math.min(1, pass.heightsMm.length / deck.heightsMm.length) ** 1.5;
  const driftMm = Math.max(MISFIT_FLOOR_MM, MISFIT_SHARE_OF_RANGE * range(deck.heightsMm), MISFIT_OVER_USUAL * usualMm);
  const toleranceMm = driftMm + MISFIT_OVER_BEST * Math.min(...fits.map(({ misfitMm }) => misfitMm));
  return fits.filter(({ misfitMm }) => misfitMm <= toleranceMm);
}

/** The typical size of a residual, less drift and temperature, and whatever local defects it holds. */
export function shapeMisfit(residualMm: Float64Array): number {
  const blocks = blockMeans(residualMm, Math.max(1, Math.floor(residualMm.length / SHAPE_BLOCKS)));
  const columns = [...powers(blocks.length, 2), halfSine(blocks.length)];
  let sizes: Float64Array = new Float64Array(blocks.length);
  for (let round = 0; round < SHAPE_ROUNDS; round++) {
    const limit = 3 * median(sizes);
    const weights = sizes.map((size) => (size <= limit ? 1 : 1e-3));
    const weigh = (values: Float64Array): Float64Array => values.map((value, i) => value * weights[i]);
    const basis = orthonormal(columns.map(weigh));
    const amounts = basis.map((column) => dot(column, weigh(blocks)));
    sizes = blocks.map((value, i) =>
      Math.abs(value - basis.reduce((sum, column, k) => sum + amounts[k] * column[i], 0) / weights[i]),
    );
  }
  return median(sizes);
}

function matchTexture(
  pass: Profile,
  deck: Deck,
  deckTexture: Relief[],
  reversed: boolean,
): Record<'near' | 'far', Place[]> {
  const cells = pass.heightsMm.length;
  const { firstShift, shifts } = shiftRange(pass, deck);
  const texture = textureAgainst(oriented(pass.heightsMm, reversed), deckTexture);
  const search = { centre: cells >> 1, samples: ANCHOR_SAMPLES, firstShift, shifts };
  const evidence = matchEvidence(texture, deckTexture, search);
  const radius = Math.round(START_ERROR_CELLS + (ODOMETER_ERROR * cells) / 2);
  const near = peakNear(evidence, statedShift(pass, deck, reversed) - firstShift, radius);
  const least = Math.max(NEAR_MATCH_NATS, TIE_SHARE * evidence.reduce((a, b) => Math.max(a, b)));
  const far = [...evidence.keys()]
    .filter((i) => evidence[i] >= least && Math.abs(i - near) > SAME_PEAK_CELLS)
    .filter((i) =>
      evidence.subarray(Math.max(0, i - SAME_PEAK_CELLS), i + SAME_PEAK_CELLS).every((v) => v <= evidence[i]),
    )
    .sort((a, b) => evidence[b] - evidence[a])
    .slice(0, MOST_PEAKS);
  const placeAt = (index: number): Place => ({ reversed, shift: firstShift + index, evidenceNats: evidence[index] });
  return { near: near < 0 ? [] : [placeAt(near)], far: far.map(placeAt) };
}

/** The shifts at which most of the shorter profile overlaps the other. More freedom could slide a defect off the deck. */
function shiftRange(pass: Profile, deck: Deck): { firstShift: number; shifts: number } {
  const overlap = Math.round(LEAST_OVERLAP * Math.min(pass.heightsMm.length, deck.heightsMm.length));
  const firstShift = overlap - pass.heightsMm.length;
  return { firstShift, shifts: deck.heightsMm.length - overlap - firstShift + 1 };
}

/** A pass in the other direction counts its distance from the far end. Positions off the deck count from its start. */
function statedShift(pass: Profile, deck: Deck, reversed: boolean): number {
  const { firstShift, shifts } = shiftRange(pass, deck);
  const stated = Math.round((pass.startM - deck.startM) / CELL_M);
  const fromStart = stated >= firstShift && stated < firstShift + shifts ? stated : 0;
  return reversed ? deck.heightsMm.length - pass.heightsMm.length - fromStart : fromStart;
}

function statedPlaces(pass: Profile, deck: Deck): Place[] {
  return [false, true].map((reversed) => ({ reversed, shift: statedShift(pass, deck, reversed), evidenceNats: 0 }));
}

function sweptPlaces(pass: Profile, deck: Deck): Place[] {
  if (isWhole(pass.heightsMm.length, deck.heightsMm.length)) return [];
  const slack = deck.heightsMm.length - pass.heightsMm.length;
  return Array.from({ length: SWEEP_PLACES + 1 }, (_, i) => Math.round((slack * i) / SWEEP_PLACES)).flatMap((shift) =>
    [false, true].map((reversed) => ({ reversed, shift, evidenceNats: 0 })),
  );
}

function misfitAt(pass: Profile, deck: Deck, { reversed, shift }: Place): number {
  const heightsMm = oriented(pass.heightsMm, reversed);
  const first = Math.max(0, shift);
  const cells = Math.min(deck.heightsMm.length, heightsMm.length + shift) - first;
  return shapeMisfit(tabulate(cells, (i) => heightsMm[first + i - shift] - deck.heightsMm[first + i]));
}
