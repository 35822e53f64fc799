import { sameItems } from '../../model/same-items.js';
import type { Baseline } from './baseline.js';
import type { Reading } from './explain.js';
import { horizonOf, latest } from './horizons.js';
import { type Inquiry, inquire, type Scene } from './inquiry.js';
import { merge, productIndex, type Segment, squaresOf } from './segment.js';

/** Over a minute or two, the narrowest margin is this share of `minChange`. */
const MARGIN_SHARE = 1 / 3;
/** Every step is another chance of a false alarm, so a sudden change must reach this many margins. */
const MARGINS = 1.5;
/** A gauge whose margin in one step is wider than this, in `minChange`s, is too noisy to gain from it. */
const SHARP_MARGIN = 2;
const STEPS_AFTER = 4;
/** How much of the time just before it is compared with. */
const BEFORE_MS = { least: 60_000, most: 180_000 };
/** Joints slip and gaps close as the load changes, so its mean square must stay within this share. */
const SAME_LOAD = 0.1;

/** Whether one step's readings are worth `inquireIntoSudden`. */
export function maySuddenlyHaveChanged(baseline: Baseline, readings: Reading[], minChange: number): boolean {
  const least = MARGINS * MARGIN_SHARE * minChange;
  const isSharp = ({ margin }: Reading): boolean => margin <= SHARP_MARGIN * minChange;
  return baseline.onePattern && readings.some((reading) => Math.abs(reading.change) > least && isSharp(reading));
}

/**
 * `minChange` allows for gains that wander over days and seasons. So on a rig that repeats one load without a break, a
 * smaller change counts if it is sudden. This reads the latest steps against the minutes before them.
 */
export function inquireIntoSudden(scene: Scene, unbrokenSinceMs: number): Inquiry | undefined {
  const { baseline, recent, settings } = scene;
  const after = latest(recent, STEPS_AFTER);
  // The span between the two may hold the onset.
  const earlier = [...baseline.folds, ...recent.slice(0, -after.length).map(({ segment }) => segment)].slice(0, -1);
  const fromMs = Math.max(unbrokenSinceMs, after[0].segment.fromMs - BEFORE_MS.most);
  const before = earlier.filter((segment) => segment.fromMs >= fromMs);
  if (before.length === 0 || after.length === recent.length) return undefined;
  const past = merge(before);
  const isAlike = ({ gauges, load, rows }: Segment): boolean =>
    sameItems(gauges, past.gauges) && Math.abs(load / rows / (past.load / past.rows) - 1) < SAME_LOAD;
  if (past.toMs - past.fromMs < BEFORE_MS.least || !after.every(({ segment }) => isAlike(segment))) return undefined;

  const minChange = MARGIN_SHARE * settings.crack.minChange;
  const gains = past.gauges.map((gauge) => {
    const usual = baseline.squares[baseline.gauges.indexOf(gauge)] / baseline.load;
    return Math.sqrt(squaresOf(past, gauge) / past.load / usual) || 1;
  });
  const spans = after.map((span) => ({ ...span, segment: withoutGains(span.segment, gains) }));
  const sharper = { ...scene, recent: spans, settings: { ...settings, crack: { ...settings.crack, minChange } } };
  const inquiry = inquire(sharper, horizonOf(spans));
  const isSure = inquiry.movers.some(({ changed, change, margin }) => changed && Math.abs(change) > MARGINS * margin);
  return isSure ? inquiry : undefined;
}

function withoutGains(segment: Segment, gains: number[]): Segment {
  const products = segment.products.slice();
  for (let a = 0; a < gains.length; a++) {
    for (let b = 0; b <= a; b++) products[productIndex(a, b)] /= gains[a] * gains[b];
  }
  return { ...segment, products };
}
