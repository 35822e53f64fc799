import { periodMs } from './series.js';
import { type Series, type StrainFrame, samplesIn } from './strain.js';

/** Readings of channels that share a clock. Unlike a frame, it can be cut or added to without moving them. */
export interface Block {
  startMs: number;
  sampleRateHz: number;
  channels: readonly string[];
  /** Readings in each channel. */
  length: number;
  /** Reading `i` of channel `c` is `values[c * stride + i]`. */
  stride: number;
  values: Float64Array;
}

export function blockOf(frame: StrainFrame): Block {
  const { startMs, sampleRateHz, channels, values } = frame;
  const length = samplesIn(frame);
  return { startMs, sampleRateHz, channels, length, stride: length, values };
}

export function emptyBlock(channels: readonly string[]): Block {
  return { startMs: 0, sampleRateHz: 1, channels, length: 0, stride: 0, values: new Float64Array(0) };
}

export function blockEndMs({ startMs, length, sampleRateHz }: Block): number {
  return startMs + (length * 1000) / sampleRateHz;
}

/** How many readings were taken before an instant. One within a rounding error of it counts as taken at it. */
export function readingsBefore(block: Block, timeMs: number): number {
  const period = periodMs(block);
  const count = Math.ceil((timeMs - block.startMs - Math.min(1, period / 4)) / period);
  return Math.max(0, Math.min(block.length, count));
}

export function columnOf({ values, stride, length }: Block, column: number): Float64Array {
  return values.subarray(column * stride, column * stride + length);
}

/** Each channel by itself, sharing its memory with the block. */
export function seriesOf(block: Block): Series[] {
  const { startMs, sampleRateHz } = block;
  return block.channels.map((channel, column) => ({ channel, startMs, sampleRateHz, values: columnOf(block, column) }));
}

/** Readings `from` up to `to`, sharing their memory with the block. */
export function sliceBlock(block: Block, from: number, to: number = block.length): Block {
  if (from === 0 && to === block.length) return block;
  const { startMs, sampleRateHz, channels, stride, values } = block;
  return {
    startMs: startMs + (from * 1000) / sampleRateHz,
    sampleRateHz,
    channels,
    length: to - from,
    stride,
    values: values.subarray(from),
  };
}

/** A copy of some of a block's channels, or of all. */
export function copyBlock(block: Block, channels: readonly string[] = block.channels): Block {
  const { startMs, sampleRateHz, length } = block;
  const size = channels.length * length;
  const values = new Float64Array(size);
  if (channels === block.channels && block.stride === length) values.set(block.values.subarray(0, size));
  else {
    for (let column = 0; column < channels.length; column++) {
      const source = channels === block.channels ? column : block.channels.indexOf(channels[column]);
      values.set(columnOf(block, source), column * length);
    }
  }
  return { startMs, sampleRateHz, channels, length, stride: length, values };
}

/**
 * Copies a later piece of the same channels onto the end of `target`, on its time grid. A gap becomes NaN, and no
 * reading is lost. Room grows by doubling, but not past `expectedMs` of readings while that is enough.
 */
export function appendBlock(target: Block, piece: Block, expectedMs: number): void {
  if (target.length === 0) {
    target.startMs = piece.startMs;
    target.sampleRateHz = piece.sampleRateHz;
  }
  const { startMs, sampleRateHz, length: filled } = target;
  const offset = Math.max(filled, Math.round(((piece.startMs - startMs) * sampleRateHz) / 1000));
  const length = offset + piece.length;
  if (length > target.stride) {
    const expected = Math.ceil((expectedMs * sampleRateHz) / 1000);
    widen(target, length > expected ? length + Math.floor((length - expected) / 2) : Math.min(2 * length, expected));
  }
  const { values, stride } = target;
  for (let column = 0; column < target.channels.length; column++) {
    if (offset > filled) values.fill(Number.NaN, column * stride + filled, column * stride + offset);
    copyRun(piece.values, column * piece.stride, piece.length, values, column * stride + offset);
  }
  target.length = length;
}

/** For a second's readings this is quicker than `set`, which needs a view to be made. `| 0` spares an overflow check. */
function copyRun(source: Float64Array, from: number, length: number, target: Float64Array, to: number): void {
  const end = (from + length) | 0;
  let i = from | 0;
  let j = to | 0;
  for (; ((i + 3) | 0) < end; i = (i + 4) | 0, j = (j + 4) | 0) {
    target[j] = source[i];
    target[(j + 1) | 0] = source[(i + 1) | 0];
    target[(j + 2) | 0] = source[(i + 2) | 0];
    target[(j + 3) | 0] = source[(i + 3) | 0];
  }
  while (i < end) target[j++] = source[i++];
}

function widen(block: Block, stride: number): void {
  const values = new Float64Array(block.channels.length * stride);
  for (let column = 0; column < block.channels.length; column++) values.set(columnOf(block, column), column * stride);
  block.values = values;
  block.stride = stride;
}
