import { latestSlot, precedents } from './patterns.js';
import type { Peers } from './peers.js';
import { upperMedian } from './rank.js';
import { durationS, type HealthState, type Observed, type OpenJump, type Symptom } from './state.js';

/** Three spikes, or three jumps, make a fault. Fewer are only repaired. */
const GLITCH_WEIGHT = 0.45;
const GAINS_NEEDED = 7;
const SAME_GAIN_WITHIN = 0.05;
/** So few measurements that all show the old gain are enough. */
const FEWEST_GAINS = 3;
/** How far out a single measurement of gain may be. */
const FEW_GAINS_DOUBT = 0.2;
/** A gain is measured only on a response this far above the gauge's usual step. */
const LEAST_RESPONSE_STEPS = 10;
const LONGEST_WAIT_S = 600;
/** The gains that a crack can plausibly leave: from reversed to doubled. */
const PLAUSIBLE_GAIN = { least: -1.2, most: 2 };

const CONFIRMED_JUMP: Symptom = { fault: 'offset-jump', weight: 1 };

function measureGain(state: HealthState, self: Observed, peers: Peers, jump: OpenJump): void {
  const [best] = precedents(state, self, peers, jump.patternCount).sort((a, b) => b.similarity - a.similarity);
  if (!best || Math.abs(best.microstrain) <= LEAST_RESPONSE_STEPS * self.gauge.habits.stepMicrostrain) return;
  const gain = self.gauge.patterns[latestSlot(state)] / best.microstrain;
  if (!Number.isNaN(gain)) jump.gains.push(gain);
}

function isZeroShift({ gains, impliedGain }: OpenJump): boolean {
  if (gains.length === 0) return !(impliedGain > PLAUSIBLE_GAIN.least && impliedGain < PLAUSIBLE_GAIN.most);
  const gain = upperMedian(gains);
  const scatter = upperMedian(gains.map((one) => Math.abs(one - gain)));
  const doubt = scatter + FEW_GAINS_DOUBT * (1 - gains.length / GAINS_NEEDED);
  return Math.abs(gain - 1) < Math.min(SAME_GAIN_WITHIN + doubt, Math.abs(gain - impliedGain));
}

/** A crack steps a gauge's level too, so one jump is a fault only once the gauge is seen to respond as before. */
function judgeOpenJump(state: HealthState, self: Observed, peers: Peers, jump: OpenJump): Symptom | undefined {
  if (peers.loaded) measureGain(state, self, peers, jump);
  jump.ageS += durationS(self.series);
  const { gains } = jump;
  const plain = gains.length >= FEWEST_GAINS && gains.every((gain) => Math.abs(gain - 1) < SAME_GAIN_WITHIN);
  if (!plain && gains.length < GAINS_NEEDED && jump.ageS < LONGEST_WAIT_S) return undefined;
  self.gauge.jump = undefined;
  return isZeroShift(jump) ? CONFIRMED_JUMP : undefined;
}

/** What the spikes and jumps taken out of a gauge's readings say about it. */
export function glitchSymptom(state: HealthState, self: Observed, peers: Peers): Symptom | undefined {
  const { gauge, repair } = self;
  if (repair && repair.jumps.length > 0) {
    const [{ sizeMicrostrain, fromMicrostrain, offsetBeforeMicrostrain }] = repair.jumps;
    // A crack never steps back.
    if (gauge.jump && sizeMicrostrain * offsetBeforeMicrostrain < 0) {
      gauge.jump = undefined;
      return CONFIRMED_JUMP;
    }
    const patternCount = state.patternCount - (peers.loaded ? 1 : 0);
    gauge.jump ??= { impliedGain: 1 + sizeMicrostrain / fromMicrostrain, patternCount, gains: [], ageS: 0 };
    if (repair.jumps.length >= repair.spikes)
      return { fault: 'offset-jump', weight: GLITCH_WEIGHT * repair.jumps.length };
  }
  if (repair && repair.spikes > 0) return { fault: 'spiking', weight: GLITCH_WEIGHT * repair.spikes };
  return gauge.jump && judgeOpenJump(state, self, peers, gauge.jump);
}
