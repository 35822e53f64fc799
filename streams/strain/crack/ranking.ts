import type { Reading } from './explain.js';
import { type Inquiry, strainMoved } from './inquiry.js';
import { followingOf, type Remainder } from './sources.js';

/** A gauge, and the logarithm of the odds that the damage is on its member, but for a constant. */
export interface Ranked {
  reading: Reading;
  logOdds: number;
}

/**
 * The power to which each sign of damage counts. Under varied loads the cracked member tends to be the one that changed
 * by the largest share, and whose signal the others' residuals follow. Under one load pattern all signals are alike,
 * and only that cracks grow where the stress range is high is left to go by. The powers were fitted on simulated
 * trusses and girders.
 */
const POWERS = {
  varied: { strain: 0, change: 2, shape: 1, sure: 3.4, fell: 0, rose: -4.7 },
  onePattern: { strain: 5.6, change: -1.6, shape: 0, sure: 8.5, fell: 2.4, rose: 0 },
};
/** A change counts for much less the further it is short of this many margins. */
const SURE_MARGINS = 1.5;
/** Signals that account for the residuals to within this share of each other are as good as equal. */
const SHAPE_BLUR = 0.003;
/** A gauge whose change, as a share, is under a third of another's is seldom the source. */
const DWARFED = { share: 0.33, logOdds: -2.8 };

/** Some gauges, with the one likeliest to be on the damaged member first. */
export function rankSources({ baseline, movers }: Inquiry, remainder: Remainder, readings: Reading[]): Ranked[] {
  const powers = baseline.onePattern ? POWERS.onePattern : POWERS.varied;
  const following = readings.map(({ place }) => followingOf(baseline, remainder, place));
  const mostFollowed = Math.max(...following);
  const largest = Math.max(
    ...movers.map((mover) => (mover.changed && readings.includes(mover) ? Math.abs(mover.change) : 0)),
  );
  const ranked = readings.map((reading, i) => {
    const size = Math.abs(reading.change);
    const strain = strainMoved(reading);
    // A gauge that fell as others moved as much has shed its load. One that rose stands far above its neighbours, unless
    // it only took up the load of one of them.
    const others = Math.max(0, ...readings.filter((other) => other !== reading).map(strainMoved));
    const shared = Math.min(1, others / strain);
    const logOdds =
      powers.strain * Math.log(strain) +
      powers.change * Math.log(size) +
      (reading.change < 0 ? powers.fell : powers.rose) * shared -
      powers.shape * Math.log(1 + SHAPE_BLUR - (following[i] / mostFollowed || 0)) +
      powers.sure * Math.log(Math.min(SURE_MARGINS, size / reading.margin)) +
      (baseline.onePattern && size < DWARFED.share * largest ? DWARFED.logOdds : 0);
    return { reading, logOdds };
  });
  return ranked.filter(({ logOdds }) => Number.isFinite(logOdds)).sort((a, b) => b.logOdds - a.logOdds);
}
