import { InputError } from '../../model/input-error.js';
import { channelValues, type StrainFrame } from '../../model/strain.js';
import { type Cycle, loadWeights, steadyCycles } from './cycles.js';
import { type Columns, comparePairs, type PaperResult, rangeOf } from './pairs.js';

export type { PaperResult };

/** Whole cycles, or only the half of each around its maximum, or around its minimum. */
export const PAPER_METHODS = ['paper', 'paper-max', 'paper-min'] as const;
export type PaperMethod = (typeof PAPER_METHODS)[number];

/** Twenty of the paper's cycles. More would only repeat them, and 256 gauges are 32,640 fits. */
const MOST_POINTS = 8000;
/** The readings of a test are held in memory, several times over. */
export const PAPER_READING_LIMIT = 50_000_000;

const PART_OF_CYCLE: Record<PaperMethod, [from: number, to: number]> = {
  paper: [0, 1],
  'paper-max': [0, 0.5],
  'paper-min': [0.5, 1],
};

function joined(frames: readonly StrainFrame[], channel: string): Float64Array {
  const parts = frames.map((frame) => {
    const index = frame.channels.indexOf(channel);
    return index < 0 ? channelValues(frame, 0).map(() => Number.NaN) : channelValues(frame, index);
  });
  const column = new Float64Array(parts.reduce((sum, part) => sum + part.length, 0));
  let filled = 0;
  for (const part of parts) {
    column.set(part, filled);
    filled += part.length;
  }
  return column;
}

function isMostlyValid(column: Float64Array): boolean {
  return 2 * column.reduce((count, value) => count + Number(Number.isFinite(value)), 0) > column.length;
}

function rowsOf(columns: Columns, rows: number[]): Columns {
  return columns.map((column) => Float64Array.from(rows, (row) => column[row]));
}

function completeRows(columns: Columns): Columns {
  return rowsOf(
    columns,
    [...columns[0].keys()].filter((row) => columns.every((column) => Number.isFinite(column[row]))),
  );
}

function cyclesOf(columns: Columns, weights: number[], name: string): Cycle[] {
  const cycles = steadyCycles(columns, weights);
  if (cycles.length > 0) return cycles;
  throw new InputError(
    `The ${name} holds no steady load cycles, which the paper's method needs. ` +
      'Record at least three cycles on the rig, or use the default method.',
  );
}

function rowsIn(cycles: Cycle[], method: PaperMethod): number[] {
  const [from, to] = PART_OF_CYCLE[method];
  return cycles.flatMap(({ start, length }) =>
    Array.from({ length: Math.round(length * (to - from)) }, (_, row) => start + Math.floor(length * from) + row),
  );
}

/** `count` of the rows, evenly spread, so that a faster logger's points still cover every part of the cycle. */
function thinned(rows: number[], count: number): number[] {
  return Array.from({ length: count }, (_, index) => rows[Math.floor((index * rows.length) / count)]);
}

/**
 * The published method, for a rig under a steady cyclic load: trim to whole cycles, scale by one range, and fit every
 * pair. The latest cycles of each test are compared, as many of one as of the other.
 */
export function runPaperMethod(
  method: PaperMethod,
  baseline: readonly StrainFrame[],
  record: readonly StrainFrame[],
): PaperResult {
  const gauges = [...new Set(baseline.flatMap(({ channels }) => channels))]
    .map((channel) => ({ channel, before: joined(baseline, channel), after: joined(record, channel) }))
    .filter(({ before, after }) => isMostlyValid(before) && isMostlyValid(after));
  if (gauges.length < 2) {
    throw new InputError(
      `The paper's method compares pairs of gauges, but the baseline and the record share only ${gauges.length}. ` +
        'Give both the same two or more strain columns.',
    );
  }
  const tests = [gauges.map(({ before }) => before), gauges.map(({ after }) => after)].map(completeRows);
  const weights = loadWeights(tests[0]);
  const cycles = [cyclesOf(tests[0], weights, 'baseline'), cyclesOf(tests[1], weights, 'record')];
  const count = Math.min(...cycles.map((all) => Math.min(all.length, Math.ceil(MOST_POINTS / all[0].length))));
  const latest = cycles.map((all) => all.slice(-count));
  const range = rangeOf(tests.flatMap((columns, test) => rowsOf(columns, rowsIn(latest[test], 'paper'))));
  const rows = latest.map((used) => rowsIn(used, method));
  const points = Math.min(MOST_POINTS, rows[0].length, rows[1].length);
  const [before, after] = tests.map((columns, test) => rowsOf(columns, thinned(rows[test], points)));
  return comparePairs(
    gauges.map(({ channel }) => channel),
    before,
    after,
    range,
  );
}
