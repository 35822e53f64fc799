import { matchingSample, type Overlaps, type Peers } from './peers.js';
import { type HealthState, type Observed, PATTERNS_KEPT } from './state.js';

// A load pattern is how far each gauge moved between the two extremes of a loaded window. The same load in the same
// place gives the same pattern, so past patterns say what a gauge should have read, with no baseline and no model.

/** The squared cosine between two patterns at which they count as the same load in the same place. */
const SIMILAR = 0.96;
/** Scaling up a load lighter by more than this would only scale up its noise. */
const LARGEST_SCALING = 4;

export interface Precedent {
  similarity: number;
  /** What the gauge read then, scaled to the present load. */
  microstrain: number;
}

/** Working memory of `overlapsOf`. */
const overlaps: Overlaps = {
  products: new Float64Array(PATTERNS_KEPT),
  squaresThen: new Float64Array(PATTERNS_KEPT),
  squaresNow: new Float64Array(PATTERNS_KEPT),
};

function extremesOf(values: Float64Array): [lowest: number, highest: number] {
  let lowest = 0;
  let highest = 0;
  for (let sample = 1; sample < values.length; sample++) {
    if (values[sample] < values[lowest]) lowest = sample;
    else if (values[sample] > values[highest]) highest = sample;
  }
  return [lowest, highest];
}

/** Notes the pattern of a loaded window. Gauges that are not in it get NaN. */
export function recordPattern(state: HealthState, observed: Observed[], leader: Observed): void {
  const slot = state.patternCount++ % PATTERNS_KEPT;
  const [lowest, highest] = extremesOf(leader.series.values);
  if (observed.length < state.gauges.size) for (const gauge of state.gauges.values()) gauge.patterns[slot] = Number.NaN;
  for (const peer of observed) {
    const { values } = peer.series;
    const moved = values[matchingSample(leader, highest, peer)] - values[matchingSample(leader, lowest, peer)];
    peer.gauge.patterns[slot] = moved;
  }
}

/** The slot of the latest pattern. */
export function latestSlot(state: HealthState): number {
  return (state.patternCount - 1) % PATTERNS_KEPT;
}

function addOverlap({ products, squaresThen, squaresNow }: Overlaps, patterns: Float64Array, now: number): void {
  const moved = patterns[now];
  for (let then = 0; then < PATTERNS_KEPT; then++) {
    const product = moved * patterns[then];
    if (Number.isNaN(product)) continue;
    products[then] += product;
    squaresThen[then] += patterns[then] * patterns[then];
    squaresNow[then] += moved * moved;
  }
}

function overlapsOf(peers: Observed[], now: number): Overlaps {
  for (const sums of Object.values(overlaps)) sums.fill(0);
  for (const { gauge } of peers) addOverlap(overlaps, gauge.patterns, now);
  return overlaps;
}

/** The patterns among the first `patternCount` in which the other gauges moved as they do in the latest one. */
export function precedents(state: HealthState, self: Observed, peers: Peers, patternCount: number): Precedent[] {
  const now = latestSlot(state);
  // Many gauges may ask in one window, so the sums are made once and each takes its own part out.
  peers.overlaps ??= overlapsOf(peers.all, now);
  const { patterns } = self.gauge;
  const counted = peers.all.includes(self) && !Number.isNaN(patterns[now]) ? 1 : 0;
  const ownNow = counted ? patterns[now] : 0;
  const found: Precedent[] = [];
  for (let pattern = Math.max(0, state.patternCount - PATTERNS_KEPT); pattern < patternCount; pattern++) {
    const then = pattern % PATTERNS_KEPT;
    const product = peers.overlaps.products[then] - ownNow * patterns[then];
    const squaresThen = peers.overlaps.squaresThen[then] - counted * patterns[then] * patterns[then];
    const squaresNow = peers.overlaps.squaresNow[then] - ownNow * ownNow;
    const similarity = (product * product) / (squaresNow * squaresThen);
    if (similarity > SIMILAR && squaresThen * LARGEST_SCALING ** 2 > squaresNow) {
      found.push({ similarity, microstrain: (patterns[then] * product) / squaresThen });
    }
  }
  return found;
}
