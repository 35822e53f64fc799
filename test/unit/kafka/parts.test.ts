import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import lz4 from 'lz4js';
import snappy from 'snappyjs';
import { describe, expect, test } from 'vitest';
import { shareOut } from '../../../src/adapters/kafka/assigner.js';
import { CHUNK_HEADER } from '../../../src/adapters/kafka/batches.js';
import { Assembler, firstBatch, toMessages } from '../../../src/adapters/kafka/chunks.js';
import { asBuffer, decompress, MAX_BATCH_BYTES } from '../../../src/adapters/kafka/codecs.js';
import { parseConfig } from '../../../src/config/load.js';
import { storeConfig } from '../../../src/config/stores.js';

describe('sharing partitions', () => {
  const claims = fc.array(fc.uniqueArray(fc.nat(30)), { minLength: 1, maxLength: 8 });

  test('gives each to one member, evenly, whatever they claim', () => {
    const property = fc.property(fc.integer({ min: 1, max: 24 }), claims, (count, held) => {
      const partitions = [...Array(count).keys()];
      const shares = [...shareOut(partitions, new Map(held.map((own, member) => [`m${member}`, own]))).values()];
      expect(shares.flat().sort((a, b) => a - b)).toEqual(partitions);
      const sizes = shares.map(({ length }) => length);
      expect(Math.max(...sizes) - Math.min(...sizes)).toBeLessThanOrEqual(1);
    });
    fc.assert(property, { seed: 1 });
  });

  test('moves only what a newcomer needs', () => {
    const held = new Map(Object.entries({ a: [0, 2, 4], new: [], b: [1, 3, 5, 6] }));
    expect(Object.fromEntries(shareOut([0, 1, 2, 3, 4, 5, 6], held))).toEqual({ a: [0, 2], b: [1, 3, 5], new: [4, 6] });
  });
});

describe('chunks', () => {
  const chunk = (offset: number, header: string, value: string | Buffer = header) => ({
    offset,
    key: 'a',
    value: Buffer.from(value),
    chunk: header,
  });

  test('each fit in a request, and join to the record', () => {
    const value = Buffer.alloc(2_700_001, 'spanwatch');
    const messages = toMessages(0, 'a/b', value);
    expect([messages.length, firstBatch(messages).length]).toEqual([4, 1]);
    const assembler = new Assembler(0);
    const [record] = messages.flatMap((sent, offset) =>
      assembler.add({ ...sent, offset, chunk: sent.headers?.[CHUNK_HEADER] }),
    );
    expect([record.key, record.offset, value.equals(record.value as Buffer)]).toEqual(['a/b', 3, true]);
  });

  test('join in any order, with repeats and other senders between them', () => {
    const assembler = new Assembler(0);
    const records = ['x/1/3', 'y/0/2', 'x/0/3', 'x/0/3', 'y/1/2', 'x/2/3', 'x/2/3'].flatMap((header, offset) =>
      assembler.add(chunk(offset, header)),
    );
    expect(records.map(({ value }) => String(value))).toEqual(['y/0/2y/1/2', 'x/0/3x/1/3x/2/3']);
    expect(assembler.expire(6, Date.now() + 3_600_000)).toEqual([]);
  });

  test('of a sender that died are given up after a while, with the reason', () => {
    const assembler = new Assembler(0);
    assembler.add(chunk(5, 'x/0/3'));
    expect([assembler.expire(9, Date.now()), assembler.oldestPendingOffset]).toEqual([[], 5]);
    expect(assembler.expire(9, Date.now() + 3_600_000)).toMatchObject([
      { key: 'a', offset: 9, fault: '1 of 3 chunks came, from offset 5 on, and the rest never came' },
    ]);
    expect(assembler.oldestPendingOffset).toBe(Number.POSITIVE_INFINITY);
  });

  test('that never end are given up before they fill the memory', () => {
    const assembler = new Assembler(0);
    const part = Buffer.alloc(2 ** 24);
    const faults = [...Array(9).keys()].flatMap((index) => assembler.add(chunk(index, `x/${index}/999`, part)));
    expect(faults).toMatchObject([{ fault: expect.stringContaining('8 of 999 chunks came') }]);
  });
});

test.each([
  ['gzip', 1, (bytes: Buffer) => gzipSync(bytes, { level: 1 })],
  ['snappy', 2, snappy.compress],
  ['lz4', 3, lz4.compress],
])('%s data that grows past the limit is refused', (_, codec, compress) => {
  const roundTrip = (size: number) => decompress(codec, asBuffer(compress(Buffer.alloc(size)))).length;
  expect(roundTrip(100_000)).toBe(100_000);
  expect(() => roundTrip(MAX_BATCH_BYTES + 1)).toThrow(String(MAX_BATCH_BYTES));
});

describe('the environment', () => {
  test('is laid over the config', () => {
    const config = parseConfig({ kafka: { brokers: ['old:1'], partitions: 48 } });
    const env = {
      SPANWATCH_KAFKA_BROKERS: 'a:9092, b:9092',
      SPANWATCH_KAFKA_TLS: 'true',
      SPANWATCH_KAFKA_USERNAME: 'me',
      SPANWATCH_KAFKA_PASSWORD: 'secret',
      SPANWATCH_INFLUX_URL: 'http://influx:8086',
      SPANWATCH_INFLUX_TOKEN: '',
    };
    expect(storeConfig(config, env)).toMatchObject({
      kafka: { brokers: ['a:9092', 'b:9092'], partitions: 48, tls: true, sasl: { username: 'me', password: 'secret' } },
      influx: { url: 'http://influx:8086', database: 'spanwatch' },
    });
    expect(storeConfig(parseConfig({}), {})).toEqual({});
  });

  test.each([
    [{ SPANWATCH_KAFKA_TOPIC_PREFIX: 'plant' }, 'kafka.brokers: missing'],
    [{ SPANWATCH_KAFKA_BROKERS: 'kafka' }, 'kafka.brokers.0: give host:port'],
    [{ SPANWATCH_KAFKA_BROKERS: 'a:1', SPANWATCH_KAFKA_TLS: 'yes' }, 'kafka.tls'],
    [{ SPANWATCH_KAFKA_BROKERS: 'a:1', SPANWATCH_KAFKA_USERNAME: 'me' }, 'kafka.sasl.password'],
    [{ SPANWATCH_INFLUX_TOKEN: 'x' }, 'influx.url: missing'],
  ])('%o is refused', (env, message) => {
    expect(() => storeConfig(parseConfig({}), env)).toThrow(message);
  });
});
