import {
  bestFit,
  explained,
  type Fit,
  fitShape,
  type Guess,
  sizeAgainstQuartic,
  type Window,
  whitenedResidual,
  windowAround,
} from './fit.js';
import { isWide, limitMm } from './limits.js';
import type { ResidualClass } from './network.js';
import { type Noise, sizeNoiseMm } from './noise.js';
import type { Residual } from './residual.js';
import { probabilityAt, type Scan } from './scan.js';
import { dot, maxBy } from './series.js';

/** A first fit this far below its limit is not worth refining. */
const HOPELESS_SHARE = 0.5;
/** A bump must explain this much more than a step or a kink would, or it may be a glitch. */
const BUMP_MARGIN = 1.02;
/** The share of its size that a feature must keep when the broad shape is given more freedom. */
const LOCAL_SHARE = 0.6;
/** A wide shape shares its window with drift and the deck's broad movement, so it must fit well. */
const WIDE_PURITY = 0.6;
/** A bend must fit better than a sudden turn by this many standard deviations. */
const BEND_DEVIATIONS = 5;
/** A kink must keep this share of its turn when seen from this many times as far. The top of a hump does not. */
const LASTING_SHARE = 0.5;
const LASTING_WIDTHS = 2.5;

export interface Feature extends Fit {
  limitMm: number;
  /** The share of all that is in its window that it explains. */
  purity: number;
  /** The network's probability of this kind of feature here. */
  confidence: number;
}

export interface Evidence {
  residual: Residual;
  scans: Scan[];
  noise: Noise;
  floorMm: number;
}

/** The best shape near a proposal, if it is local and passes its limit. `restMm` is what is still unexplained. */
export function measure(evidence: Evidence, restMm: Float64Array, proposal: Guess): Feature[] {
  const { residual, noise, floorMm, scans } = evidence;
  const first = search(restMm, proposal, noise);
  if (Math.abs(first.sizeMm) < HOPELESS_SHARE * limitMm(first, residual, noise, floorMm)) return [];
  // The noise was measured in windows that suit each shape, so that is where its size is read.
  const { shape } = search(restMm, first.shape, noise);
  const window = windowAround(shape, restMm.length, noise.memory);
  const whitened = whitenedResidual(window, restMm);
  const fit = sharpenedKink(window, whitened, fitShape(window, whitened, shape), noise);
  const limit = limitMm(fit, residual, noise, floorMm);
  const purity = explained(fit) / dot(whitened, whitened);
  if (Math.abs(fit.sizeMm) < limit || (isWide(shape) && purity < WIDE_PURITY)) return [];
  if (!(sizeAgainstQuartic(window, whitened, shape) / fit.sizeMm >= LOCAL_SHARE)) return [];
  return [{ ...fit, limitMm: limit, purity, confidence: probabilityAt(scans, shape.centre, classOf(fit)) }];
}

function search(restMm: Float64Array, guess: Guess, { memory }: Noise): Fit {
  const window = windowAround(guess, restMm.length, memory);
  const whitened = whitenedResidual(window, restMm);
  const [step, kink, bump] = (['step', 'kink', 'bump'] as const).map((kind) => bestFit(window, whitened, kind, guess));
  const merit = (fit: Fit): number => explained(fit) / (fit === bump ? BUMP_MARGIN : 1);
  const other = maxBy([step, bump], merit);
  return merit(kink) > merit(other) && isLasting(kink, restMm, memory) ? kink : other;
}

function isLasting(kink: Fit, restMm: Float64Array, memory: number): boolean {
  const { centre, width } = kink.shape;
  const wider = windowAround({ centre, width: LASTING_WIDTHS * width }, restMm.length, memory);
  return fitShape(wider, whitenedResidual(wider, restMm), kink.shape).sizeMm / kink.sizeMm >= LASTING_SHARE;
}

/** A kink counts as gradual only if the data shows it. */
function sharpenedKink(window: Window, whitened: Float64Array, fit: Fit, noise: Noise): Fit {
  if (fit.shape.kind !== 'kink') return fit;
  const sudden = fitShape(window, whitened, { ...fit.shape, ramp: 1 });
  const deviation = sizeNoiseMm(noise, fit) * fit.norm;
  return explained(fit) - explained(sudden) > (BEND_DEVIATIONS * deviation) ** 2 ? fit : sudden;
}

function classOf({ shape, sizeMm }: Fit): ResidualClass {
  if (shape.kind !== 'bump') return 'break';
  return sizeMm > 0 ? 'rise' : 'dip';
}
