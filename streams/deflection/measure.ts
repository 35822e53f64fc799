import {
  bestFit,
  explained,
  type Fit,
  fitShape,
  type Guess,
  sizeBeside,
  type Window,
  whitenedResidual,
  windowAround,
} from './fit.js';
import { isWide, limitMm } from './limits.js';
import type { ResidualClass } from './network.js';
import { type Noise, sizeNoiseMm } from './noise.js';
import type { Residual } from './residual.js';
import { probabilityAt, type Scan } from './scan.js';
import { dot, maxBy, powers, sampleAt, tabulate } from './series.js';

/** A first fit this far below its limit is not worth refining. */
const HOPELESS_SHARE = 0.5;
/** A bump must explain this much more than a step would, or it may be a glitch. */
const BUMP_MARGIN = 1.02;
/** The share of its size that a feature must keep when other causes are allowed for. */
const LOCAL_SHARE = 0.6;
/** A wide shape shares its window with drift and the deck's broad movement, so it must fit well. */
const WIDE_PURITY = 0.6;
/** A bend must fit better than a sudden turn by this many standard deviations. */
const BEND_DEVIATIONS = 5;
/** A longer bend is no local defect, and is left to the sag. */
const LONGEST_BEND_CELLS = 120;
/** A kink that explains this share of what the best other shape does is compared with it in a wider window. */
const RIVAL_SHARE = 0.7;
const FAR_WIDTHS = 2.5;
const SLOPE_CELLS = 2;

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
  if (fit.shape.kind === 'kink' && fit.shape.ramp > LONGEST_BEND_CELLS) return [];
  if (!isLocal(window, whitened, fit, residual.deckMm)) return [];
  return [{ ...fit, limitMm: limit, purity, confidence: probabilityAt(scans, shape.centre, classOf(fit)) }];
}

function search(restMm: Float64Array, guess: Guess, { memory }: Noise): Fit {
  const window = windowAround(guess, restMm.length, memory);
  const whitened = whitenedResidual(window, restMm);
  const [step, kink, bump] = (['step', 'kink', 'bump'] as const).map((kind) => bestFit(window, whitened, kind, guess));
  const other = explained(bump) > BUMP_MARGIN * explained(step) ? bump : step;
  if (explained(kink) < RIVAL_SHARE * explained(other)) return other;
  // From close by, the top of a hump and a kink look alike. From farther off, only a kink's arm goes on.
  const wider = windowAround({ ...guess, width: FAR_WIDTHS * guess.width }, restMm.length, memory);
  const fromAfar = whitenedResidual(wider, restMm);
  return maxBy([kink, other], ({ shape, sizeMm }) => {
    const fit = fitShape(wider, fromAfar, shape);
    return (2 * fit.sizeMm - sizeMm) * sizeMm * fit.norm ** 2;
  });
}

/** Whether a fit is more than what the parabola missed of a broad sag, and more than the deck laid a little amiss. */
function isLocal(window: Window, whitened: Float64Array, { shape, sizeMm }: Fit, deckMm: Float64Array): boolean {
  const { first, cells } = window;
  const rise = tabulate(
    cells,
    (i) => sampleAt(deckMm, first + i + SLOPE_CELLS) - sampleAt(deckMm, first + i - SLOPE_CELLS),
  );
  const slips = powers(cells, 2).map((power) => power.map((value, i) => value * rise[i]));
  return [powers(cells, 4), slips].every(
    (others) => sizeBeside(window, whitened, shape, others) / sizeMm >= LOCAL_SHARE,
  );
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
