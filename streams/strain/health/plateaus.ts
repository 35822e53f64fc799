import type { GaugeFault } from '../../model/screened.js';
import { shouldShowNoise } from './habits.js';
import { loadsPass } from './loading.js';
import { matchingSample, othersThan, type Peers } from './peers.js';
import { durationS, type GaugeHealth, type HealthState, type Observed, type Rail, type Symptom } from './state.js';
import { isFlat } from './summary.js';

const STUCK_AFTER_S = 20;
/** A run of equal readings is no accident if it is less likely than this. */
const CHANCE_LIMIT = 1e-5;
const LEAST_REPEAT_SHARE = 1e-3;
/** The top step of a rounded peak holds at most 2.4 times the readings of the step below it. A clipped one holds more. */
const PILE_UP = 3;
/** A plateau within this share of the window's range from where the gauge rests is only the gauge at rest. */
const REST_SHARE = 0.25;
const FINE_REPEAT_SHARE = 0.25;
/** A gauge has felt a change of load if it moves by this many of its usual steps. */
const MOVED_STEPS = 4;
/** Even the sharpest peak slows at its top, and repeats there this share as often as the gauge does at rest. */
const PEAK_REPEAT_FACTOR = 0.5;
const HITS_TO_SATURATE = 3;
const RAIL_MEMORY_S = 86_400;
/** Beyond the yield strain of any structural steel: a reading held here is the end of the logger's range. */
const OFF_SCALE_MICROSTRAIN = 4000;

interface Plateau {
  microstrain: number;
  /** Readings on it that equal the one before. */
  repeats: number;
  pilesUp: boolean;
}

/** The readings at the window's highest value (`side` 1) or its lowest (-1). */
function plateauAt(values: Float64Array, side: number): Plateau {
  let top = Number.NEGATIVE_INFINITY;
  let below = Number.NEGATIVE_INFINITY;
  let topCount = 0;
  let belowCount = 0;
  let repeats = 0;
  for (let sample = 0; sample < values.length; sample++) {
    const height = side * values[sample];
    if (height > top) {
      below = top;
      belowCount = topCount;
      top = height;
      topCount = 1;
      repeats = 0;
    } else if (height === top) {
      topCount++;
      if (values[sample] === values[sample - 1]) repeats++;
    } else if (height > below) {
      below = height;
      belowCount = 1;
    } else if (height === below) belowCount++;
  }
  const peaks = topCount - repeats;
  // Where the step below is met on every way up and down, its count may have been rounded down on each.
  const mostBelow = belowCount >= 2 * peaks ? belowCount + peaks : belowCount;
  return { microstrain: side * top, repeats, pilesUp: topCount >= PILE_UP * mostBelow };
}

/** How often the gauge's readings repeat, but for the `explained` repeats of this window. */
function repeatShare({ habits, summary }: GaugeHealth, explained: number): number {
  return Math.max(LEAST_REPEAT_SHARE, habits.repeatShare, (summary.repeats - explained) / (summary.valid - explained));
}

/** How often readings repeat on the way to a plateau and back. On a coarse logger that is far less than at rest. */
function repeatShareNear(values: Float64Array, { microstrain }: Plateau, middle: number): number {
  let near = 0;
  let repeats = 0;
  for (let sample = 1; sample < values.length; sample++) {
    if (!((values[sample] - middle) * (microstrain - values[sample]) > 0)) continue;
    near++;
    if (values[sample] === values[sample - 1]) repeats++;
  }
  return (repeats + 0.5) / (near + 0.5);
}

function beyondChance(share: number, repeats: number): boolean {
  return share ** repeats < CHANCE_LIMIT;
}

/** Whether every other gauge kept moving while this one lay level, which no held load explains. */
function othersMovedOn(self: Observed, peers: Peers, { repeats }: Plateau): boolean {
  const others = othersThan(self, peers.all);
  return others.length > 0 && others.every(({ gauge }) => 2 * gauge.summary.repeats < repeats);
}

