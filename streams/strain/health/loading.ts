import { durationS, type Loading, type Observed } from './state.js';

// Traffic and test cycles pass over the whole structure and are gone in seconds. A crane's loads stay, and may never
// reach the gauges further out. So a silent gauge proves much more under the first kind than under the second.

const HELD_AFTER_S = 20;
const PASSES_NEEDED = 3;
/** A load has gone when this share of its strain is left. */
const GONE_SHARE = 0.3;

/** Follows the load that is on the structure. `leader` is the gauge that moved most, in a loaded window. */
export function followLoading(loading: Loading, observed: Observed[], leader: Observed | undefined): void {
  if (leader) {
    const { channel, values } = leader.series;
    const leastReachMicrostrain = Math.sqrt(leader.gauge.summary.variance);
    loading.spell ??= { channel, fromMicrostrain: values[0], reachMicrostrain: 0, leastReachMicrostrain, ageS: 0 };
  }
  const { spell } = loading;
  const series = spell && observed.find((self) => self.series.channel === spell.channel)?.series;
  if (!spell || !series) {
    loading.spell = undefined;
    return;
  }
  let gone = false;
  for (let sample = 0; sample < series.values.length; sample++) {
    const away = Math.abs(series.values[sample] - spell.fromMicrostrain);
    if (away > spell.reachMicrostrain) spell.reachMicrostrain = away;
    gone ||= spell.reachMicrostrain > spell.leastReachMicrostrain && away < GONE_SHARE * spell.reachMicrostrain;
  }
  spell.ageS += durationS(series);
  if (!gone && spell.ageS <= HELD_AFTER_S) return;
  loading.spell = undefined;
  loading[gone ? 'passedEnergy' : 'heldEnergy'] += spell.reachMicrostrain ** 2;
  if (gone) loading.passes++;
}

/** Whether the structure's loads are mostly of the passing kind. One that is still there counts as held. */
export function loadsPass({ passes, passedEnergy, heldEnergy, spell }: Loading): boolean {
  return passes >= PASSES_NEEDED && passedEnergy > heldEnergy + (spell?.reachMicrostrain ?? 0) ** 2;
}
