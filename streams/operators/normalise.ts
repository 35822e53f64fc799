import { sameItems } from '../model/same-items.js';
import type { ScreenedWindow } from '../model/screened.js';
import { sumBetween } from '../model/series.js';
import type { Series } from '../model/strain.js';
import { type Cells, commonGrid, decimate } from './grid.js';

/** The load response of a window's sound gauges, on one time grid, with drift and temperature filtered out. */
export interface NormalisedWindow extends Cells {
  startMs: number;
  endMs: number;
  continues: boolean;
  /** Gauges that are set aside because they have stopped responding, as one on a severed member would. */
  unresponsive: string[];
  /** Each channel's mean before the filter. */
  levels: number[];
}

export interface NormaliseState {
  /** The gauges of the last window. */
  channels: string[];
  /** For each of them, the slow part that each of the two high-pass stages takes away. */
  trends: Float64Array;
}

/** Long enough to pass a slow lift. Two stages take out a steady thermal ramp as well as an offset. */
const TREND_MS = 10_000;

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
