import { lender } from '../model/lender.js';
import { sameItems } from '../model/same-items.js';
import type { ScreenedWindow } from '../model/screened.js';
import { sumBetween } from '../model/series.js';
import type { MeasuredSeries, Series } from '../model/strain.js';
import { cyclingHz } from './cycling.js';

/** The load response of a window's sound gauges, on one time grid, with drift and temperature filtered out. */
export interface NormalisedWindow {
  startMs: number;
  endMs: number;
  continues: boolean;
  channels: string[];
  /** Gauges that are set aside because they have stopped responding, as one on a severed member would. */
  unresponsive: string[];
  rows: number;
  /** Row `i` of channel `c` is `values[c * rows + i]`, in microstrain. The next window uses the same memory. */
  values: Float64Array;
  /** Each channel's mean before the filter. */
  levels: number[];
}

export interface NormaliseState {
  /** The gauges of the last window. */
  channels: string[];
  /** For each of them, the slow part that each of the two high-pass stages takes away. */
  trends: Float64Array;
}

interface Grid {
  startMs: number;
  cellMs: number;
  cells: number;
}

/** Short enough to follow a truck across a short span at motorway speed. */
const CELL_MS = 100;
/** A cell of a whole load cycle would average it away, and one of half a cycle would turn a gauge's phase into gain. */
const MOST_CYCLES_IN_CELL = 0.43;
/** Long enough to pass a slow lift. Two stages take out a steady thermal ramp as well as an offset. */
const TREND_MS = 10_000;
/** Positions, in samples, that differ by less than this are the same but for rounding. */
const ROUNDING = 1e-2;

const borrowCells = lender(Float64Array);

export function createNormaliseState(): NormaliseState {
  return { channels: [], trends: new Float64Array(0) };
}

/**
 * Band-passes and decimates a window. Every gauge goes through exactly the same linear steps, restarts and dropped
 * rows included, so the ratios between gauges come out as they went in.
 */
export function normaliseWindow(state: NormaliseState, window: ScreenedWindow): NormalisedWindow {
  const { startMs, endMs, continues } = window;
  const unresponsive = window.series.filter(({ fault }) => fault === 'dead').map(({ channel }) => channel);
  const sound = window.series.filter((series) => !series.fault && coversMostOf(series, window));
  const grid = commonGrid(sound);
  const { channels, values, rows } = decimate(sound, grid);
  const levels = channels.map((_, c) => sumBetween(values, c * rows, (c + 1) * rows) / rows);
  if (!continues) state.channels = [];
  if (rows > 0) {
    alignTrends(state, channels, values, rows);
    removeTrends(state.trends, values, rows, 1 - Math.exp(-grid.cellMs / TREND_MS));
  }
  return { startMs, endMs, continues, channels, unresponsive, rows, values, levels };
}

function coversMostOf(series: Series, window: ScreenedWindow): boolean {
  return (2000 * series.values.length) / series.sampleRateHz > window.endMs - window.startMs;
}

/** Cells of whole samples of the slowest logger. With mixed rates they are wider, so that all average alike. */
function commonGrid(series: MeasuredSeries[]): Grid {
  if (series.length === 0) return { startMs: 0, cellMs: CELL_MS, cells: 0 };
  const slowest = series.reduce((a, b) => (b.sampleRateHz < a.sampleRateHz ? b : a));
  const mixed = series.some(({ sampleRateHz }) => sampleRateHz > 1.1 * slowest.sampleRateHz);
  const periodMs = 1000 / slowest.sampleRateHz;
  const usual = Math.round(CELL_MS / periodMs);
  const hz = usual > 1 ? cyclingHz(series, (1000 * MOST_CYCLES_IN_CELL) / (usual * periodMs)) : undefined;
  const samples = Math.max(mixed ? 2 : 1, hz ? Math.floor((MOST_CYCLES_IN_CELL * slowest.sampleRateHz) / hz) : usual);
  return {
    startMs: slowest.startMs - periodMs / 2,
    cellMs: samples * periodMs,
    cells: Math.floor(slowest.values.length / samples),
  };
}

/** Leaves out gauges that fill under half of the grid, and then every row that one of the others lacks. */
function decimate(series: Series[], grid: Grid): Pick<NormalisedWindow, 'channels' | 'values' | 'rows'> {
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
    }
    if (Number.isNaN(sum)) empty++;
    target[offset + cell] = sum / width;
  }
  return empty;
}

/** The same for a logger whose samples line up with the grid, as the only logger's always do. This is the hot loop. */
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

/** When a gauge joins, every filter restarts: one that restarted alone would lag the others and look changed. */
function alignTrends(state: NormaliseState, channels: string[], values: Float64Array, rows: number): void {
  if (sameItems(channels, state.channels)) return;
  const previous = channels.map((name) => state.channels.indexOf(name));
  const restart = previous.includes(-1);
  const trends = new Float64Array(2 * channels.length);
  previous.forEach((was, c) => {
    trends.set(restart ? [values[c * rows], 0] : state.trends.subarray(2 * was, 2 * was + 2), 2 * c);
  });
  state.channels = [...channels];
  state.trends = trends;
}

function removeTrends(trends: Float64Array, values: Float64Array, rows: number, rate: number): void {
  const kept = 1 - rate;
  for (let c = 0; 2 * c < trends.length; c++) {
    let level = trends[2 * c];
    let ramp = trends[2 * c + 1];
    for (let i = c * rows; i < (c + 1) * rows; i++) {
      const value = values[i];
      const once = value - level;
      values[i] = once - ramp;
      level = kept * level + rate * value;
      ramp = kept * ramp + rate * once;
    }
    trends[2 * c] = level;
    trends[2 * c + 1] = ramp;
  }
}
