import { type Aligned, align, crop } from './align.js';
import { explain } from './features.js';
import { explained } from './fit.js';
import { detectableMm } from './limits.js';
import { type Deck, isWhole, shapeMisfit, statedMisfitMm } from './locate.js';
import type { Network } from './network.js';
import { bestMemory, measureNoise, type Noise } from './noise.js';
import { CELL_M, type Fault, metres, type Profile } from './profile.js';
import { type Residual, residualOf } from './residual.js';
import { type SagReading, sagOf } from './sag.js';
import { bandsOf, classify } from './scan.js';
import { detrend, dot, maxBy, mean, median, range, tabulate } from './series.js';
import { MATCH_NATS } from './texture.js';

/** Among fewer passes than this, there is no telling which one is odd. */
const FEWEST_TO_OUTVOTE = 3;
/** A pass this many times noisier than the middle one would spoil the mean. */
const NOISY_MULTIPLE = 4;
/** A feature below this many times its limit is averaged down to nothing, so its pass can stay. */
const ODD_LIMITS = 1.5;
const NOISY_SHARE_OF_MOST = 0.8;
/** Their starts differ, so the stretch that all passes share may be this much shorter than a whole one. */
const SHARED_SHARE = 0.9;
const STRAY_START_M = 0.5;
const TEXTURED_NATS = 3 * MATCH_NATS;
const JOIN_CELLS = 100;

/** What tells one pass from another. */
export interface PassLabel {
  timeMs: number;
  temperatureC?: number;
  source?: string;
}

export interface HeldPass extends PassLabel {
  profile: Profile;
}

export interface Baseline extends Deck {
  /** The true length of a cell: the cells are the first pass's, and the mean of all the odometers is nearer the truth. */
  cellM: number;
  spacingM: number;
  passes: number;
  /** Undefined for a single pass, which cannot show its own noise. */
  noise?: Noise;
  /** Whether every pass was placed by the deck's texture, with evidence to spare. */
  textured: boolean;
  sags: SagReading[];
}

export interface Learned {
  baseline: Baseline;
  rejected: (Fault & { pass: HeldPass })[];
}

interface Member {
  pass: HeldPass;
  aligned: Aligned;
}

export function spanOf({ heightsMm, cellM }: Baseline): number {
  return heightsMm.length * cellM;
}

export function positionOfCell({ startM, cellM }: Baseline, cell: number): number {
  return startM + (cell + 0.5) * cellM;
}

export function cellAtPosition({ startM, cellM }: Baseline, positionM: number): number {
  return (positionM - startM) / cellM - 0.5;
}

/** Averages passes into a baseline, leaving out any that is partial or disagrees with the others. */
export function learnBaseline(held: HeldPass[], network: Network, floorMm: number): Learned {
  const cellsOf = ({ profile }: HeldPass): number => profile.heightsMm.length;
  const usualCells = held.map(cellsOf).sort((a, b) => a - b)[held.length >> 1];
  const rejected: Learned['rejected'] = held
    .filter((pass) => !isWhole(cellsOf(pass), usualCells))
    .map((pass) => ({ pass, reason: 'it covers only part of the span, and a baseline pass must cover all of it' }));
  for (;;) {
    const kept = held.filter((pass) => !rejected.some((other) => other.pass === pass));
    const members = alignAll(kept);
    const first = Math.max(...members.map(({ aligned }) => aligned.first));
    const end = Math.min(...members.map(({ aligned }) => aligned.first + aligned.heightsMm.length));
    if (!isWhole(end - first, SHARED_SHARE * usualCells) && members.length > 1) {
      const stray = maxBy(members, ({ aligned }) => Math.abs(aligned.first));
      rejected.push({ pass: stray.pass, reason: 'it does not line up with the other baseline passes' });
      continue;
    }
    const common = members.map(({ pass, aligned }) => ({ pass, aligned: crop(aligned, first, end) }));
    const residuals = heldOutResiduals(common);
    const odd = members.length >= FEWEST_TO_OUTVOTE ? oddOneOut(residuals, network, floorMm) : undefined;
    if (!odd) return { baseline: assemble(members, common, residuals), rejected };
    rejected.push({ pass: kept[odd.index], reason: odd.reason });
  }
}

/** Lays every pass on the first. */
function alignAll(passes: HeldPass[]): Member[] {
  const first = { ...passes[0].profile, usualMisfitMm: 0 };
  const deck = { ...first, usualMisfitMm: median(passes.map(({ profile }) => statedMisfitMm(profile, first))) };
  return passes.map((pass) => ({ pass, aligned: align(pass.profile, deck) }));
}

function meanHeights(members: Member[]): Float64Array {
  const sum = new Float64Array(members[0].aligned.heightsMm.length);
  for (const { aligned } of members) for (let i = 0; i < sum.length; i++) sum[i] += aligned.heightsMm[i];
  return sum.map((total) => total / members.length);
}

