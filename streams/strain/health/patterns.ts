import { matchingSample, type Peers } from './peers.js';
import { type HealthState, type Observed, PATTERNS_KEPT } from './state.js';

// A load pattern is how far each gauge moved between the two extremes of a loaded window. The same load in the same
// place gives the same pattern, so past patterns say what a gauge should have read, with no baseline and no model.

/** The cosine between two patterns at which they count as the same load in the same place. */
const SIMILAR = 0.98;

export interface Precedent {
  similarity: number;
  /** What the gauge read then, scaled to the present load. */
  microstrain: number;
}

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

/** The patterns among the first `patternCount` in which the other gauges moved as they do in the latest one. */
export function precedents(state: HealthState, self: Observed, peers: Peers, patternCount: number): Precedent[] {
  const now = latestSlot(state);
  const found: Precedent[] = [];
  for (let pattern = Math.max(0, state.patternCount - PATTERNS_KEPT); pattern < patternCount; pattern++) {
    const then = pattern % PATTERNS_KEPT;
    let product = 0;
    let squaresNow = 0;
    let squaresThen = 0;
    for (const { gauge } of peers.all) {
      const { patterns } = gauge;
      if (gauge === self.gauge || Number.isNaN(patterns[now] + patterns[then])) continue;
      product += patterns[now] * patterns[then];
      squaresNow += patterns[now] ** 2;
      squaresThen += patterns[then] ** 2;
    }
    const similarity = Math.abs(product) / Math.sqrt(squaresNow * squaresThen);
    const microstrain = (self.gauge.patterns[then] * product) / squaresThen;
    // Scaling up a much lighter load would only scale up its noise.
    const comparable = squaresThen * 16 > squaresNow;
    if (similarity > SIMILAR && comparable && !Number.isNaN(microstrain)) found.push({ similarity, microstrain });
  }
  return found;
}
