/** How often a logger samples, and how far its stamps stray from that. */
export interface Cadence {
  periodMs: number;
  /** A step that is longer than the period by more than this is a gap. */
  toleranceMs: number;
  /** True when several rows share each stamp. */
  coarse: boolean;
}

/** Steps that differ by less than this share are the same step, up to floating-point error. */
const SAME_STEP = 0.01;
/** Steps that are all as close as this need no sorting to find their period. */
const EXACT_STEP = 1e-6;
const COARSE_SHARE = 0.3;
/** Fewer uneven steps than this are lost rows, not rounding. */
const FEWEST_ROUNDING_STEPS = { count: 3, share: 0.01 };
/** What a double resolves of today's date in milliseconds. */
const STAMP_PRECISION_MS = 5e-4;
const JITTER_MARGIN = 2;
const MISFITS_OF_A_NEW_RATE = 16;

export function exactCadence(periodMs: number): Cadence {
  return { periodMs, toleranceMs: periodMs / 2, coarse: false };
}

/** Finds the cadence of stamps that may be rounded, jittered or broken by gaps. Stamps that never advance have none. */
export function findCadence(timesMs: Float64Array): Cadence | undefined {
  const lastRow = timesMs.length - 1;
  const meanMs = (timesMs[lastRow] - timesMs[0]) / lastRow;
  if (meanMs > 0 && allStepsAre(timesMs, meanMs))
    return exactCadence(roundPeriod(meanMs, STAMP_PRECISION_MS / lastRow));
  const steps = timesMs.subarray(1).map((time, i) => time - timesMs[i]);
  const forward = steps.filter((step) => step > 0).sort();
  if (forward.length === 0) return undefined;
  const medianMs = forward[(forward.length - 1) >> 1];
  return roundedCadence(timesMs, steps, medianMs) ?? jitteredCadence(forward, medianMs);
}

function allStepsAre(timesMs: Float64Array, stepMs: number): boolean {
  for (let i = 1; i < timesMs.length; i++) {
    if (Math.abs(timesMs[i] - timesMs[i - 1] - stepMs) > EXACT_STEP * stepMs) return false;
  }
  return true;
}

/** How many of these stamps come before the logger changes to another rate. */
export function rowsAtCadence(timesMs: Float64Array, { periodMs, toleranceMs }: Cadence): number {
  const limitMs = toleranceMs * (1 - SAME_STEP);
  let misfits = 0;
  for (let i = 1; i < timesMs.length; i++) {
    misfits = Math.abs(timesMs[i] - timesMs[i - 1] - periodMs) >= limitMs ? misfits + 1 : 0;
    if (misfits === MISFITS_OF_A_NEW_RATE) return i - misfits;
  }
  return timesMs.length;
}

/** For stamps whose last digit is worth about a period or more, so that they advance by 0, 1 or 2 such ticks. */
function roundedCadence(timesMs: Float64Array, steps: Float64Array, tickMs: number): Cadence | undefined {
  const [from, to] = longestStretch(steps, (step) => step >= 0 && step < 2.5 * tickMs);
  const stretch = steps.subarray(from, to);
  const coarse = stretch.filter((step) => step === 0).length > COARSE_SHARE * stretch.length;
  const uneven = stretch.filter((step) => Math.abs(step / tickMs - 1) > SAME_STEP).length;
  const { count, share } = FEWEST_ROUNDING_STEPS;
  if (!coarse && uneven < Math.max(count, share * stretch.length)) return undefined;

  // Only a row at which the stamp changes is known to lie near its stamp.
  const first = from + 1 + stretch.findIndex((step) => step > 0);
  const last = from + 1 + stretch.findLastIndex((step) => step > 0);
  if (last <= first) {
    const rowsPerTick = Math.max(first - from, to + 1 - first);
    return coarse ? { periodMs: tickMs / rowsPerTick, toleranceMs: tickMs, coarse } : undefined;
  }
  const toleranceMs = tickMs * 1.1;
  const rows = timesMs.subarray(first, last + 1);
  const periodMs = coarse ? (timesMs[last] - timesMs[first]) / (last - first) : slope(rows);
  if (!coarse) {
    const wholeTicks = stretch.every((step) => Math.abs(step / tickMs - Math.round(step / tickMs)) < SAME_STEP);
    const residuals = rows.map((time, i) => time - rows[0] - i * periodMs).sort();
    if (!wholeTicks || residuals[residuals.length - 1] - residuals[0] > toleranceMs) return undefined;
  }
  return { periodMs: roundPeriod(periodMs, Math.min(tickMs, periodMs) / (last - first)), toleranceMs, coarse };
}

/** Of the least-squares line through values against their indexes. */
function slope(values: Float64Array): number {
  const { length } = values;
  const moment = values.reduce((sum, value, i) => sum + (i - (length - 1) / 2) * (value - values[0]), 0);
  return (12 * moment) / (length * (length * length - 1));
}

function jitteredCadence(sortedSteps: Float64Array, medianMs: number): Cadence {
  // Gaps only ever lengthen a step, so the short steps show the jitter alone.
  const shortMs = sortedSteps[Math.floor(sortedSteps.length / 100)];
  const jitterMs = medianMs - shortMs;
  const toleranceMs = Math.max(medianMs / 2, JITTER_MARGIN * jitterMs);
  const regular = sortedSteps.filter((step) => Math.abs(step - medianMs) <= toleranceMs * (1 + SAME_STEP));
  const periodMs = regular.reduce((sum, step) => sum + step, 0) / regular.length;
  const stretches = 1 + sortedSteps.length - regular.length;
  const spreadMs = Math.max(regular[regular.length - 1] - regular[0], STAMP_PRECISION_MS);
  return { periodMs: roundPeriod(periodMs, (spreadMs * stretches) / regular.length), toleranceMs, coarse: false };
}

/** Loggers run at round rates or round periods: takes the roundest within the error of the estimate. */
function roundPeriod(periodMs: number, errorMs: number): number {
  for (let digits = 1; digits <= 6; digits++) {
    const candidates = [1000 / Number((1000 / periodMs).toPrecision(digits)), Number(periodMs.toPrecision(digits))];
    const round = candidates.find((candidate) => Math.abs(candidate - periodMs) <= errorMs);
    if (round) return round;
  }
  return periodMs;
}

function longestStretch(steps: Float64Array, belongs: (step: number) => boolean): [number, number] {
  let best: [number, number] = [0, 0];
  let from = 0;
  for (let i = 0; i <= steps.length; i++) {
    if (i < steps.length && belongs(steps[i])) continue;
    if (i - from > best[1] - best[0]) best = [from, i];
    from = i + 1;
  }
  return best;
}
