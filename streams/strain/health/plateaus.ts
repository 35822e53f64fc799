import type { GaugeFault } from '../../model/screened.js';
import { shouldShowNoise } from './habits.js';
import { matchingSample, othersThan, type Peers } from './peers.js';
import { durationS, type GaugeHealth, type Observed, type Rail, type Symptom } from './state.js';
import { isFlat } from './summary.js';

const STUCK_AFTER_S = 20;
/** A run of equal readings is no accident if it is less likely than this. */
const CHANCE_LIMIT = 1e-5;
const LEAST_REPEAT_SHARE = 1e-3;
/** The top step of a rounded peak holds at most 2.4 times the readings of the step below it. A clipped one holds more. */
const PILE_UP = 3;
const HITS_TO_SATURATE = 3;
const RAIL_MEMORY_S = 86_400;
/** Beyond the yield strain of any structural steel: a reading held here is the end of the logger's range. */
const OFF_SCALE_MICROSTRAIN = 4000;

interface Plateau {
  microstrain: number;
  first: number;
  last: number;
  /** Readings on it that equal the one before. */
  repeats: number;
  pilesUp: boolean;
}

/** The readings at the window's highest value (`side` 1) or its lowest (-1). */
function plateauAt(values: Float64Array, side: number): Plateau {
  let [top, topCount, below, belowCount] = [Number.NEGATIVE_INFINITY, 0, Number.NEGATIVE_INFINITY, 0];
  let [first, last, repeats] = [0, 0, 0];
  for (let sample = 0; sample < values.length; sample++) {
    const height = side * values[sample];
    if (height > top) {
      below = top;
      belowCount = topCount;
      top = height;
      topCount = 1;
      repeats = 0;
      first = sample;
      last = sample;
    } else if (height === top) {
      topCount++;
      if (last === sample - 1) repeats++;
      last = sample;
    } else if (height > below) {
      below = height;
      belowCount = 1;
    } else if (height === below) belowCount++;
  }
  return { microstrain: side * top, first, last, repeats, pilesUp: topCount >= PILE_UP * belowCount };
}

/** Whether `repeats` equal readings are too many, given how often the window's other readings repeat. */
function beyondChance({ habits, summary }: GaugeHealth, repeats: number, explained: number): boolean {
  const elsewhere = (summary.repeats - explained) / (summary.valid - explained);
  return Math.max(LEAST_REPEAT_SHARE, habits.repeatShare, elsewhere) ** repeats < CHANCE_LIMIT;
}

/** Whether every other gauge kept moving while this one stayed level, which no held load explains. */
function othersMovedOn(self: Observed, peers: Peers, { first }: Plateau): boolean {
  const others = othersThan(self, peers.all);
  const moved = (peer: Observed): boolean =>
    peer.gauge.summary.repeats * PILE_UP < self.gauge.summary.repeats &&
    peer.series.values[matchingSample(self, first + 1, peer)] !== peer.series.values[matchingSample(self, first, peer)];
  return others.length > 0 && others.every(moved);
}

function hitRail(gauge: GaugeHealth, side: number, microstrain: number): Rail {
  const known = gauge.rails.find((rail) => rail.side === side && rail.microstrain === microstrain);
  const rail = { side, microstrain, hits: (known?.hits ?? 0) + 1, sinceHitS: 0 };
  gauge.rails = [...gauge.rails.filter((other) => other.side !== side), rail];
  return rail;
}

/** A rail that readings have passed was no rail. */
function forgetPassedRails({ gauge, series }: Observed): void {
  gauge.rails = gauge.rails.filter((rail) => {
    rail.sinceHitS += durationS(series);
    return rail.sinceHitS < RAIL_MEMORY_S && !series.values.some((value) => rail.side * (value - rail.microstrain) > 0);
  });
}

function clippingSymptom(self: Observed, peers: Peers): Symptom | undefined {
  const { gauge, series } = self;
  const plateaus = [1, -1].map((side) => ({ side, plateau: plateauAt(series.values, side) }));
  const explained = plateaus[0].plateau.repeats + plateaus[1].plateau.repeats;
  const furthest = Math.max(...plateaus.map(({ plateau }) => Math.abs(plateau.microstrain)));
  let hits = 0;
  for (const { side, plateau } of plateaus) {
    if (!plateau.pilesUp || !beyondChance(gauge, plateau.repeats, explained)) continue;
    // Without noise, a gauge also lies level at its resting value, which is the end nearer zero.
    const loadedEnd = Math.abs(plateau.microstrain) === furthest;
    if (shouldShowNoise(self, peers) || (loadedEnd && othersMovedOn(self, peers, plateau))) {
      hits = Math.max(hits, hitRail(gauge, side, plateau.microstrain).hits);
    }
  }
  return hits > 0 ? { fault: 'saturated', weight: hits >= HITS_TO_SATURATE ? 1 : 0 } : undefined;
}

/** The name for a gauge that holds one value. */
export function flatFault({ gauge, series }: Observed): GaugeFault {
  const held = series.values.findLast((value) => !Number.isNaN(value)) ?? 0;
  const onRail = gauge.rails.some((rail) => rail.microstrain === held && rail.hits > 1);
  if (onRail || Math.abs(held) >= OFF_SCALE_MICROSTRAIN) return 'saturated';
  return held === 0 ? 'dead' : 'stuck';
}

function trailingRepeats(values: Float64Array): number {
  return values.length - 2 - values.findLastIndex((value) => value !== values[values.length - 1]);
}

/** Looks for readings that repeat where a live gauge's would not: a stuck gauge, or one at the end of its range. */
export function plateauSymptom(self: Observed, peers: Peers): Symptom | undefined {
  const { gauge, series } = self;
  if (gauge.rails.length > 0) forgetPassedRails(self);
  if (isFlat(gauge.summary)) {
    return shouldShowNoise(self, peers)
      ? { fault: flatFault(self), weight: durationS(series) / STUCK_AFTER_S }
      : undefined;
  }
  if (gauge.summary.repeats < 2) return undefined;
  const clipping = clippingSymptom(self, peers);
  if (clipping) return clipping;
  const trailing = trailingRepeats(series.values);
  const sticking = beyondChance(gauge, trailing, trailing) && shouldShowNoise(self, peers);
  return sticking ? { fault: 'stuck', weight: 0 } : undefined;
}

/** A gauge that has saturated will again, until a reading shows that its range is back. */
export function hasProvenRail(gauge: GaugeHealth): boolean {
  return gauge.rails.some(({ hits }) => hits >= HITS_TO_SATURATE);
}
