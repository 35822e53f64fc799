import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import kafkajs from 'kafkajs';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { toMessages } from '../../../src/adapters/kafka/chunks.js';
import { MAX_BATCH_BYTES } from '../../../src/adapters/kafka/codecs.js';
import { connector } from '../../../src/adapters/kafka/session.js';
import type { Checkpoint, Lease, Log, LogRecord, NewRecord, Topic } from '../../../src/runtime/log.js';
import { decodeJson, jsonRecord } from '../../../src/runtime/records.js';
import { WORK_LIMITS } from '../../../src/runtime/watchdog.js';
import { freshConfig, type KafkaInput, kcat, openLog, scratchFile, withClients } from '../../support/kafka.js';
import { PASSWORD, startGuardedKafka } from '../../support/kafka-secure.js';
import { startService, until } from '../../support/service.js';

let kafka: Awaited<ReturnType<typeof startGuardedKafka>>;
const cleanUps: (() => Promise<void>)[] = [];

beforeAll(async () => {
  kafka = await startGuardedKafka();
});
afterAll(async () => {
  await Promise.all(cleanUps.map((cleanUp) => cleanUp()));
  await kafka.stop();
});

const text = (value: Uint8Array | null | undefined) => Buffer.from(value ?? []).toString();
const strain = (key: string, value: string | Uint8Array): NewRecord => ({
  topic: 'strain',
  key,
  value: Buffer.from(value),
});
const same = (a: Uint8Array | null | undefined, b: Uint8Array) => Buffer.from(a ?? []).equals(b);

async function open(config: KafkaInput) {
  const log = await openLog(config);
  cleanUps.push(() => log.close());
  return log;
}

/** All that a topic holds now. */
async function contentOf(log: Log, topic: Topic) {
  const records: LogRecord[] = [];
  await (await log.follow(topic, (record) => records.push(record))).stop();
  return records;
}

/** A member of the strain group that only notes what it is given. */
async function join(log: Log, onRecords?: (records: LogRecord[]) => Promise<void>) {
  const records: LogRecord[] = [];
  const leases = new Map<number, Lease>();
  const starts: number[] = [];
  const reader = await log.consume('strain', 'strain', async (lease) => {
    leases.set(lease.partition, lease);
    starts.push(lease.partition);
    return {
      process: async (batch) => {
        await onRecords?.(batch);
        records.push(...batch.map((record) => ({ ...record, value: record.value && Buffer.from(record.value) })));
      },
      close: async () => void leases.delete(lease.partition),
    };
  });
  cleanUps.push(() => reader.stop());
  await until(() => !reader.problem());
  const commit = (checkpoint: Checkpoint) => leases.get(0)?.commit(checkpoint);
  return { records, leases, starts, reader, commit, count: (n: number) => until(() => records.length >= n) };
}

async function setUp(more: KafkaInput = {}) {
  const config = freshConfig(kafka.brokers, { sessionTimeoutMs: 6000, ...more });
  return { config, log: await open(config), topic: `${config.topicPrefix}.strain` };
}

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

