import { growthOf, type Reading } from './explain.js';
import type { Inquiry } from './inquiry.js';
import { chanceOf } from './margin.js';
import { matchGauges } from './matching.js';
import { sumOf } from './matrix.js';
import { changeDueTo } from './sources.js';

/** The typical gauge has moved if it is beyond this many standard errors by this share of the largest source's change. */
const MOVED = { standardErrors: 2, share: 0.07 };
/** That is the far field of the sources if their signals leave less than this share of it. */
const FAR_FIELD_LEFT = 0.25;

/**
 * Whether the typical gauge has moved too, and not in step with the `sources`. That is a new load pattern, and no crack.
 * It can hide from the margins, which widen when gauges fit their partners badly, so this goes by chance alone.
 */
export function isWidespread(
  { baseline, horizon, explanation, movers }: Inquiry,
  sources: Pick<Reading, 'place' | 'change'>[],
): boolean {
  if (baseline.onePattern) return false;
  const { comparison, moved, steady } = explanation;
  const others = [...moved, ...steady].filter(({ place }) => !sources.some((source) => source.place === place));
  const [otherPlaces, movedPlaces] = [others, movers].map((readings) => readings.map(({ place }) => place));
  const matches = matchGauges(baseline, horizon.spans, otherPlaces, movedPlaces, 0);
  const chance = chanceOf(baseline, horizon.segment.load / baseline.load);
  const changes = others.map((reading) => {
    const { place, change } = reading;
    const standardError = baseline.heldOut[place].scatter * chance * Math.sqrt(growthOf(baseline, comparison, place));
    const matched = matches.find((one) => one.place === place);
    const best = matched && matched.standardError < standardError ? matched : { change, standardError };
    const left = best.change - sumOf(sources, (source) => changeDueTo(comparison, source.place, reading));
    return { size: Math.abs(best.change), left: Math.abs(left), error: best.standardError };
  });
  const largest = Math.max(...sources.map(({ change }) => Math.abs(change)));
  const most = (test: (one: (typeof changes)[number]) => boolean): boolean =>
    2 * changes.filter(test).length > changes.length;
  return (
    most(({ size, error }) => size > MOVED.standardErrors * error + MOVED.share * largest) &&
    most(({ size, left, error }) => left > Math.max(FAR_FIELD_LEFT * size, error / 2))
  );
}
