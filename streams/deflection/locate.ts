import { CELL_M, type Profile } from './profile.js';
import { blockMeans, dot, halfSine, maxBy, median, orthonormal, powers, range, tabulate } from './series.js';
import { MATCH_NATS, matchEvidence, peakNear, type Relief, textureOf } from './texture.js';

const ANCHOR_SAMPLES = 128;
/** How far the middle of a pass may be from where it says it is, before that place loses its preference. */
const START_ERROR_CELLS = 50;
const ODOMETER_ERROR = 0.003;
/** A place with this share of the best evidence fits as well as the best. */
const TIE_SHARE = 0.8;
const TIE_NATS = 5;
/** Places tried for a partial pass on a deck with no texture. */
const SWEEP_PLACES = 100;
const WHOLE_PASS_SHARE = 0.9;
const SHAPE_BLOCKS = 64;
const SHAPE_ROUNDS = 4;
/** The broad shape overrules the stated place only when that misfits by more than drift can, and far more than another. */
const MISFIT_FLOOR_MM = 0.05;
const MISFIT_SHARE_OF_RANGE = 0.005;
const MISFIT_OVER_USUAL = 4;
const MISFIT_OVER_BEST = 2.5;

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

export interface Location extends Place {
  /** False when the deck looks the same from both ends, so that the stated direction was taken on trust. */
  directionKnown: boolean;
}

export function oriented(heightsMm: Float64Array, reversed: boolean): Float64Array {
  return reversed ? heightsMm.toReversed() : heightsMm;
}

export function isWhole(cells: number, deckCells: number): boolean {
  return cells >= WHOLE_PASS_SHARE * deckCells;
}

/** Finds a pass's direction and place: by the surface texture, else by the broad shape, else as the pass states. */
export function locate(pass: Profile, deck: Deck, deckTexture: Relief[]): Location {
  const matches = [false, true].map((reversed) => matchTexture(pass, deck, deckTexture, reversed));
  const byPreference = [...matches.map(({ near }) => near), ...matches.map(({ anywhere }) => anywhere)].flat();
  const bestNats = Math.max(0, ...byPreference.map(({ evidenceNats }) => evidenceNats));
  const places =
    bestNats >= MATCH_NATS
      ? byPreference.filter(({ evidenceNats }) => evidenceNats >= TIE_SHARE * bestNats - TIE_NATS)
      : blindPlaces(pass, deck);
  const fits = places.map((place) => ({ place, misfitMm: misfitAt(pass, deck, place) }));
  const toleranceMm = Math.max(
    MISFIT_FLOOR_MM,
    MISFIT_SHARE_OF_RANGE * range(deck.heightsMm),
    MISFIT_OVER_USUAL * deck.usualMisfitMm,
    MISFIT_OVER_BEST * Math.min(...fits.map(({ misfitMm }) => misfitMm)),
  );
  const plausible = fits.filter(({ misfitMm }) => misfitMm <= toleranceMm);
  // The first two are the stated place in each direction. Among swept places none is preferred.
  const chosen = fits.indexOf(plausible[0]) < 2 ? plausible[0] : maxBy(plausible, ({ misfitMm }) => -misfitMm);
  return { ...chosen.place, directionKnown: plausible.every(({ place }) => place.reversed === chosen.place.reversed) };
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
): Record<'near' | 'anywhere', Place[]> {
  const cells = pass.heightsMm.length;
  const { firstShift, shifts } = shiftRange(pass, deck);
  const texture = textureOf(
    oriented(pass.heightsMm, reversed),
    deckTexture.map(({ scale }) => scale),
  );
  const search = { centre: cells >> 1, samples: ANCHOR_SAMPLES, firstShift, shifts };
  const evidence = matchEvidence(texture, deckTexture, search);
  const placeAt = (index: number): Place[] =>
    index < 0 ? [] : [{ reversed, shift: firstShift + index, evidenceNats: evidence[index] }];
  const radius = Math.round(START_ERROR_CELLS + (ODOMETER_ERROR * cells) / 2);
  return {
    near: placeAt(peakNear(evidence, statedShift(pass, deck, reversed) - firstShift, radius)),
    anywhere: placeAt(evidence.indexOf(evidence.reduce((a, b) => Math.max(a, b)))),
  };
}

/** The shifts at which at least half of the shorter profile overlaps the other. */
function shiftRange(pass: Profile, deck: Deck): { firstShift: number; shifts: number } {
  const overlap = Math.min(pass.heightsMm.length, deck.heightsMm.length) >> 1;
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

function blindPlaces(pass: Profile, deck: Deck): Place[] {
  const both = (shiftOf: (reversed: boolean) => number): Place[] =>
    [false, true].map((reversed) => ({ reversed, shift: shiftOf(reversed), evidenceNats: 0 }));
  const stated = both((reversed) => statedShift(pass, deck, reversed));
  if (isWhole(pass.heightsMm.length, deck.heightsMm.length)) return stated;
  const slack = deck.heightsMm.length - pass.heightsMm.length;
  const swept = Array.from({ length: SWEEP_PLACES + 1 }, (_, i) => both(() => Math.round((slack * i) / SWEEP_PLACES)));
  return [...stated, ...swept.flat()];
}

function misfitAt(pass: Profile, deck: Deck, { reversed, shift }: Place): number {
  const heightsMm = oriented(pass.heightsMm, reversed);
  const first = Math.max(0, shift);
  const cells = Math.min(deck.heightsMm.length, heightsMm.length + shift) - first;
  return shapeMisfit(tabulate(cells, (i) => heightsMm[first + i - shift] - deck.heightsMm[first + i]));
}
