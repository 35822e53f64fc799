import type { Series } from '../model/strain.js';

/** Finds lifts in a hook-load signal, and weighs them. */
export interface LiftDetector {
  /** The half second being averaged, counted from 1970. */
  block: number;
  blockSum: number;
  blockReadings: number;
  /** The latest block means, oldest first. */
  recentKg: number[];
  /** What a gauge reads with the hook empty. NaN until it is known. */
  zeroKg: number;
  lift?: Lift;
}

export interface Lift {
  startMs: number;
  /** The largest load held so far. */
  loadKg: number;
}

export interface LiftRules {
  kgPerUnit: number;
  thresholdKg: number;
  /** A gauge drifts with temperature; a load channel is taken as it reads. */
  tracksZero: boolean;
}

/** Called twice a second during a lift, and once more when it has ended. */
export type LiftListener = (lift: Lift, timeMs: number, ended: boolean) => void;

const BLOCK_MS = 500;
/** A triangular mean over 3 s. Duty counts the load, not the bounce that follows hoisting it. */
const SMOOTHING = [1, 2, 3, 3, 2, 1].map((weight) => weight / 12);
const RELEASE_SHARE_OF_THRESHOLD = 0.5;
const ZERO_TIME_CONSTANT_MS = 10_000;
/** After a longer gap, neither the lift in progress nor a gauge's zero still holds. */
const LONGEST_GAP_MS = 60_000;
/** A gauge that seems to carry one load for longer has drifted, and is zeroed again. */
const LONGEST_GAUGE_LIFT_MS = 3_600_000;

export function createLiftDetector(): LiftDetector {
  return { block: 0, blockSum: 0, blockReadings: 0, recentKg: [], zeroKg: Number.NaN };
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
    detector.blockSum += values[i];
    detector.blockReadings++;
    readings++;
  }
  return readings;
}

function startBlock(detector: LiftDetector, block: number, rules: LiftRules, listener: LiftListener): void {
  const stepMs = (block - detector.block) * BLOCK_MS;
  if (stepMs < 0 || stepMs > LONGEST_GAP_MS) {
    endLift(detector, detector.block * BLOCK_MS, listener);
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
  if (rules.tracksZero) followZero(detector, levelKg, timeMs, rules);
  const loadKg = rules.tracksZero ? levelKg - detector.zeroKg : levelKg;
  if (loadKg >= rules.thresholdKg) detector.lift ??= { startMs: timeMs, loadKg };
  if (!detector.lift) return;
  if (loadKg < RELEASE_SHARE_OF_THRESHOLD * rules.thresholdKg) {
    endLift(detector, timeMs, listener);
    return;
  }
  detector.lift.loadKg = Math.max(detector.lift.loadKg, loadKg);
  listener(detector.lift, timeMs, false);
}

function followZero(detector: LiftDetector, levelKg: number, timeMs: number, rules: LiftRules): void {
  const offsetKg = levelKg - detector.zeroKg;
  const hasDrifted = detector.lift && timeMs - detector.lift.startMs > LONGEST_GAUGE_LIFT_MS;
  // A reading far below zero shows that the zero was taken under load.
  if (Number.isNaN(offsetKg) || offsetKg < -rules.thresholdKg || hasDrifted) detector.zeroKg = levelKg;
  else if (!detector.lift)
    detector.zeroKg += (Math.min(offsetKg, rules.thresholdKg) * BLOCK_MS) / ZERO_TIME_CONSTANT_MS;
}

function endLift(detector: LiftDetector, timeMs: number, listener: LiftListener): void {
  if (detector.lift) listener(detector.lift, timeMs, true);
  detector.lift = undefined;
}