describe.concurrent('partitions', () => {
  test('forward what belongs elsewhere, in order and not again after a restart', async () => {
    const { log, topic } = await setUp();
    const [{ partition: home }] = await log.append([strain('bridge', 'first')]);
    const member = await join(log);
    const lines = Array.from({ length: 200 }, (_, index) => String(index));
    const elsewhere = (home + 1) % 3;
    await kcat(kafka.brokers, ['-P', '-t', topic, '-k', 'bridge', '-p', String(elsewhere)], lines.join('\n'));
    await member.count(201);
    expect(member.records.map(({ value }) => text(value))).toEqual(['first', ...lines]);
    expect(new Set(member.records.map(({ partition }) => partition))).toEqual(new Set([home]));

    const groupOffsets = () =>
      withClients(kafka.brokers, ({ admin }) => admin.fetchOffsets({ groupId: topic, topics: [topic] }));
    await until(async () => {
      await sleep(500);
      return (await groupOffsets())[0].partitions.some((at) => at.partition === elsewhere && at.offset === '200');
    });
    await member.reader.stop();
    expect((await join(log)).leases.get(elsewhere)?.checkpoint?.offset).toBe(200);
  });

  test("are chosen as librdkafka's murmur2 chooses them", async () => {
    const { log, topic } = await setUp({ partitions: 7 });
    const keys = Array.from({ length: 50 }, (_, index) => `${'bridge'.slice(index % 6)}-${index}`);
    const lines = keys.map((key) => `${key}:x`).join('\n');
    await kcat(kafka.brokers, ['-P', '-t', topic, '-K', ':', '-X', 'partitioner=murmur2'], lines);
    const theirs = new Map((await contentOf(log, 'strain')).map(({ key, partition }) => [key, partition]));
    const ours = await log.append(keys.map((key) => strain(key, 'y')));
    expect(ours.map(({ partition }) => partition)).toEqual(keys.map((key) => theirs.get(key)));
  });

  test('that are added later take no structure from its state', async () => {
    const { log, topic, config } = await setUp({ partitions: 2 });
    const keys = Array.from({ length: 20 }, (_, index) => `s${index}`);
    const homes = (await log.append(keys.map((key) => strain(key, 'x')))).map(({ partition }) => partition);
    await withClients(kafka.brokers, async ({ admin }) => {
      await admin.createPartitions({ topicPartitions: [{ topic, count: 5 }] });
      await until(async () => (await admin.fetchTopicMetadata({ topics: [topic] })).topics[0].partitions.length === 5);
    });
    const later = await open({ ...config, partitions: 5 });
    await later.append(keys.map((key) => strain(key, 'y')));
    await kcat(kafka.brokers, ['-P', '-t', topic, '-K', ':', '-p', '4'], keys.map((key) => `${key}:z`).join('\n'));
    const member = await join(later);
    await member.count(60);
    expect(member.records.filter(({ key, partition }) => partition !== homes[keys.indexOf(key)])).toEqual([]);
    expect(later.logged.join()).toContain('Added partitions hold no structures');
  });

  test('stay with their worker through a rebalance and a slow batch', async () => {
    const { log, config } = await setUp({ partitions: 4, sessionTimeoutMs: 4000 });
    const first = await join(log, (records) => sleep(records.length * 6000));
    await log.append([strain('a', 'slow')]);
    await first.count(1);
    const second = await join(await open(config));
    await until(() => first.leases.size === 2 && second.leases.size === 2);
    expect(first.starts.toSorted()).toEqual([0, 1, 2, 3]);
  });

  test('start again from the checkpoint when a worker throws', async () => {
    const { log } = await setUp({ partitions: 1 });
    let failures = 2;
    const member = await join(log, async (records) => {
      if (records.length > 0 && failures-- > 0) throw new TypeError('a bug');
    });
    await log.append([strain('a', 'x')]);
    await member.count(1);
    expect(member.starts).toEqual([0, 0, 0]);
    await until(() => !member.reader.problem());
  });

  test('report records that retention removed unread', async () => {
    const { log, topic } = await setUp({ partitions: 1 });
    for (const value of '0123') await log.append([strain('a', value)]);
    const partitions = [{ partition: 0, offset: '3' }];
    await withClients(kafka.brokers, async ({ admin }) => {
      await admin.fetchTopicOffsets(topic);
      await admin.deleteTopicRecords({ topic, partitions });
    });
    const member = await join(log);
    await member.count(2);
    expect(member.records.map(({ value, fault }) => fault ?? text(value))).toEqual([
      '3',
      "Kafka's retention removed offsets 0 to 2 before they were processed",
    ]);
    expect(log.logged.join()).toContain('DATA WAS LOST');
  });

  test('are fetched again when fetches vanish with no error, and are not ready meanwhile', async () => {
    const { log } = await setUp({ brokers: kafka.doors.trapped, partitions: 1 });
    const member = await join(log);
    kafka.trap.armed = true;
    await until(() => member.reader.problem()?.includes('stopped answering'));
    await log.append([strain('a', 'waiting')]);
    kafka.trap.armed = false;
    expect(member.records).toEqual([]);
    await member.count(1);
    await until(() => !member.reader.problem());
  });
});