/** Each pass against the mean of the others, as a later pass will be against the mean of all. */
function heldOutResiduals(common: Member[]): Residual[] {
  if (common.length < 2) return [];
  return common.map((member) => {
    const heightsMm = meanHeights(common.filter((other) => other !== member));
    const { profile } = member.pass;
    return residualOf(profile, { ...member.aligned, first: 0 }, { heightsMm, spacingM: profile.spacingM });
  });
}

function noiseOf(residuals: Residual[]): Noise {
  const values = residuals.map(({ valuesMm }) => valuesMm);
  return measureNoise(values, bestMemory(values), (values.length - 1) * values[0].length);
}

function oddOneOut(residuals: Residual[], network: Network, floorMm: number): (Fault & { index: number }) | undefined {
  const noise = noiseOf(residuals);
  const cells = residuals[0].valuesMm.length;
  const ownMm = residuals.map(({ valuesMm }) =>
    detectableMm(measureNoise([valuesMm], noise.memory, cells), cells, floorMm),
  );
  const noisiest = ownMm.indexOf(Math.max(...ownMm));
  // Each of the others carries a share of the odd pass's noise, so their residuals can be only so much quieter.
  if (ownMm[noisiest] > Math.min(NOISY_MULTIPLE, NOISY_SHARE_OF_MOST * (residuals.length - 1)) * median(ownMm)) {
    return { index: noisiest, reason: 'it is much noisier than the other baseline passes, or of another deck' };
  }
  const found = residuals.flatMap((residual, index) => {
    const scans = classify(bandsOf(residual.valuesMm, noise, floorMm), network);
    return explain({ residual, scans, noise, floorMm })
      .features.filter(({ sizeMm, limitMm }) => Math.abs(sizeMm) >= ODD_LIMITS * limitMm)
      .map((feature) => ({ index, feature }));
  });
  if (found.length === 0) return undefined;
  const { index, feature } = maxBy(found, (one) => explained(one.feature));
  return { index, reason: `it differs from the other baseline passes at ${metres(feature.shape.centre * CELL_M)}` };
}

function assemble(members: Member[], common: Member[], residuals: Residual[]): Baseline {
  const middle = meanHeights(common);
  const { first } = common[0].aligned;
  const before = overhang(members, middle, first, -1);
  const after = overhang(members, middle, first, 1);
  const heightsMm = new Float64Array(before.length + middle.length + after.length);
  heightsMm.set(before);
  heightsMm.set(middle, before.length);
  heightsMm.set(after, before.length + middle.length);
  // Every start is a little off. Their mean is the best guess of where the span's own zero is.
  const starts = common
    .filter(({ aligned }) => !aligned.reversed)
    .map(({ pass, aligned }) => pass.profile.startM + aligned.sourceCells[0] * CELL_M);
  const startM = median(starts);
  const misfitsMm = Float64Array.from(residuals, ({ valuesMm }) => shapeMisfit(valuesMm));
  return {
    startM:
      mean([startM, ...starts.filter((start) => Math.abs(start - startM) < STRAY_START_M)]) - before.length * CELL_M,
    cellM: CELL_M * mean(common.map(({ aligned }) => range(aligned.sourceCells) / (middle.length - 1))),
    heightsMm,
    usualMisfitMm: Math.sqrt(dot(misfitsMm, misfitsMm) / Math.max(1, misfitsMm.length)),
    spacingM: median(members.map(({ pass }) => pass.profile.spacingM)),
    passes: members.length,
    noise: residuals.length > 0 ? noiseOf(residuals) : undefined,
    textured: members.length > 1 && members.every(({ aligned }) => aligned.evidenceNats >= TEXTURED_NATS),
    sags: common.map(({ pass, aligned }) => ({
      sagMm: sagOf(aligned.heightsMm.map((height, i) => height - middle[i])),
      temperatureC: pass.temperatureC,
    })),
  };
}

/** Continues the mean past one end of the common stretch, by the pass that reaches farthest, less its own drift. */
function overhang(members: Member[], middle: Float64Array, first: number, side: 1 | -1): Float64Array {
  const edge = side > 0 ? middle.length - 1 : 0;
  const reachOf = ({ aligned }: Member): number =>
    side > 0 ? aligned.first + aligned.heightsMm.length - first - middle.length : first - aligned.first;
  const farthest = maxBy(members, reachOf);
  const heightAt = (outwards: number): number =>
    farthest.aligned.heightsMm[first + edge + side * outwards - farthest.aligned.first];
  const gapsMm = tabulate(JOIN_CELLS, (i) => heightAt(-i) - middle[edge - side * i]);
  const rest = detrend(gapsMm, 2);
  const [near, next, third] = [0, 1, 2].map((i) => gapsMm[i] - rest[i]);
  const driftAt = (outwards: number): number =>
    near + outwards * (near - next) + ((outwards * (outwards + 1)) / 2) * (near - 2 * next + third);
  const heightsMm = tabulate(Math.min(JOIN_CELLS, reachOf(farthest)), (i) => heightAt(i + 1) - driftAt(i + 1));
  return side > 0 ? heightsMm : heightsMm.reverse();
}
