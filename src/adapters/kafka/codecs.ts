import { gunzipSync } from 'node:zlib';
import { Decompress } from 'fzstd';
import lz4 from 'lz4js';
import snappy from 'snappyjs';
import { LIMITS } from '../../../streams/model/limits.js';

/** The most that one batch may hold, compressed or not: the largest body, and room for what Kafka wraps it in. */
export const MAX_BATCH_BYTES = LIMITS.bodyBytes + 2 ** 20;

/** Kafka's Java client cuts snappy data into blocks behind this header. librdkafka writes one bare block. */
const XERIAL_MAGIC = Buffer.from('\x82SNAPPY\0', 'latin1');
const XERIAL_HEADER_BYTES = 16;
const LZ4 = { flagsAt: 4, headerBytes: 7, hasContentSize: 0x08, hasBlockSums: 0x10, lengthMask: 0x7fffffff };

/** By the number that Kafka gives each. */
const CODECS: ((bytes: Buffer) => Uint8Array)[] = [
  (bytes) => bytes,
  (bytes) => gunzipSync(bytes, { maxOutputLength: MAX_BATCH_BYTES }),
  unsnappy,
  unlz4,
  unzstd,
];

/** It throws if the data is corrupt, or grows past `MAX_BATCH_BYTES`. */
export function decompress(codec: number, bytes: Buffer): Buffer {
  if (!CODECS[codec]) throw new Error(`compression type ${codec} is unknown`);
  return asBuffer(CODECS[codec](bytes));
}

export function asBuffer({ buffer, byteOffset, byteLength }: Uint8Array): Buffer {
  return Buffer.from(buffer, byteOffset, byteLength);
}

function unsnappy(bytes: Buffer): Uint8Array {
  if (!bytes.subarray(0, XERIAL_MAGIC.length).equals(XERIAL_MAGIC)) return snappy.uncompress(bytes, MAX_BATCH_BYTES);
  return gather((add) => {
    for (let start = XERIAL_HEADER_BYTES + 4; start < bytes.length; ) {
      const end = start + bytes.readUInt32BE(start - 4);
      add(snappy.uncompress(bytes.subarray(start, end), MAX_BATCH_BYTES));
      start = end + 4;
    }
  });
}

/** lz4js believes a block's length, and would copy gigabytes from past the end. Reading the next one's throws first. */
function checkLz4Blocks(bytes: Buffer): void {
  const flags = bytes[LZ4.flagsAt];
  const framingBytes = flags & LZ4.hasBlockSums ? 8 : 4;
  let at = flags & LZ4.hasContentSize ? LZ4.headerBytes + 8 : LZ4.headerBytes;
  while (bytes.readUInt32LE(at) !== 0) at += framingBytes + (bytes.readUInt32LE(at) & LZ4.lengthMask);
}

function unlz4(bytes: Buffer): Uint8Array {
  checkLz4Blocks(bytes);
  // The published types say that it returns nothing.
  const bound = checkedSize(lz4.decompressBound(bytes) as unknown as number);
  return lz4.decompress(bytes, bound);
}

function unzstd(bytes: Buffer): Uint8Array {
  return gather((add) => new Decompress(add).push(bytes, true));
}

function gather(produce: (add: (block: Uint8Array) => void) => void): Buffer {
  const blocks: Uint8Array[] = [];
  let size = 0;
  produce((block) => {
    size = checkedSize(size + block.length);
    blocks.push(block);
  });
  return Buffer.concat(blocks);
}

function checkedSize(size: number): number {
  if (size > MAX_BATCH_BYTES) throw new Error(`it holds over ${MAX_BATCH_BYTES} bytes`);
  return size;
}
