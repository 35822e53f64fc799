import type { Checkpoint, Lease, Log, LogRecord, NewRecord, Topic } from '../../../../src/runtime/log.js';
import { freshConfig, type KafkaInput, openLog } from '../../../support/kafka.js';
import { startGuardedKafka } from '../../../support/kafka-secure.js';
import { until } from '../../../support/service.js';

/** One broker serves every suite, since starting one takes longer than most of them do. */
export let kafka: Awaited<ReturnType<typeof startGuardedKafka>>;
const cleanUps: (() => Promise<void>)[] = [];

export async function startBroker() {
  kafka = await startGuardedKafka();
}

export async function stopBroker() {
  await Promise.all(cleanUps.map((cleanUp) => cleanUp()));
  await kafka.stop();
}

export const text = (value: Uint8Array | null | undefined) => Buffer.from(value ?? []).toString();
export const strain = (key: string, value: string | Uint8Array): NewRecord => ({
  topic: 'strain',
  key,
  value: Buffer.from(value),
});
export const same = (a: Uint8Array | null | undefined, b: Uint8Array) => Buffer.from(a ?? []).equals(b);

export async function open(config: KafkaInput) {
  const log = await openLog(config);
  cleanUps.push(() => log.close());
  return log;
}

/** All that a topic holds now. */
export async function contentOf(log: Log, topic: Topic) {
  const records: LogRecord[] = [];
  await (await log.follow(topic, (record) => records.push(record))).stop();
  return records;
}

/** A member of the strain group that only notes what it is given. */
export async function join(log: Log, onRecords?: (records: LogRecord[]) => Promise<void>) {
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

export async function setUp(more: KafkaInput = {}) {
  const config = freshConfig(kafka.brokers, { sessionTimeoutMs: 6000, ...more });
  return { config, log: await open(config), topic: `${config.topicPrefix}.strain` };
}
