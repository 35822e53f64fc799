import { explained, type Fit, type Guess, WINDOW_WIDTHS } from './fit.js';
import { limitMm, prominenceMm } from './limits.js';
import { type Evidence, type Feature, measure } from './measure.js';
import { measureNoise, type Noise, raiseNoise, WIDEST_CELLS } from './noise.js';
import { END_CELLS } from './profile.js';
import { LIKELY, proposalsOf } from './scan.js';
import { maxBy } from './series.js';
import { addShape, reachOf } from './shapes.js';
import { isMisplacedDeck } from './slip.js';

/** A pass's own noise is measured on little data, so it counts only where it is clearly above the baseline's. */
export const OWN_NOISE_SHARE = 0.8;
/** More features than this, or a crowd that covers this share of a pass, are the deck's own relief, laid amiss. */
const MOST_FEATURES = 100;
const CROWD = 4;
const CROWDED_SHARE = 0.4;
/** No template fits exactly. Next to a feature, anything below this share of its size is that misfit. */
const ECHO_SHARE = 0.4;
/** One edge of a pad fits perfectly as a step, so a break waits its turn unless it is clearly the stronger. */
const BREAK_PRIORITY = 0.2;

interface Pursuit {
  features: Feature[];
  /** The residual without them. */
  restMm: Float64Array;
}

export interface Explanation extends Pursuit {
  /** The baseline's noise, raised to that of the rest. */
  noise: Noise;
  crowded: boolean;
}

/** Explains a residual by shapes at the places that the network proposes, and keeps those that pass their limit. */
export function explain(evidence: Evidence): Explanation {
  const { residual, floorMm } = evidence;
  const cells = residual.valuesMm.length;
  const measureAll = (guesses: Guess[]): Feature[] =>
    guesses.flatMap((guess) => measure(evidence, residual.valuesMm, guess));
  const proposed = measureAll(proposalsOf(evidence.scans));
  const candidates = [...proposed, ...measureAll(betweenSteps(proposed))];
  const { features: taken, restMm } = simplest(evidence, candidates);
  const refitted = taken.length > 1 ? taken.flatMap((feature) => refit(evidence, restMm, feature)) : taken;
  const own = measureNoise([restMm], evidence.noise.memory, cells);
  const noise = raiseNoise(evidence.noise, own, OWN_NOISE_SHARE, cells);
  const features = refitted
    .filter(({ shape }) => Math.min(shape.centre, cells - shape.centre) + reachOf(shape) > END_CELLS)
    .map((feature) => ({ ...feature, limitMm: limitMm(feature, residual, noise, floorMm) }))
    .filter((feature) => Math.abs(feature.sizeMm) >= feature.limitMm);
  const covered = taken.reduce((sum, { shape }) => sum + 2 * reachOf(shape), 0);
  const crowded = taken.length > MOST_FEATURES || (taken.length >= CROWD && covered > CROWDED_SHARE * cells);
  return { features, restMm, noise, crowded };
}

/** A step that the next one undoes may be the first edge of a long pad. */
function betweenSteps(features: Feature[]): Guess[] {
  const steps = features.filter(({ shape }) => shape.kind === 'step').sort((a, b) => a.shape.centre - b.shape.centre);
  return steps.slice(1).flatMap(({ shape, sizeMm }, i) => {
    const width = shape.centre - steps[i].shape.centre;
    if (sizeMm * steps[i].sizeMm > 0 || width < shape.ramp || width > WIDEST_CELLS) return [];
    return { kind: 'bump', centre: shape.centre - width / 2, width, ramp: shape.ramp };
  });
}

/** Two dips side by side can pass for one rise between two steps. The account with fewer features is the right one. */
function simplest(evidence: Evidence, candidates: Feature[]): Pursuit {
  const greedy = pursue(evidence, candidates);
  const [first, ...others] = greedy.features;
  if (first?.shape.kind !== 'bump' || !others.some((other) => interfere(first, other))) return greedy;
  const isRival = (other: Feature): boolean => !interfere(first, other) || other.sizeMm * first.sizeMm < 0;
  const rival = pursue(evidence, candidates, isRival);
  return rival.features.length < greedy.features.length && rival.features.length > 1 ? rival : greedy;
}

/** Takes the strongest feature out, measures its neighbours again, and goes on until none is left. */
function pursue(evidence: Evidence, candidates: Feature[], mayLead = (_: Feature): boolean => true): Pursuit {
  const restMm = evidence.residual.valuesMm.slice();
  const features: Feature[] = [];
  let open = candidates;
  while (open.length > 0 && features.length <= MOST_FEATURES) {
    const next = maxBy(open, (feature) => (features.length > 0 || mayLead(feature) ? priority(feature) : 0));
    open = open.filter((other) => other !== next);
    if (features.some((earlier) => isEcho(next, earlier))) continue;
    if (isMisplacedDeck(next, restMm, evidence.residual.deckMm)) continue;
    features.push(next);
    addShape(restMm, next.shape, -next.sizeMm);
    open = open.flatMap((other) => (interfere(other, next) ? measure(evidence, restMm, other.shape) : other));
  }
  return { features, restMm };
}

/** Measures a feature again, now that its neighbours are out of the way. */
function refit(evidence: Evidence, restMm: Float64Array, feature: Feature): Feature[] {
  addShape(restMm, feature.shape, feature.sizeMm);
  const again = measure(evidence, restMm, feature.shape);
  for (const { shape, sizeMm } of again) addShape(restMm, shape, -sizeMm);
  return again;
}

/** The gap between two pads fits as a wide dip too, with more energy than either, but it fits badly. */
function priority(feature: Feature): number {
  // The arm of a sharp turn fits as a wide hump too, but the network sees no hump there.
  const isSeenBump = feature.shape.kind === 'bump' && feature.confidence >= LIKELY;
  const weight = (isSeenBump ? 1 : BREAK_PRIORITY) * Math.max(feature.confidence, LIKELY);
  return explained(feature) * feature.purity ** 2 * weight;
}

/** Whether `other` reaches into a window in which `feature` may be measured. */
function interfere({ shape }: Fit, other: Fit): boolean {
  return Math.abs(shape.centre - other.shape.centre) < WINDOW_WIDTHS * shape.width + reachOf(other.shape);
}

function isEcho(later: Fit, earlier: Fit): boolean {
  const apart = Math.abs(later.shape.centre - earlier.shape.centre);
  const touching = apart < reachOf(later.shape) + reachOf(earlier.shape) + earlier.shape.width / 2;
  const share = apart < earlier.shape.width / 2 ? 2 * ECHO_SHARE : ECHO_SHARE;
  return touching && prominenceMm(later) < share * prominenceMm(earlier);
}
