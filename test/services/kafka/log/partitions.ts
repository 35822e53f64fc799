import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test } from 'vitest';
import { WORK_LIMITS } from '../../../../src/runtime/watchdog.js';
import { kcat, withClients } from '../../../support/kafka.js';
import { until } from '../../../support/service.js';
import { contentOf, join, kafka, open, setUp, strain, text } from './rig.js';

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
