import type { Fit } from './fit.js';
import { kernelOf, type Noise, REFERENCE_PAD, sizeNoiseMm } from './noise.js';
import { CELL_M } from './profile.js';
import type { Residual } from './residual.js';
import { detrend, range } from './series.js';
import { reachOf, type Shape } from './shapes.js';

/** The chance, for each width, that noise passes the limit somewhere on a healthy pass. */
const FALSE_CHANCE = 1e-4;
/** Shapes this share of a width apart see independent noise. */
const INDEPENDENT_WIDTHS = 0.25;
/** A residual measures its noise about once in this many widths. */
const WIDTHS_A_DEGREE = 0.6;
const FEWEST_DEGREES = 12;
/** Beyond this width the floor rises, since the deck's own thermal shape is no longer a parabola. */
const LOCAL_WIDTH_M = 0.6;
/** Below these widths it rises too: what sampling leaves of a rough surface has longer tails than noise. */
const NARROW_CELLS = 25;
const NARROW_POINTS = 7;
/** A kink's size is the rise of its arm, most of which the parabola takes. */
const KINK_SIZES = 4;
/** A smaller turn cannot bend a span past the default sag limit. */
const FAINTEST_TURN_MRAD = 0.6;
/** Small errors of alignment leave smooth humps, never edges, so a hump needs this much more than a pad. */
const HUMP_MARGIN = 0.35;
/** An edge in the deck may be laid this many points amiss. */
const MISPLACED_POINTS = 1.5;

/** The size from which a fitted shape is more than noise, than the floor, and than what alignment can leave. */
export function limitMm(fit: Omit<Fit, 'sizeMm'>, residual: Residual, noise: Noise, floorMm: number): number {
  const { shape } = fit;
  const cells = residual.valuesMm.length;
  const narrowness = Math.max(NARROW_CELLS, NARROW_POINTS * residual.spacingCells) / shape.width;
  const widthFactor = Math.max(1, narrowness ** 0.7, ((shape.width * CELL_M) / LOCAL_WIDTH_M) ** 1.5);
  const leastMm = shape.kind === 'kink' ? kinkFloorMm(shape, floorMm) : floorMm * widthFactor;
  const margin = 1 + (shape.kind === 'bump' ? (HUMP_MARGIN * shape.ramp) / shape.width : 0);
  return Math.hypot(margin * Math.max(leastMm, noiseLimitMm(fit, cells, noise)), edgeErrorMm(shape, residual));
}

/** The smallest pad of the paper's length that would be reported. */
export function detectableMm(noise: Noise, cells: number, floorMm: number): number {
  const { norm } = kernelOf(REFERENCE_PAD, noise.memory);
  return Math.max(floorMm, noiseLimitMm({ shape: { ...REFERENCE_PAD, centre: 0 }, norm }, cells, noise));
}

export function isWide({ width }: Shape): boolean {
  return width * CELL_M > LOCAL_WIDTH_M;
}

/** How far a fitted shape stands out from a smooth curve. */
export function prominenceMm({ shape, sizeMm }: Fit): number {
  return Math.abs(sizeMm) / (shape.kind === 'kink' ? KINK_SIZES : 1);
}

function kinkFloorMm({ width }: Shape, floorMm: number): number {
  return Math.max(KINK_SIZES * floorMm, FAINTEST_TURN_MRAD * width * CELL_M);
}

/** A Student's t limit: more places to look, and less baseline to know the noise by, both raise it. */
function noiseLimitMm(fit: Omit<Fit, 'sizeMm'>, cells: number, noise: Noise): number {
  const { width } = fit.shape;
  const zSquared = 2 * Math.log(cells / (INDEPENDENT_WIDTHS * width) / FALSE_CHANCE);
  const degrees = Math.max(FEWEST_DEGREES, noise.cells / (WIDTHS_A_DEGREE * width));
  return Math.sqrt(degrees * Math.expm1(zSquared / degrees)) * sizeNoiseMm(noise, fit);
}

/** A joint that falls between two points leaves a sliver in the residual: its height, over a point or so. */
function edgeErrorMm(shape: Shape, { deckMm, spacingCells }: Residual): number {
  const span = Math.ceil(MISPLACED_POINTS * spacingCells);
  const reach = Math.ceil(reachOf(shape)) + 2 * span;
  const centre = Math.round(shape.centre);
  const around = detrend(deckMm.subarray(Math.max(0, centre - reach), centre + reach + 1), 1);
  let edgeMm = 0;
  for (let i = 0; i + span < around.length; i++) edgeMm = Math.max(edgeMm, range(around.subarray(i, i + span + 1)));
  return edgeMm * Math.min(1, span / shape.width);
}
