import { bestFit, explained, type Fit, fitShape, whitenedResidual, windowAround } from './fit.js';
import { limitMm } from './limits.js';
import type { ResidualClass } from './network.js';
import { measureNoise, type Noise, raiseNoise } from './noise.js';
import type { Residual } from './residual.js';
import { LIKELY, type Proposal, probabilityAt, proposalsOf, type Scan } from './scan.js';
import { detrend, dot, maxBy } from './series.js';
import { addShape, reachOf } from './shapes.js';

/** More than this in one pass is not damage, but another deck or a broken trolley. */
export const MOST_FEATURES = 40;
/** A pass's own noise is measured on little data, so it counts only where it is clearly above the baseline's. */
export const OWN_NOISE_SHARE = 0.8;
/** No template fits exactly. Next to a feature, anything below this share of its size is that misfit. */
const ECHO_SHARE = 0.4;
/** A first fit this far below its limit is not worth refining. */
const HOPELESS_SHARE = 0.5;
/** A bump must explain this much more than a step or a kink would, or it may be a glitch. */
const BUMP_MARGIN = 1.02;
/** The deck is tried this many cells to either side, plus a share of the span, to see if a feature is only misplaced. */
const SLIP_CELLS = 30;
const SLIP_SHARE = 0.002;
const SLIP_LEAVES = 0.35;

export interface Feature extends Fit {
  limitMm: number;
  /** The network's probability of this kind of feature here. */
  confidence: number;
}

export interface Evidence {
  residual: Residual;
  scans: Scan[];
  noise: Noise;
  floorMm: number;
}

export interface Explanation {
  /** Those that pass their limit, strongest first. */
  features: Feature[];
  /** The residual without them. */
  restMm: Float64Array;
  /** The baseline's noise, raised to that of the rest. */
  noise: Noise;
}

/** Explains a residual by the shapes that the network proposes, strongest first, each taken out before the next. */
export function explain(evidence: Evidence): Explanation {
  const { residual, floorMm } = evidence;
  const restMm = residual.valuesMm.slice();
  const taken: Feature[] = [];
  let open = proposalsOf(evidence.scans).flatMap((proposal) => measure(evidence, restMm, proposal));
  while (open.length > 0 && taken.length <= MOST_FEATURES) {
    const next = maxBy(open, priority);
    open = open.filter((other) => other !== next);
    if (taken.some((earlier) => isEcho(next, earlier)) || isMisplacedDeck(next, residual)) continue;
    taken.push(next);
    addShape(restMm, next.shape, -next.sizeMm);
    open = open.flatMap((other) => (interfere(other, next) ? measure(evidence, restMm, other.shape) : other));
  }
  const refitted = taken.length > 1 ? taken.flatMap((feature) => refit(evidence, restMm, feature)) : taken;
  const own = measureNoise([restMm], evidence.noise.memory, restMm.length);
  const noise = raiseNoise(evidence.noise, own, OWN_NOISE_SHARE, restMm.length);
  const features = refitted
    .map((feature) => ({ ...feature, limitMm: limitMm(feature, residual, noise, floorMm) }))
    .filter((feature) => Math.abs(feature.sizeMm) >= feature.limitMm);
  return { features, restMm, noise };
}

/** The best shape near a proposal, if it passes its limit. */
function measure(evidence: Evidence, restMm: Float64Array, proposal: Proposal): Feature[] {
  const { residual, noise, floorMm, scans } = evidence;
  const search = (guess: Proposal): Fit => {
    const window = windowAround(guess, restMm.length, noise.memory);
    const whitened = whitenedResidual(window, restMm);
    const fits = (['step', 'kink', 'bump'] as const).map((kind) => bestFit(window, whitened, kind, guess));
    return maxBy(fits, (fit) => explained(fit) / (fit.shape.kind === 'bump' ? BUMP_MARGIN : 1));
  };
  const first = search(proposal);
  if (Math.abs(first.sizeMm) < HOPELESS_SHARE * limitMm(first, residual, noise, floorMm)) return [];
  // The noise was measured in windows that suit each shape, so that is where its size is read.
  const { shape } = search(first.shape);
  const window = windowAround(shape, restMm.length, noise.memory);
  const fit = fitShape(window, whitenedResidual(window, restMm), shape);
  const limit = limitMm(fit, residual, noise, floorMm);
  if (Math.abs(fit.sizeMm) < limit) return [];
  return [{ ...fit, limitMm: limit, confidence: probabilityAt(scans, shape.centre, classOf(fit)) }];
}

/** Measures a feature again, now that its neighbours are out of the way. */
function refit(evidence: Evidence, restMm: Float64Array, feature: Feature): Feature[] {
  addShape(restMm, feature.shape, feature.sizeMm);
  const again = measure(evidence, restMm, feature.shape);
  for (const { shape, sizeMm } of again) addShape(restMm, shape, -sizeMm);
  return again;
}

function classOf({ shape, sizeMm }: Fit): ResidualClass {
  if (shape.kind !== 'bump') return 'break';
  return sizeMm > 0 ? 'rise' : 'dip';
}

/** The gap between two pads fits as a dip too, but the network does not take it for one. */
function priority(feature: Feature): number {
  return explained(feature) * Math.max(feature.confidence, LIKELY / 10);
}

function interfere(a: Fit, b: Fit): boolean {
  return Math.abs(a.shape.centre - b.shape.centre) < 4 * a.shape.width + reachOf(b.shape);
}

function isEcho(later: Fit, earlier: Fit): boolean {
  const apart = Math.abs(later.shape.centre - earlier.shape.centre);
  if (apart < earlier.shape.width / 2) return true;
  const touching = apart < reachOf(later.shape) + reachOf(earlier.shape) + earlier.shape.width / 2;
  return touching && Math.abs(later.sizeMm) < ECHO_SHARE * Math.abs(earlier.sizeMm);
}

/** Whether the residual around a feature mostly goes away when the deck is slid a little. */
function isMisplacedDeck({ shape }: Fit, { valuesMm, deckMm }: Residual): boolean {
  const farthest = Math.round(SLIP_CELLS + SLIP_SHARE * valuesMm.length);
  for (let slip = -farthest; slip <= farthest; slip++) {
    // Wide enough to hold the piece of deck both where it was and where it is, so that one that is gone stays a change.
    const reach = Math.ceil(reachOf(shape) + shape.width / 2 + Math.abs(slip));
    const first = Math.max(0, -slip, Math.round(shape.centre) - reach);
    const end = Math.min(valuesMm.length, valuesMm.length - slip, Math.round(shape.centre) + reach);
    if (shape.centre < first || shape.centre >= end) continue;
    const asLaid = valuesMm.subarray(first, end);
    const slid = asLaid.map((value, i) => value + deckMm[first + i] - deckMm[first + i + slip]);
    if (energy(slid) < SLIP_LEAVES * energy(asLaid)) return true;
  }
  return false;
}

function energy(values: Float64Array): number {
  const rest = detrend(values, 2);
  return dot(rest, rest);
}
