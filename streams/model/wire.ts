import { z } from 'zod';
import { InputError } from './input-error.js';
import { lender } from './lender.js';
import { LIMITS } from './limits.js';
import { channelName } from './settings/index.js';
import type { StrainFrame } from './strain.js';

export const FRAME_CONTENT_TYPE = 'application/vnd.spanwatch.frame';

const MAGIC = 0x465753; // "SWF"
const VERSION = 1;
const HEADER_BYTES = 32;
const CAMPBELL_MISSING = -7999;

const encoder = new TextEncoder();
const decoder = new TextDecoder();
const borrowWide = lender(Float64Array);
const borrowNarrow = lender(Float32Array);

export function isBinaryFrame(bytes: Uint8Array): boolean {
  return (bytes[0] | (bytes[1] << 8) | (bytes[2] << 16)) === MAGIC;
}

/** The layout is given in docs/formats.md. Readings are written as 32-bit floats only when that loses nothing. */
export function encodeFrame({ startMs, sampleRateHz, channels, values }: StrainFrame): Uint8Array {
  const names = encoder.encode(channels.join('\n'));
  const readings = fitsFloat32(values) ? new Float32Array(values) : values;
  const bytes = new Uint8Array(readingsOffset(names.length) + readings.byteLength);
  const header = new DataView(bytes.buffer);
  header.setUint32(0, MAGIC | (VERSION << 24), true);
  header.setUint16(4, channels.length, true);
  header.setUint16(6, readings.BYTES_PER_ELEMENT, true);
  header.setFloat64(8, startMs, true);
  header.setFloat64(16, sampleRateHz, true);
  header.setUint32(24, values.length / channels.length, true);
  header.setUint32(28, names.length, true);
  bytes.set(names, HEADER_BYTES);
  bytes.set(new Uint8Array(readings.buffer, readings.byteOffset, readings.byteLength), readingsOffset(names.length));
  return bytes;
}

export function decodeFrame(bytes: Uint8Array): StrainFrame {
  return readFrame(bytes, (count) => new Float64Array(count));
}

/** Decodes into memory that the next call uses again. */
export function borrowFrame(bytes: Uint8Array): StrainFrame {
  return readFrame(bytes, borrowWide);
}

function readFrame(bytes: Uint8Array, allocate: (count: number) => Float64Array): StrainFrame {
  if (bytes.length < HEADER_BYTES || !isBinaryFrame(bytes)) {
    throw new InputError('body: not a binary frame, which starts with "SWF" and a 32-byte header', 'body');
  }
  if (bytes[3] !== VERSION) {
    throw new InputError(`version: this release reads frames of version ${VERSION}, not ${bytes[3]}`, 'version');
  }
  const header = new DataView(bytes.buffer, bytes.byteOffset);
  const channelCount = header.getUint16(4, true);
  const width = header.getUint16(6, true);
  const nameBytes = header.getUint32(28, true);
  if (width !== 4 && width !== 8) throw new InputError(`width: a reading takes 4 or 8 bytes, not ${width}`, 'width');
  const offset = readingsOffset(nameBytes);
  const count = channelCount * header.getUint32(24, true);
  const expected = offset + count * width;
  if (bytes.length !== expected) {
    throw new InputError(`body: the header describes ${expected} bytes, but ${bytes.length} came`, 'body');
  }
  checkReadingCount(count);
  const channels = decodeNames(bytes.subarray(HEADER_BYTES, HEADER_BYTES + nameBytes), channelCount);
  const values = allocate(count);
  copyReadings(bytes.subarray(offset), width, values);
  return checkFrame({
    startMs: header.getFloat64(8, true),
    sampleRateHz: header.getFloat64(16, true),
    channels,
    values,
  });
}

/** A message may sit anywhere in a larger buffer, so its readings need not be aligned. */
function copyReadings(bytes: Uint8Array, width: 4 | 8, values: Float64Array): void {
  const target = width === 8 ? values : borrowNarrow(values.length);
  new Uint8Array(target.buffer).set(bytes);
  if (target !== values) values.set(target);
}

/** Refuses a frame that is past a limit, and turns loggers' marks for a missing reading into NaN. */
export function checkFrame(frame: StrainFrame): StrainFrame {
  const { startMs, sampleRateHz, values } = frame;
  if (!(Math.abs(startMs) < LIMITS.timeMs)) throw new InputError(`startTime: ${startMs} is not a time`, 'startTime');
  if (!(sampleRateHz >= LIMITS.minSampleRateHz && sampleRateHz <= LIMITS.sampleRateHz)) {
    const range = `${LIMITS.minSampleRateHz} to ${LIMITS.sampleRateHz}`;
    throw new InputError(`sampleRateHz: ${sampleRateHz} is outside ${range}`, 'sampleRateHz');
  }
  checkReadingCount(values.length);
  if (!Number.isInteger(values.length / frame.channels.length)) {
    throw new InputError('values: every channel needs the same number of readings', 'values');
  }
  blankMissing(values, LIMITS.reading);
  return frame;
}

function checkReadingCount(count: number): void {
  if (count === 0 || count > LIMITS.frameReadings) {
    throw new InputError(`channels: ${count} readings; send 1 to ${LIMITS.frameReadings} at once`, 'channels');
  }
}

function blankMissing(values: Float64Array, limit: number): void {
  const { length } = values;
  for (let from = 0; from < length; from += 4) {
    // Four readings that are small together hold no mark.
    const small =
      from + 3 < length &&
      Math.abs(values[from]) + Math.abs(values[from + 1]) + (Math.abs(values[from + 2]) + Math.abs(values[from + 3])) <
        -CAMPBELL_MISSING;
    if (small) continue;
    for (let i = from; i < Math.min(length, from + 4); i++) {
      if (Math.abs(values[i]) >= limit || values[i] === CAMPBELL_MISSING) values[i] = Number.NaN;
    }
  }
}

const channelNames = z
  .array(channelName)
  .min(1, 'give at least one channel')
  .max(LIMITS.channels, `a structure has at most ${LIMITS.channels} channels`)
  .refine((names) => new Set(names).size === names.length, 'a channel is named twice');

/** A logger repeats its names in every frame, so each list is checked once. */
const checkedNames = new Map<string, readonly string[]>();
const MAX_CHECKED_LISTS = 1024;

export function checkChannelNames(names: readonly string[]): readonly string[] {
  const { error } = channelNames.safeParse(names);
  if (error) throw new InputError(`channels: ${error.issues[0].message}`, 'channels');
  return names;
}

function decodeNames(bytes: Uint8Array, channelCount: number): readonly string[] {
  const text = decoder.decode(bytes);
  let names = checkedNames.get(text);
  if (!names) {
    names = checkChannelNames(text.split('\n', LIMITS.channels + 1));
    if (checkedNames.size >= MAX_CHECKED_LISTS) checkedNames.clear();
    checkedNames.set(text, names);
  }
  if (names.length !== channelCount) {
    throw new InputError(`channels: the header counts ${channelCount}, but ${names.length} are named`, 'channels');
  }
  return names;
}

function readingsOffset(nameBytes: number): number {
  return HEADER_BYTES + Math.ceil(nameBytes / 8) * 8;
}

function fitsFloat32(values: Float64Array): boolean {
  for (let i = 0; i < values.length; i++) if (Math.abs(Math.fround(values[i]) - values[i]) > 0) return false;
  return true;
}