/** Whether most other gauges felt the load change while this one was on its plateau. */
function loadChangedOn(self: Observed, peers: Peers, { microstrain }: Plateau): boolean {
  const samples = [...self.series.values.keys()].filter((sample) => self.series.values[sample] === microstrain);
  const others = othersThan(self, peers.all);
  const moved = others.filter((peer) => {
    const readings = samples
      .map((sample) => peer.series.values[matchingSample(self, sample, peer)])
      .filter(Number.isFinite);
    const range =
      readings.reduce((a, b) => Math.max(a, b), readings[0]) - readings.reduce((a, b) => Math.min(a, b), readings[0]);
    return range > MOVED_STEPS * peer.gauge.habits.stepMicrostrain;
  });
  return 2 * moved.length > others.length;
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

/** Whether the plateau at one end of a window's range is the work of the logger, and not of the load. */
function isClipped(state: HealthState, self: Observed, peers: Peers, plateau: Plateau, opposite: Plateau): boolean {
  if (!plateau.pilesUp || plateau.repeats < 2) return false;
  const { gauge, series } = self;
  const range = plateau.microstrain - opposite.microstrain;
  const { restMicrostrain, stepMicrostrain } = gauge.habits;
  const atRest = Math.abs(plateau.microstrain - restMicrostrain) < REST_SHARE * Math.abs(range) + 2 * stepMicrostrain;
  const passingPeak = loadsPass(state.loading) && !atRest;
  const nearShare = passingPeak ? repeatShareNear(series.values, plateau, plateau.microstrain - range / 2) : 1;
  const usualShare = repeatShare(gauge, plateau.repeats + opposite.repeats);
  const share = Math.min(usualShare, Math.max(nearShare, usualShare * PEAK_REPEAT_FACTOR));
  if (!beyondChance(share, plateau.repeats)) return false;
  // Noise finer than the logger's steps lets a resting or held load lie level too.
  if (gauge.habits.repeatShare > FINE_REPEAT_SHARE && (atRest || !loadChangedOn(self, peers, plateau))) return false;
  if (shouldShowNoise(self, peers)) return true;
  // Without noise, a gauge that a held load does not reach also lies level, at the end nearer zero.
  const loadedEnd = passingPeak || (!atRest && Math.abs(plateau.microstrain) > Math.abs(opposite.microstrain));
  return loadedEnd && othersMovedOn(self, peers, plateau);
}

function clippingSymptom(state: HealthState, self: Observed, peers: Peers): Symptom | undefined {
  const top = plateauAt(self.series.values, 1);
  const bottom = plateauAt(self.series.values, -1);
  const hits = Math.max(
    isClipped(state, self, peers, top, bottom) ? hitRail(self.gauge, 1, top.microstrain).hits : 0,
    isClipped(state, self, peers, bottom, top) ? hitRail(self.gauge, -1, bottom.microstrain).hits : 0,
  );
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
export function plateauSymptom(state: HealthState, self: Observed, peers: Peers): Symptom | undefined {
  const { gauge, series } = self;
  if (gauge.rails.length > 0) forgetPassedRails(self);
  gauge.heldReadings = isFlat(gauge.summary) ? gauge.heldReadings + gauge.summary.repeats : 0;
  if (gauge.heldReadings > 0) {
    const share = repeatShare(gauge, gauge.summary.repeats);
    const stuck = beyondChance(share, gauge.heldReadings) && shouldShowNoise(self, peers);
    return stuck ? { fault: flatFault(self), weight: durationS(series) / STUCK_AFTER_S } : undefined;
  }
  const { longestRun } = gauge.summary;
  const leastShare = PEAK_REPEAT_FACTOR * Math.max(LEAST_REPEAT_SHARE, gauge.habits.repeatShare);
  if (longestRun < 2 || !beyondChance(leastShare, longestRun)) return undefined;
  const clipping = clippingSymptom(state, self, peers);
  if (clipping) return clipping;
  const trailing = trailingRepeats(series.values);
  const sticking = beyondChance(repeatShare(gauge, trailing), trailing) && shouldShowNoise(self, peers);
  return sticking ? { fault: 'stuck', weight: 0 } : undefined;
}

/** A gauge that has saturated will again, until a reading shows that its range is back. */
export function hasProvenRail(gauge: GaugeHealth): boolean {
  return gauge.rails.some(({ hits }) => hits >= HITS_TO_SATURATE);
}