test('a worker that hangs makes the process unready, and is replaced', async () => {
  const usual = { ...WORK_LIMITS };
  Object.assign(WORK_LIMITS, { stalledMs: 200, timeoutMs: 3000 });
  onTestFinished(() => void Object.assign(WORK_LIMITS, usual));
  const { log } = await setUp({ partitions: 1 });
  let hangs = 1;
  const member = await join(log, async (records) => {
    if (records.length > 0 && hangs-- > 0) await new Promise(() => {});
  });
  await log.append([strain('a', 'x')]);
  await until(() => member.reader.problem()?.includes('stalled'));
  await member.count(1);
  expect(member.starts).toEqual([0, 0]);
  await until(() => !member.reader.problem());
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

describe.concurrent('checkpoints', () => {
  test('hold the latest of each state through compaction, however their sizes change', async () => {
    const { log, config } = await setUp({ partitions: 1 });
    const name = `${config.topicPrefix}.checkpoints.strain`;
    const eager = { 'cleanup.policy': 'compact', 'segment.ms': '1', 'min.cleanable.dirty.ratio': '0' };
    const configEntries = Object.entries(eager).map(([name, value]) => ({ name, value }));
    const resources = [{ type: kafkajs.ConfigResourceTypes.TOPIC, name, configEntries }];
    await withClients(kafka.brokers, ({ admin }) => admin.alterConfigs({ validateOnly: false, resources }));
    const member = await join(log);
    const latest = new Map<string, Uint8Array>([['steady', randomBytes(2_500_000)]]);
    await member.commit({ offset: 0, states: latest });
    for (const size of [3_000_000, 10, 4_000_000, 1_500_000]) {
      latest.set('changing', randomBytes(size));
      await member.commit({ offset: 0, states: new Map([...latest].slice(1)) });
    }
    const keys = () => kcat(kafka.brokers, ['-C', '-t', name, '-e', '-q', '-f', '%k\n']);
    await until(async () => (await keys()).split('changing#0').length <= 3);
    await member.reader.stop();

    const restored = (await join(log)).leases.get(0)?.checkpoint?.states;
    expect([...(restored?.keys() ?? [])].sort()).toEqual(['changing', 'steady']);
    for (const [key, state] of latest) expect(same(restored?.get(key), state)).toBe(true);
    const listed: string[] = [];
    for await (const [key, state] of log.checkpoints('strain')) if (same(latest.get(key), state)) listed.push(key);
    expect(listed.sort()).toEqual(['changing', 'steady']);
  });

  test('of a worker that lost its partition are refused, and half a checkpoint is never read', async () => {
    const { log, config, topic } = await setUp({ partitions: 1 });
    const member = await join(log);
    await member.commit({ offset: 0, states: new Map([['a', Buffer.from('sound')]]) });

    const session = connector(config)();
    const successor = await (await session.producer({ transactionalId: `${topic}.0` })).transaction();
    const messages = [{ key: 'a', value: 'unfinished' }];
    await successor.send({ topic: `${config.topicPrefix}.checkpoints.strain`, messages });
    session.close();
    await expect(member.commit({ offset: 0, states: new Map([['a', Buffer.from('stale')]]) })).rejects.toThrow();

    await until(() => member.starts.length === 2);
    expect(text(member.leases.get(0)?.checkpoint?.states.get('a'))).toBe('sound');
  });
});

describe.concurrent('set-up', () => {
  const signedIn = (username: string, mechanism: 'plain' | 'scram-sha-256' | 'scram-sha-512' = 'plain') => ({
    brokers: kafka.doors.sasl,
    partitions: 1,
    tls: { caFile: kafka.caFile },
    sasl: { mechanism, username, password: PASSWORD },
  });

  async function expectToWork(log: Log) {
    const member = await join(log);
    await log.append([strain('a', 'x')]);
    await member.count(1);
    await member.commit({ offset: 1, states: new Map([['a', Buffer.from('state')]]) });
    expect(text(member.records[0].value)).toBe('x');
  }

  test.each(['plain', 'scram-sha-256', 'scram-sha-512'] as const)('works with %s over TLS', async (mechanism) => {
    await expectToWork((await setUp(signedIn('owner', mechanism))).log);
  });

  test.each([false, true])('gives a slow worker every byte of a backlog, with TLS: %s', async (secure) => {
    const { log } = await setUp(secure ? signedIn('owner') : { partitions: 2 });
    const values = Array.from({ length: 600 }, (_, index) => randomBytes(index % 100 === 50 ? 1_500_000 : 50_000));
    await log.append(values.map((value, index) => strain(`s${index}`, value)));
    const member = await join(log, () => sleep(30));
    await member.count(values.length);
    expect(member.records.filter(({ key, value }) => !same(value, values[Number(key.slice(1))]))).toEqual([]);
  });

  test('works with a client certificate', async () => {
    const tls = { caFile: kafka.caFile, ...kafka.client };
    await expectToWork((await setUp({ brokers: kafka.doors.mutual, partitions: 1, tls })).log);
  });

  test('refuses a wrong password, an untrusted broker and a missing file', async () => {
    const good = signedIn('owner');
    await expect(setUp({ ...good, sasl: { ...good.sasl, password: 'wrong' } })).rejects.toThrow(
      /authentication failed/i,
    );
    await expect(setUp({ ...good, tls: true })).rejects.toThrow(/self.signed certificate/);
    await expect(setUp({ ...good, tls: { caFile: 'absent.pem' } })).rejects.toThrow(/kafka.tls: .*absent.pem/);
  });

  test('names the topics that it may not create, and works with the documented rights once they exist', async () => {
    const config = freshConfig([], signedIn('limited'));
    const { AclOperationTypes: may, AclResourceTypes: on } = kafkajs;
    const rights = [
      [on.TOPIC, may.READ],
      [on.TOPIC, may.WRITE],
      [on.GROUP, may.READ],
      [on.TRANSACTIONAL_ID, may.WRITE],
    ] as const;
    const acl = rights.map(([resourceType, operation]) => ({
      resourceType,
      operation,
      resourceName: `${config.topicPrefix}.`,
      resourcePatternType: kafkajs.ResourcePatternTypes.PREFIXED,
      principal: 'User:limited',
      host: '*',
      permissionType: kafkajs.AclPermissionTypes.ALLOW,
    }));
    await withClients(kafka.brokers, ({ admin }) => admin.createAcls({ acl }));
    await expect(open(config)).rejects.toThrow(
      `--topic ${config.topicPrefix}.checkpoints.strain --partitions 1 --config cleanup.policy=compact`,
    );
    await open({ ...config, ...signedIn('owner') });
    await expectToWork(await open(config));
  });

  test('refuses a topic of checkpoints that would expire', async () => {
    const config = freshConfig(kafka.brokers, { partitions: 1 });
    const topics = [{ topic: `${config.topicPrefix}.checkpoints.strain`, numPartitions: 1 }];
    await withClients(kafka.brokers, ({ admin }) => admin.createTopics({ topics, waitForLeaders: false }));
    await expect(open(config)).rejects.toThrow(/checkpoints.strain has cleanup.policy=delete; set it to compact/);
  });
});
