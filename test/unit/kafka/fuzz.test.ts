import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import lz4 from 'lz4js';
import snappy from 'snappyjs';
import { describe, expect, test } from 'vitest';
import { CHUNK_HEADER, splitBatches } from '../../../src/adapters/kafka/batches.js';
import { readCheckpoint } from '../../../src/adapters/kafka/checkpoints.js';
import { PartitionReader } from '../../../src/adapters/kafka/partition-reader.js';
import { Shelf } from '../../../src/adapters/kafka/shelf.js';
import { damaged } from '../../support/damage.js';

type Sent = [key: string, value: string, chunk?: string];

const COMPRESSORS = [(bytes: Buffer) => bytes, gzipSync, snappy.compress, lz4.compress];

/** Kafka's zigzag form, for lengths under 64. */
const sized = (bytes: Buffer) => Buffer.concat([Buffer.of(2 * bytes.length), bytes]);
const field = (text: string) => sized(Buffer.from(text));

function recordsOf(messages: Sent[], codec = 0) {
  const records = messages.map(([key, value, chunk], index) => {
    const headers = chunk ? [Buffer.of(2), field(CHUNK_HEADER), field(chunk)] : [Buffer.of(0)];
    return sized(Buffer.concat([Buffer.of(0, 0, 2 * index), field(key), field(value), ...headers]));
  });
  return Buffer.from(COMPRESSORS[codec](Buffer.concat(records)));
}

function batchOf(firstOffset: number, count: number, records: Buffer, codec = 0) {
  const header = Buffer.alloc(61);
  header.writeBigInt64BE(BigInt(firstOffset), 0);
  header.writeInt32BE(header.length - 12 + records.length, 8);
  header.writeInt8(2, 16);
  header.writeInt16BE(codec, 21);
  header.writeInt32BE(count - 1, 23);
  header.writeInt32BE(count, 57);
  return Buffer.concat([header, records]);
}

function readerOf(endOffset: number, ...batches: Buffer[]) {
  const reader = new PartitionReader({ topic: 't', partition: 0, offset: 0 }, new Shelf(false), {
    onHungry() {},
    onClose() {},
  });
  reader.receive({ batches: splitBatches(Buffer.concat(batches), []), highWatermark: endOffset, endOffset });
  return reader;
}

test.each([0, 1, 2, 3])('a damaged batch of codec %i is read or reported, and the next is read', async (codec) => {
  const sent = ['a', 'b', 'c'].map((key): Sent => [key, key.repeat(30)]);
  const next = batchOf(3, 1, recordsOf([['next', 'x']]));
  const property = fc.asyncProperty(damaged(recordsOf(sent, codec)), async (bytes) => {
    const { value } = await readerOf(4, batchOf(0, 3, bytes, codec), next)
      [Symbol.asyncIterator]()
      .next();
    const places = value.records.map(({ offset, fault }) => (fault ? 'fault' : offset));
    expect(places).toBeOneOf([
      [0, 1, 2, 3],
      ['fault', 3],
    ]);
  });
  await fc.assert(property, { seed: 7, numRuns: 1000 });
});

describe('a checkpoint in chunks', () => {
  const chunked = (id: string): Sent[] => [0, 1, 2].map((index) => [`a#${index}`, id + index, `${id}/${index}/3`]);
  const position = (offset: number): Sent => ['@position', JSON.stringify({ offset, readFrom: offset })];
  const read = (messages: Sent[]) =>
    readCheckpoint(readerOf(messages.length, batchOf(0, messages.length, recordsOf(messages))));

  test('is whole, whatever compaction has left of the one before', async () => {
    const property = fc.asyncProperty(fc.subarray([...chunked('old'), position(1)]), async (left) => {
      const checkpoint = await read([...left, ...chunked('new'), position(2)]);
      expect([checkpoint?.offset, Buffer.from(checkpoint?.states.get('a') ?? []).toString()]).toEqual([
        2,
        'new0new1new2',
      ]);
    });
    await fc.assert(property, { seed: 8 });
  });

  test('that lacks a chunk, or has a spoilt one, is refused and never replaced by the one before', async () => {
    const torn = fc.subarray(chunked('new'), { minLength: 1, maxLength: 2 });
    const spoilt = fc.constantFrom<Sent[]>([], [['a#1', 'x', 'new/7/3']], [['a#1', 'x', 'nonsense']]);
    const property = fc.asyncProperty(torn, spoilt, async (some, more) => {
      const reading = read([...chunked('old'), position(1), ...some, ...more, position(2)]);
      await expect(reading).rejects.toThrow('A checkpoint in t partition 0 is damaged');
    });
    await fc.assert(property, { seed: 9 });
  });

  test('with no position is refused', async () => {
    await expect(read(chunked('new'))).rejects.toThrow('Its position is missing');
  });
});
