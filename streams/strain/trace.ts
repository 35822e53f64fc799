import { seriesOf } from '../model/block.js';
import { periodMs, seriesEndMs } from '../model/series.js';
import { filledParts } from '../operators/window.js';
import { RECENT_MS, recentBlocks } from './recent.js';
import type { StrainState } from './state.js';

const STEP_MS = 200;

/** The latest strain, thinned for drawing. A step with no reading is NaN. */
export interface Trace {
  startMs: number;
  stepMs: number;
  channels: { name: string; values: Float32Array }[];
}

/** Keeps from each step the reading furthest from the step before, so that peaks survive the thinning. */
export function recentTrace({ recent, window }: StrainState): Trace {
  const pieces = [...recentBlocks(recent), ...filledParts(window.live)].flatMap(seriesOf);
  const steps = RECENT_MS / STEP_MS;
  const endMs = pieces.reduce((latest, piece) => Math.max(latest, seriesEndMs(piece)), 0);
  const startMs = (Math.ceil(endMs / STEP_MS) - steps) * STEP_MS;
  const channels = new Map<string, Float32Array>();
  for (const piece of pieces) {
    const thinned = channels.get(piece.channel) ?? new Float32Array(steps).fill(Number.NaN);
    channels.set(piece.channel, thinned);
    const { values } = piece;
    const first = (piece.startMs - startMs) / STEP_MS;
    const stride = periodMs(piece) / STEP_MS;
    for (let i = 0; i < values.length; i++) {
      const step = Math.floor(first + i * stride);
      if (step < 0 || step >= steps) continue;
      const before = step > 0 ? thinned[step - 1] : 0;
      const kept = thinned[step];
      if (Number.isNaN(kept) || Math.abs(values[i] - before) > Math.abs(kept - before)) thinned[step] = values[i];
    }
  }
  return { startMs, stepMs: STEP_MS, channels: Array.from(channels, ([name, values]) => ({ name, values })) };
}
