import { matchingSample, othersThan, type Peers } from './peers.js';
import { durationS, type Observed, type Symptom } from './state.js';
import { isRough } from './summary.js';

const NOISY_AFTER_S = 30;
const NOISY_AFTER_READINGS = 100;
const NOISE_OVER_PEERS = 5;
/** Loggers differ, so noise below this is a fault only in a gauge that used to be much quieter. */
const PLAINLY_NOISY_MICROSTRAIN = 3;
const LEAST_NOISY_MICROSTRAIN = 0.5;
const NOISE_OVER_PAST = 3;
/** How often noise may be mistaken for vibration that another gauge shares. */
const CHANCE_MATCH = 0.05;
const LEAST_SHARED_VARIANCE = 0.25;

function bendAt(values: Float64Array, sample: number): number {
  return values[sample + 1] - 2 * values[sample] + values[sample - 1];
}

/** The share of this gauge's fastest movement that the peer explains. */
function sharedVariance(self: Observed, peer: Observed): number {
  const { values } = self.series;
  let product = 0;
  let ownSquares = 0;
  let peerSquares = 0;
  for (let sample = 1; sample < values.length - 1; sample++) {
    const own = bendAt(values, sample);
    const other = bendAt(peer.series.values, matchingSample(self, sample, peer));
    if (Number.isNaN(own + other)) continue;
    product += own * other;
    ownSquares += own * own;
    peerSquares += other * other;
  }
  return product ** 2 / (ownSquares * peerSquares);
}

function isVibration(self: Observed, peers: Peers): boolean {
  const others = othersThan(self, peers.all);
  // Neighbouring second differences overlap, so about half of them are independent.
  const byChance = 1 - (CHANCE_MATCH / others.length) ** (4 / self.gauge.summary.valid);
  return others.some((peer) => sharedVariance(self, peer) > Math.max(LEAST_SHARED_VARIANCE, byChance));
}

function isLoud({ gauge }: Observed, peers: Peers): boolean {
  const { summary, habits } = gauge;
  if (summary.bendVariance <= NOISE_OVER_PEERS ** 2 * peers.bendVariance || !isRough(summary)) return false;
  const past = habits.readings > 0 ? NOISE_OVER_PAST * habits.stepMicrostrain : Number.POSITIVE_INFINITY;
  return Math.sqrt(summary.bendVariance) > Math.min(PLAINLY_NOISY_MICROSTRAIN, Math.max(LEAST_NOISY_MICROSTRAIN, past));
}

/** Looks for scatter far above the other gauges' that none of them shares. */
export function noiseSymptom(self: Observed, peers: Peers): Symptom | undefined {
  const { gauge, series } = self;
  const { bendVariance, valid } = gauge.summary;
  if (peers.all.length > 0 && isLoud(self, peers) && !isVibration(self, peers)) {
    gauge.noisyMicrostrain = Math.sqrt(bendVariance);
    return { fault: 'noisy', weight: Math.min(durationS(series) / NOISY_AFTER_S, valid / NOISY_AFTER_READINGS) };
  }
  // Traffic can hide the noise for a while; the gauge is cleared only when it has calmed.
  const suspected = gauge.noisyMicrostrain !== undefined && peers.loaded && gauge.suspicion.has('noisy');
  if (suspected && 2 * Math.sqrt(bendVariance) > (gauge.noisyMicrostrain ?? 0)) return { fault: 'noisy', weight: 0 };
  gauge.noisyMicrostrain = undefined;
  return undefined;
}
