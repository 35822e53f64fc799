import type { Series } from '../model/strain.js';
import { HOUR_MS } from '../model/time.js';

/** Finds lifts in a hook-load signal, and weighs them. */
export interface LiftDetector {
  /** The two readings before the latest. The median of the three is used, so one wild reading lifts nothing. */
  earlier: [number, number];
  /** The half second being averaged, counted from 1970. */
  block: number;
  blockSum: number;
  blockReadings: number;
  /** The latest block means, oldest first. */
  recentKg: number[];
  /** The reading with the hook empty, which drifts. NaN until it is known. */
  zeroKg: number;
  /** The reading is still falling after a load was set down, and the zero falls with it. */
  isSettling: boolean;
  lift?: Lift;
}

export interface Lift {
  startMs: number;
  /** The largest load held so far. */
  loadKg: number;
  /** The least load that has hung still. */
  leastSteadyKg?: number;
  /** The most that it has grown by since, as a ratio. A hanging load may be emptied, but it does not grow. */
  growth?: number;
}

export interface LiftRules {
  kgPerUnit: number;
  thresholdKg: number;
  /**
   * Set for a load channel, whose reading is the load, hook block and all: this is the most that an empty hook can
   * read. A gauge has no true zero, so its load is its rise.
   */
  maxTareKg?: number;
}

/** Called twice a second during a lift, and once more when it has ended. */
export type LiftListener = (lift: Lift, timeMs: number, ended: boolean) => void;

const BLOCK_MS = 500;
/** A triangular mean over 3 s. Duty counts the load, not the bounce that follows hoisting it. */
const SMOOTHING = [1, 2, 3, 3, 2, 1].map((weight) => weight / 12);
/** A lift has ended when less than this share of it is left on the hook. */
const SET_DOWN_SHARE = 0.25;
/** A level is steady when the 3 s that make it differ by less than this share. */
const STEADY_SHARE = 0.1;
const ZERO_TIME_CONSTANT_MS = 10_000;
/** After a longer gap, neither the lift in progress nor the zero still holds. */
const LONGEST_GAP_MS = 60_000;
/** A signal that seems to carry one load for longer has drifted, and is zeroed again. */
const LONGEST_LIFT_MS = HOUR_MS;

export function createLiftDetector(): LiftDetector {
  return {
    earlier: [Number.NaN, Number.NaN],
    block: 0,
    blockSum: 0,
    blockReadings: 0,
    recentKg: [],
    zeroKg: Number.NaN,
    isSettling: false,
  };
}

/** Returns the number of valid readings. */
export function detectLifts(detector: LiftDetector, series: Series, rules: LiftRules, listener: LiftListener): number {
  const { values, startMs } = series;
  const stepMs = 1000 / series.sampleRateHz;
  let readings = 0;
  for (let i = 0; i < values.length; i++) {
    if (Number.isNaN(values[i])) continue;
    const block = Math.floor((startMs + i * stepMs) / BLOCK_MS);
    if (block !== detector.block) startBlock(detector, block, rules, listener);
    detector.blockSum += despiked(detector.earlier, values[i]);
    detector.blockReadings++;
    readings++;
  }
  return readings;
}

function despiked(earlier: LiftDetector['earlier'], reading: number): number {
  const first = earlier[0];
  const second = earlier[1];
  earlier[0] = second;
  earlier[1] = reading;
  if (Number.isNaN(first)) return reading;
  return Math.max(Math.min(first, second), Math.min(Math.max(first, second), reading));
}

function startBlock(detector: LiftDetector, block: number, rules: LiftRules, listener: LiftListener): void {
  const stepMs = (block - detector.block) * BLOCK_MS;
  if (stepMs < 0 || stepMs > LONGEST_GAP_MS) {
    endLift(detector, detector.block * BLOCK_MS, listener);
    detector.earlier = [Number.NaN, Number.NaN];
    detector.recentKg = [];
    detector.zeroKg = Number.NaN;
  } else if (detector.blockReadings > 0) {
    const meanKg = (detector.blockSum / detector.blockReadings) * rules.kgPerUnit;
    // A slow logger's reading stands for every block until its next one.
    for (let held = detector.block + 1; held <= block; held++) {
      if (detector.recentKg.push(meanKg) > SMOOTHING.length) detector.recentKg.shift();
      if (detector.recentKg.length === SMOOTHING.length) followLoad(detector, held * BLOCK_MS, rules, listener);
    }
  }
  detector.block = block;
  detector.blockSum = 0;
  detector.blockReadings = 0;
}

function followLoad(detector: LiftDetector, timeMs: number, rules: LiftRules, listener: LiftListener): void {
  const levelKg = detector.recentKg.reduce((total, kg, i) => total + kg * SMOOTHING[i], 0);
  followZero(detector, levelKg, timeMs, rules);
  const aboveZeroKg = levelKg - detector.zeroKg;
  const loadKg = rules.maxTareKg === undefined ? aboveZeroKg : levelKg;
  if (aboveZeroKg >= rules.thresholdKg && loadKg > 0) detector.lift ??= { startMs: timeMs, loadKg };
  const { lift } = detector;
  if (!lift) return;
  const liftedKg = lift.loadKg - (loadKg - aboveZeroKg);
  if (aboveZeroKg < SET_DOWN_SHARE * liftedKg) {
    endLift(detector, timeMs, listener);
    detector.zeroKg = levelKg;
    detector.isSettling = true;
    return;
  }
  lift.loadKg = Math.max(lift.loadKg, loadKg);
  const isSteady = Math.max(...detector.recentKg) - Math.min(...detector.recentKg) < STEADY_SHARE * loadKg;
  if (isSteady) {
    lift.leastSteadyKg = Math.min(lift.leastSteadyKg ?? loadKg, loadKg);
    lift.growth = Math.max(lift.growth ?? 1, loadKg / lift.leastSteadyKg);
  }
  listener(lift, timeMs, false);
}

function followZero(detector: LiftDetector, levelKg: number, timeMs: number, rules: LiftRules): void {
  const { lift, zeroKg } = detector;
  const offsetKg = levelKg - zeroKg;
  // A reading far below zero shows that the zero was taken under load.
  detector.isSettling = offsetKg < (detector.isSettling ? 0 : -rules.thresholdKg);
  if (detector.isSettling) {
    detector.zeroKg = levelKg;
    return;
  }
  if (Number.isNaN(zeroKg) || (lift && timeMs - lift.startMs > LONGEST_LIFT_MS)) detector.zeroKg = levelKg;
  else if (!lift) detector.zeroKg += (Math.min(offsetKg, rules.thresholdKg) * BLOCK_MS) / ZERO_TIME_CONSTANT_MS;
  detector.zeroKg = Math.min(detector.zeroKg, rules.maxTareKg ?? Infinity);
}

function endLift(detector: LiftDetector, timeMs: number, listener: LiftListener): void {
  if (detector.lift) listener(detector.lift, timeMs, true);
  detector.lift = undefined;
}
