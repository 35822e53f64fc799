import { lender } from '../model/lender.js';
import { sumBetween } from '../model/series.js';
import type { MeasuredSeries, Series } from '../model/strain.js';
import { cyclingHz } from './cycling.js';

/** Some gauges' means on one time grid. */
export interface Cells {
  channels: string[];
  rows: number;
  /** Row `i` of channel `c` is `values[c * rows + i]`, in microstrain. The next window uses the same memory. */
  values: Float64Array;
}

interface Grid {
  startMs: number;
  cellMs: number;
  cells: number;
  /** The frequency of the load, where a machine cycles it fast enough for that to matter. */
  cycleHz?: number;
}

/** Short enough to follow a truck across a short span at motorway speed. */
const CELL_MS = 100;
/** A cell of a whole load cycle would average it away, and one of half a cycle would turn a gauge's phase into gain. */
const MOST_CYCLES_IN_CELL = 0.43;
/** From this many cycles in a sample, reading between samples must allow for the frequency. */
const CYCLES_IN_SAMPLE = 0.08;
/** Positions, in samples, that differ by less than this are the same but for rounding. */
const ROUNDING = 1e-2;

const borrowCells = lender(Float64Array);

/** Cells of whole samples of the slowest logger. With mixed rates they are wider, so that all average alike. */
export function commonGrid(series: MeasuredSeries[]): Grid {
  if (series.length === 0) return { startMs: 0, cellMs: CELL_MS, cells: 0 };
  const slowest = series.reduce((a, b) => (b.sampleRateHz < a.sampleRateHz ? b : a));
  const mixed = series.some(({ sampleRateHz }) => sampleRateHz > 1.1 * slowest.sampleRateHz);
  const periodMs = 1000 / slowest.sampleRateHz;
  const usual = Math.round(CELL_MS / periodMs);
  const inStep = !mixed && series.every(({ startMs }) => startMs === slowest.startMs);
  const leastCycles = Math.min(MOST_CYCLES_IN_CELL / Math.max(1, usual), inStep ? 1 : CYCLES_IN_SAMPLE);
  const cycleHz = usual > 1 || !inStep ? cyclingHz(series, leastCycles * slowest.sampleRateHz) : undefined;
  const most = cycleHz ? Math.floor((MOST_CYCLES_IN_CELL * slowest.sampleRateHz) / cycleHz) : usual;
  const samples = Math.max(mixed ? 2 : 1, Math.min(usual, most));
  return {
    startMs: slowest.startMs - periodMs / 2,
    cellMs: samples * periodMs,
    cells: Math.floor(slowest.values.length / samples),
    cycleHz,
  };
}

/** Leaves out gauges that fill under half of the grid, and then every row that one of the others lacks. */
export function decimate(series: Series[], grid: Grid): Cells {
  const { cells } = grid;
  const values = borrowCells(series.length * cells);
  const channels: string[] = [];
  let complete = true;
  for (const one of series) {
    const offset = channels.length * cells;
    let empty = averageCells(one, grid, values, offset);
    if (empty > 0) empty = averageCells(bridgeDropouts(one, grid.cellMs / 2), grid, values, offset);
    if (2 * empty > cells) continue;
    channels.push(one.channel);
    complete &&= empty === 0;
  }
  const filled = channels.length === series.length ? values : values.subarray(0, channels.length * cells);
  const kept = complete ? filled : withoutIncompleteRows(filled, cells);
  return { channels, values: kept, rows: channels.length > 0 ? kept.length / channels.length : 0 };
}

/** Writes the mean of each cell, or NaN where readings are lacking, and returns how many are NaN. */
function averageCells(series: Series, grid: Grid, target: Float64Array, offset: number): number {
  const { values } = series;
  const width = (grid.cellMs * series.sampleRateHz) / 1000;
  // A sample stands for half a period to either side of its time.
  const origin = ((grid.startMs - series.startMs) * series.sampleRateHz) / 1000 + 0.5;
  const [start, samples] = [Math.round(origin), Math.round(width)];
  const aligned = Math.abs(origin - start) + grid.cells * Math.abs(width - samples) < ROUNDING;
  if (aligned && start >= 0 && start + grid.cells * samples <= values.length) {
    return averageWholeSamples(values, start, samples, target, offset, offset + grid.cells);
  }
  const curvature = curvatureAt((grid.cycleHz ?? 0) / series.sampleRateHz);
  let empty = 0;
  for (let cell = 0; cell < grid.cells; cell++) {
    const from = origin + cell * width;
    const to = from + width;
    const first = Math.floor(from + ROUNDING);
    const last = Math.ceil(to - ROUNDING) - 1;
    let sum = Number.NaN;
    if (first >= 0 && last < values.length) {
      sum = (first - from) * values[first] + (to - last - 1) * values[last];
      for (let i = first; i <= last; i++) sum += values[i];
      sum += curvature * (tiltAt(values, from) - tiltAt(values, to));
    }
    if (Number.isNaN(sum)) empty++;
    target[offset + cell] = sum / width;
  }
  return empty;
}

/**
 * Where a cell's edge splits a sample, the later part holds more of a rising signal. Without this, a logger would seem
 * to lose and regain some gain as its clock drifts through the grid.
 */
function tiltAt(values: Float64Array, position: number): number {
  const sample = Math.floor(position);
  if (sample < 1 || sample + 1 >= values.length) return 0;
  const part = position - sample;
  return (part * (1 - part) * (values[sample + 1] - values[sample - 1])) / 2 || 0;
}

/** The weight of `tiltAt` that keeps the size of a sine with so many cycles in a sample. It is 1/2 for slow loads. */
function curvatureAt(cyclesInSample: number): number {
  const cosine = Math.cos(Math.PI * Math.min(cyclesInSample, MOST_CYCLES_IN_CELL));
  return 1 / (cosine * (1 + cosine));
}

/** `averageCells` for a logger whose samples line up with the grid, as the only logger's always do. This is the hot loop. */
function averageWholeSamples(
  values: Float64Array,
  start: number,
  samples: number,
  means: Float64Array,
  from: number,
  to: number,
): number {
  const scale = 1 / samples;
  let empty = 0;
  for (let cell = from, i = start | 0; cell < to; cell++, i = (i + samples) | 0) {
    const sum = sumBetween(values, i, (i + samples) | 0);
    if (Number.isNaN(sum)) empty++;
    means[cell] = sum * scale;
  }
  return empty;
}

/** Draws a straight line across each run of missing readings that is too short to matter to a cell's mean. */
function bridgeDropouts(series: Series, longestMs: number): Series {
  const longest = (longestMs * series.sampleRateHz) / 1000;
  const values = series.values.slice();
  let before = -1;
  for (let after = 0; after < values.length; after++) {
    if (Number.isNaN(values[after])) continue;
    const span = after - before;
    if (before >= 0 && span - 1 <= longest) {
      for (let i = 1; i < span; i++)
        values[before + i] = values[before] + ((values[after] - values[before]) * i) / span;
    }
    before = after;
  }
  return { ...series, values };
}

function withoutIncompleteRows(values: Float64Array, rows: number): Float64Array {
  const incomplete = new Uint8Array(rows);
  for (let i = 0; i < values.length; i++) if (Number.isNaN(values[i])) incomplete[i % rows] = 1;
  let kept = 0;
  for (let i = 0; i < values.length; i++) if (!incomplete[i % rows]) values[kept++] = values[i];
  return values.subarray(0, kept);
}
