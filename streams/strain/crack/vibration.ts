import type { Segment } from './segment.js';
import type { Watch } from './state.js';

/** Loads that pass leave at least this share of their squares in the means of windows. Vibration leaves far less. */
const SLOW_SHARE = { passing: 0.06, vibration: 0.04, ofUsual: 0.25 };
/** So does a quick crossing now and then, so such blocks must be this share of the latest. */
const SHAKEN = { share: 0.35, weightOfLatest: 0.15 };

/**
 * Takes note of a loaded block, and tells whether it holds only vibration. Wind or a machine can shake a structure in
 * a shape that no vehicle or lift gives. Where vibration is the baseline's own load, it is judged like any other.
 */
export function noteVibration(watch: Watch, { slowLoad, load }: Segment): boolean {
  const usual = 1 - watch.baseline.briskness;
  if (watch.baseline.onePattern || usual < SLOW_SHARE.passing) return false;
  const shaken = slowLoad < Math.min(SLOW_SHARE.vibration, SLOW_SHARE.ofUsual * usual) * load;
  const before = watch.shakenShare ?? 0;
  watch.shakenShare = before + SHAKEN.weightOfLatest * (Number(shaken) - before);
  return shaken && watch.shakenShare > SHAKEN.share;
}
