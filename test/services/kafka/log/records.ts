import { randomBytes } from 'node:crypto';
import { describe, expect, onTestFinished, test } from 'vitest';
import { toMessages } from '../../../../src/adapters/kafka/chunks.js';
import { MAX_BATCH_BYTES } from '../../../../src/adapters/kafka/codecs.js';
import { connector } from '../../../../src/adapters/kafka/session.js';
import { decodeJson, jsonRecord } from '../../../../src/runtime/records.js';
import { freshConfig, kcat, scratchFile, withClients } from '../../../support/kafka.js';
import { startService, until } from '../../../support/service.js';
import { contentOf, join, kafka, open, same, setUp, strain, text } from './rig.js';

describe.concurrent('records', () => {
  test('keep their order and positions when appended at once, and a suffix does not move them', async () => {
    const { log } = await setUp();
    const values = Array.from({ length: 3000 }, (_, index) => String(index));
    const positions = await Promise.all(
      values.map((value) => log.append([{ topic: 'alerts', key: `bridge/${value}`, value: Buffer.from(value) }])),
    );
    const seen = await contentOf(log, 'alerts');
    expect(seen.map(({ value }) => text(value))).toEqual(values);
    expect(seen.map(({ partition, offset }) => ({ partition, offset }))).toEqual(positions.flat());
  });

  test('of any size are followed and read by position, while two senders interleave', async () => {
    const { log, config } = await setUp({ partitions: 1 });
    const values = [randomBytes(7_000_000), randomBytes(5_000_000)];
    const positions = await Promise.all(
      [log, await open(config)].map((sender, index) =>
        sender.append([{ topic: 'captures', key: `bridge/${index}`, value: values[index] }]),
      ),
    );
    const seen = new Map((await contentOf(log, 'captures')).map((record) => [record.key, record]));
    for (const [index, [position]] of positions.entries()) {
      expect(seen.get(`bridge/${index}`)?.offset).toBe(position.offset);
      expect(same((await log.read('captures', position))?.value, values[index])).toBe(true);
    }
  });

  test('that were half sent at a checkpoint are whole after a restart, and a dead sender blocks nothing', async () => {
    const { log, topic } = await setUp({ partitions: 1 });
    const large = randomBytes(2_000_000);
    const [first, ...rest] = toMessages(0, 'slow', large);
    const [abandoned] = toMessages(0, 'dead', large);
    const send = (messages: (typeof first)[]) =>
      withClients(kafka.brokers, ({ producer }) => producer.send({ topic, messages }));
    await log.append([strain('a', 'before')]);
    await send([first, abandoned]);
    await log.append([strain('a', 'between')]);
    const before = await join(log);
    await before.count(2);
    await before.commit({ offset: before.records[1].offset + 1, states: new Map() });
    await before.reader.stop();

    await send(rest);
    const after = await join(log);
    await after.count(1);
    expect(after.records.map(({ key }) => key)).toEqual(['slow']);
    expect(same(after.records[0].value, large)).toBe(true);
  });

  test.each(['gzip', 'snappy', 'lz4', 'zstd'])('that kcat compressed with %s are read', async (codec) => {
    const { log, topic } = await setUp({ partitions: 1 });
    const lines = Array.from({ length: 400 }, (_, index) => `${index} `.repeat(500));
    await kcat(kafka.brokers, ['-P', '-t', topic, '-k', 'a', '-z', codec, '-X', 'linger.ms=200'], lines.join('\n'));
    const member = await join(log);
    await member.count(lines.length);
    expect(member.records.map(({ value }) => text(value))).toEqual(lines);
  });

  test.each(['snappy', 'lz4', 'zstd'])("that Kafka's Java code compressed with %s are read", async (codec) => {
    const config = freshConfig(kafka.brokers, { partitions: 1 });
    const configEntries = [{ name: 'compression.type', value: codec }];
    const topics = [{ topic: `${config.topicPrefix}.strain`, numPartitions: 1, configEntries }];
    await withClients(kafka.brokers, ({ admin }) => admin.createTopics({ topics, waitForLeaders: false }));
    const log = await open(config);
    const value = Buffer.concat([randomBytes(100_000), Buffer.alloc(300_000)]);
    await log.append([strain('a', value)]);
    const seen = await contentOf(log, 'strain');
    expect(same(seen[0].value, value)).toBe(true);
  });

  test('that decompress past the limit are reported, and their partition carries on', async () => {
    const { log, topic } = await setUp({ partitions: 1 });
    const roomy = ['-z', 'zstd', '-X', `message.max.bytes=${2 * MAX_BATCH_BYTES}`];
    const file = scratchFile(Buffer.alloc(MAX_BATCH_BYTES + 1));
    await kcat(kafka.brokers, ['-P', '-t', topic, '-k', 'a', ...roomy, file]);
    await log.append([strain('a', 'next')]);
    const member = await join(log);
    await member.count(2);
    expect(member.records[0].fault).toMatch(/offsets 0 to 0 is unreadable: it holds over/);
    expect(text(member.records[1].value)).toBe('next');
  });

  test("of another producer's aborted transaction are never seen", async () => {
    const { log, topic, config } = await setUp({ partitions: 1 });
    const session = connector(config)();
    const producer = await session.producer({ transactionalId: topic });
    for (const end of ['abort', 'commit', 'abort', 'commit'] as const) {
      const transaction = await producer.transaction();
      await transaction.send({ topic, messages: [{ key: 'a', value: end }] });
      await transaction[end]();
    }
    session.close();
    const member = await join(log);
    await member.count(2);
    expect(member.records.map(({ value }) => text(value))).toEqual(['commit', 'commit']);
  });
});

test('an alert that a late, older revision follows is written again, so that compaction keeps it', async () => {
  const { log, config } = await setUp({ partitions: 1 });
  const service = await startService({ config: { kafka: config }, args: ['--roles', 'api'] });
  onTestFinished(async () => void (await service.stop('SIGKILL')));
  const revision = (revision: number) => ({ alert: { id: 'a1', structure: 'bridge', revision } });
  await log.append([2, 1].map((number) => jsonRecord('alerts', 'bridge/a1', revision(number))));
  await until(async () => (await contentOf(log, 'alerts')).length > 2);
  expect(decodeJson((await contentOf(log, 'alerts')).at(-1)?.value ?? null)).toEqual(revision(2));
});
