import { liveliest, matchingSample, type Peers } from './peers.js';
import type { GaugeHealth, Observed, Silence } from './state.js';

// Over many readings, a response far below the noise still shows. It is how a lightly loaded gauge, or one under the
// far lane, proves that it is alive.

/** In noise variances: chance gives 1 for each window. */
const ECHO_PER_WINDOW = 3;
const LEAST_ECHO = 12;
/** Slow drift follows any curve in part, so the load must explain this share of all that is not white noise. */
const ECHO_SHARE = 0.4;
const CURVED_DEVIATIONS = 3;
/** The variance under load over that when idle, which shows a response with and without a curve to it. */
const OVER_IDLE = { curved: 1.1, rough: 2 };

/** The part of the gauge's sum of squares that follows the leader's readings. */
function echoOf(self: Observed, leader: Observed): number {
  const { values } = self.series;
  let count = 0;
  let ownSum = 0;
  let sum = 0;
  let squares = 0;
  let products = 0;
  for (let sample = 0; sample < values.length; sample++) {
    const load = leader.series.values[matchingSample(self, sample, leader)];
    if (Number.isNaN(load + values[sample])) continue;
    count++;
    ownSum += values[sample];
    sum += load;
    squares += load * load;
    products += load * values[sample];
  }
  return (products - (sum * ownSum) / count) ** 2 / (squares - (sum * sum) / count) || 0;
}

export function listen(silence: Silence, self: Observed, peers: Peers): void {
  const { valid, variance, stepVariance } = self.gauge.summary;
  silence.windows++;
  silence.readings += valid;
  silence.varianceSum += valid * variance;
  silence.stepVarianceSum += valid * stepVariance;
  if (variance > 0) silence.echoSum += echoOf(self, liveliest(peers.all));
}

/** Whether the gauge's readings follow the load more than chance or drift would make them. */
export function echoesLoad({ windows, readings, varianceSum, stepVarianceSum, echoSum }: Silence): boolean {
  const chance = ((LEAST_ECHO + ECHO_PER_WINDOW * windows) * stepVarianceSum) / readings;
  return echoSum > chance + ECHO_SHARE * Math.max(0, varianceSum - stepVarianceSum);
}

/** Whether the gauge is more restless under load than noise alone would be, whatever curve it follows. */
export function stirsUnderLoad({ habits }: GaugeHealth, { readings, varianceSum, stepVarianceSum }: Silence): boolean {
  const overIdle = varianceSum / (readings * habits.idleVariance);
  const curved = varianceSum > stepVarianceSum * (1 + CURVED_DEVIATIONS / Math.sqrt(readings));
  return curved ? overIdle > OVER_IDLE.curved : habits.idleVariance > 0 && overIdle > OVER_IDLE.rough;
}
