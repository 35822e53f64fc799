import { lowerMedian, upperMedian } from './rank.js';
import type { HealthState, Observed } from './state.js';
import { BEYOND_NOISE_VARIANCE, FEWEST_READINGS, isSmooth } from './summary.js';

/** Sums over the trusted gauges, between the latest load pattern and the one in each slot. */
export interface Overlaps {
  products: Float64Array;
  squaresThen: Float64Array;
  squaresNow: Float64Array;
}

/** The gauges that can speak for the structure in this window, and what the typical one of them saw. */
export interface Peers {
  all: Observed[];
  variance: number;
  bendVariance: number;
  loaded: boolean;
  /** Worked out only if a gauge asks. */
  overlaps?: Overlaps;
}

/** A typical gauge that moves by less than 1 microstrain shows no load worth the name. */
const LEAST_LOADED_VARIANCE = 1;
const LOADED_OVER_QUIET = 25;
const QUIET_RISE_PER_WINDOW = 1.01;

export function trustedGauges(observed: Observed[]): Observed[] {
  return observed.filter(({ gauge }) => gauge.setAside === undefined && gauge.summary.valid >= FEWEST_READINGS);
}

/** Each median errs towards the healthy one of two gauges: the livelier for load, the calmer for noise. */
export function surveyPeers(state: HealthState, all: Observed[]): Peers {
  const variance = upperMedian(all.map(({ gauge }) => gauge.summary.variance));
  const bendVariance = lowerMedian(all.map(({ gauge }) => gauge.summary.bendVariance));
  if (variance > 0) state.quietVariance = Math.min(variance, state.quietVariance * QUIET_RISE_PER_WINDOW);
  // A slow logger sees a passing lorry as scatter, so load also shows as a rise over the quiet windows.
  const loaded =
    variance > LEAST_LOADED_VARIANCE &&
    (variance > Math.min(BEYOND_NOISE_VARIANCE, LOADED_OVER_QUIET * state.quietVariance) ||
      2 * all.filter(({ gauge }) => isSmooth(gauge.summary)).length >= all.length);
  return { all, variance, bendVariance, loaded, overlaps: undefined };
}

export function liveliest(peers: Observed[]): Observed {
  return peers.reduce((a, b) => (b.gauge.summary.variance > a.gauge.summary.variance ? b : a));
}

export function othersThan(self: Observed, peers: Observed[]): Observed[] {
  return peers.filter((peer) => peer !== self);
}

/** The sample of `peer` that was taken nearest in time to a sample of `self`. It may lie outside the window. */
export function matchingSample(self: Observed, sample: number, peer: Observed): number {
  const afterS = (self.series.startMs - peer.series.startMs) / 1000 + sample / self.series.sampleRateHz;
  return Math.round(afterS * peer.series.sampleRateHz);
}
