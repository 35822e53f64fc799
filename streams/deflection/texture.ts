import { range, spread } from './series.js';

/** Relief below this, plus at the coarsest scales a share of the deck's range, is rounding or camber, and places nothing. */
const FAINTEST_MM = 0.002;
const FAINTEST_SHARE = 2e-5;
/** A coarser scale would see the camber, which drift and temperature bend. */
const SCALES_IN_SPAN = 24;
/** Neighbouring fourth differences overlap, so this many count as one independent sample. */
const SAMPLES_AN_INDEPENDENT = 2.6;
const FEWEST_SAMPLES = 8;
/** Caps the evidence, so that of two equally good places neither wins by falling nearer to a whole cell. */
const HIGHEST_SHARED = 0.95;
/** Relief beyond this many spreads is compressed, so that a new defect cannot outvote the surface. */
const LINEAR_SPREADS = 2;

const FOREIGN_HEIGHTS = 1.5;
/** What a peak at the edge of a search loses: a share of its evidence, and the nats of three standard deviations. */
const FARTHEST_DISCOUNT = 0.3;
const FARTHEST_NATS = 4.5;

/** Evidence, in nats, that two stretches of texture are the same piece of deck and not a chance likeness. */
export const MATCH_NATS = 25;

/** A profile's relief at one scale: fourth differences of means over `scale` cells, and NaN near the ends. */
export interface Relief {
  scale: number;
  faintestMm: number;
  highestMm: number;
  valuesMm: Float64Array;
}

/** The doubling scales, in cells, that two profiles can be compared at. */
export function scalesFor(cells: number, spacingCells: number): number[] {
  const scales: number[] = [];
  for (let scale = 2; scale <= cells / SCALES_IN_SPAN; scale *= 2) if (scale >= 0.75 * spacingCells) scales.push(scale);
  return scales;
}

/** A pass's texture at the deck's scales. Relief higher than any on the deck is a defect or a glitch, and is left out. */
export function textureAgainst(heightsMm: Float64Array, deck: Relief[]): Relief[] {
  const scales = deck.map(({ scale }) => scale);
  return textureOf(
    heightsMm,
    scales,
    deck.map(({ highestMm }) => FOREIGN_HEIGHTS * highestMm),
  );
}

export function textureOf(heightsMm: Float64Array, scales: number[], ceilingsMm?: number[]): Relief[] {
  const sums = new Float64Array(heightsMm.length + 1);
  for (let i = 0; i < heightsMm.length; i++) sums[i + 1] = sums[i] + heightsMm[i];
  const camberMm = FAINTEST_SHARE * range(heightsMm);
  return scales.map((scale, index) => {
    const valuesMm = new Float64Array(heightsMm.length).fill(Number.NaN);
    const faintestMm = FAINTEST_MM + camberMm * ((SCALES_IN_SPAN * scale) / heightsMm.length) ** 2;
    const margin = 2.5 * scale;
    const inner = valuesMm.subarray(margin, heightsMm.length - margin + 1);
    for (let i = 0; i < inner.length; i++) {
      const outer = sums[i + 5 * scale] - sums[i] - 5 * (sums[i + 4 * scale] - sums[i + scale]);
      inner[i] = (outer + 10 * (sums[i + 3 * scale] - sums[i + 2 * scale])) / (scale * Math.sqrt(70));
    }
    const knee = LINEAR_SPREADS * Math.max(faintestMm, spread(inner));
    const ceilingMm = ceilingsMm?.[index] ?? Number.POSITIVE_INFINITY;
    let highestMm = faintestMm;
    for (let i = 0; i < inner.length; i++) {
      highestMm = Math.max(highestMm, Math.abs(inner[i]));
      inner[i] = Math.abs(inner[i]) > ceilingMm ? Number.NaN : compress(inner[i], knee);
    }
    return { scale, faintestMm, highestMm, valuesMm };
  });
}

function compress(value: number, knee: number): number {
  const size = Math.abs(value);
  return size <= knee ? value : Math.sign(value) * knee * (1 + Math.log(size / knee) / 2);
}

export interface Search {
  /** The cell of the pass that the compared stretch is centred on. */
  centre: number;
  /** Samples at each scale, one scale apart. Coarse scales thus look far, and an odometer error blurs none. */
  samples: number;
  firstShift: number;
  shifts: number;
}

/** For each shift, the evidence in nats that cell `i` of the pass is cell `i + shift` of the deck. */
export function matchEvidence(pass: Relief[], deck: Relief[], search: Search): Float64Array {
  const { centre, samples, firstShift, shifts } = search;
  const evidence = new Float64Array(shifts);
  pass.forEach((relief, index) => {
    const { scale } = relief;
    const stride = Math.max(1, scale / 8);
    const first = centre - (samples / 2) * scale;
    const template = Float64Array.from({ length: samples }, (_, i) => relief.valuesMm[first + i * scale] ?? Number.NaN);
    const at = (shift: number): number => likeness(template, deck[index], first + firstShift + shift);
    for (let from = 0, before = at(0); from < shifts; from += stride) {
      const after = at(from + stride);
      for (let i = 0; i < stride && from + i < shifts; i++)
        evidence[from + i] += before + ((after - before) * i) / stride;
      before = after;
    }
  });
  return evidence;
}

/** The log-likelihood ratio of a positive correlation against none. It needs no knowledge of the noise. */
function likeness(template: Float64Array, { scale, valuesMm, faintestMm }: Relief, first: number): number {
  let count = 0;
  let sumA = 0;
  let sumB = 0;
  let sumAA = 0;
  let sumBB = 0;
  let sumAB = 0;
  const end = Math.min(template.length, Math.ceil((valuesMm.length - first) / scale));
  for (let i = Math.max(0, Math.ceil(-first / scale)); i < end; i++) {
    const a = template[i];
    const b = valuesMm[first + i * scale];
    if (Number.isNaN(a + b)) continue;
    count++;
    sumA += a;
    sumB += b;
    sumAA += a * a;
    sumBB += b * b;
    sumAB += a * b;
  }
  const covariance = sumAB - (sumA * sumB) / count;
  if (count < FEWEST_SAMPLES || covariance <= 0) return 0;
  const faint = count * faintestMm ** 2;
  const shared = covariance ** 2 / ((sumAA - sumA ** 2 / count + faint) * (sumBB - sumB ** 2 / count + faint));
  return (-(count / SAMPLES_AN_INDEPENDENT - 1) / 2) * Math.log(1 - HIGHEST_SHARED * shared);
}

/** The best peak of the evidence within `radius` of `expected`, nearer ones being preferred, or -1 if none is. */
export function peakNear(evidence: Float64Array, expected: number, radius: number): number {
  let peak = -1;
  let best = Number.NEGATIVE_INFINITY;
  for (let i = Math.max(0, expected - radius); i <= Math.min(evidence.length - 1, expected + radius); i++) {
    if (evidence[i - 1] > evidence[i] || evidence[i + 1] > evidence[i]) continue;
    const distance = Math.abs(i - expected) / radius;
    // The share breaks the tie between the repeats of a periodic surface, however strong.
    const score = evidence[i] * (1 - FARTHEST_DISCOUNT * Math.sqrt(distance)) - FARTHEST_NATS * distance ** 2;
    if (score > best) [peak, best] = [i, score];
  }
  return peak;
}
