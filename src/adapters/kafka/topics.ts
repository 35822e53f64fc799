import kafkajs, { type Admin, type ITopicConfig } from 'kafkajs';
import type { Logger } from 'pino';
import { InputError } from '../../../streams/model/input-error.js';
import { DAY_MS } from '../../../streams/model/time.js';
import type { KafkaConfig } from '../../config/kafka.js';
import { type Keeping, TOPICS } from '../../runtime/log.js';
import { MAX_BATCH_BYTES } from './codecs.js';
import { type KafkaError, rootCause } from './session.js';

/** Holds the partition counts that the installation began with. */
export const LAYOUT_TOPIC = 'layout';
const FOREVER = '-1';
const USUAL_COPIES = 3;

export function checkpointTopic(group: string): string {
  return `checkpoints.${group}`;
}

export interface TopicPlan {
  topic: string;
  keeping: Keeping;
  numPartitions: number;
  settings: Record<string, string>;
}

export interface PlanOptions {
  config: KafkaConfig;
  recordDays: number;
  /** The consumer groups, each of which has a topic of checkpoints. */
  groups: readonly string[];
}

export function planTopics({ config, recordDays, groups }: PlanOptions): TopicPlan[] {
  const days = (count: number): string => String(Math.round(count * DAY_MS));
  const settings: Record<Keeping, Record<string, string>> = {
    // Other people's producers may send a whole pass as one message, and their clocks must not decide retention.
    'until-processed': {
      'retention.ms': days(config.retentionDays),
      'max.message.bytes': String(MAX_BATCH_BYTES),
      'message.timestamp.type': 'LogAppendTime',
    },
    // The newest segment is never compacted, and whoever starts has to read all of it.
    compacted: { 'cleanup.policy': 'compact', 'segment.bytes': String(16 * 2 ** 20), 'segment.ms': days(1) },
    records: { 'retention.ms': days(recordDays) },
    'days-30': { 'retention.ms': days(30) },
    forever: { 'retention.ms': FOREVER },
  };
  const kept: [string, Keeping][] = [
    ...Object.entries(TOPICS),
    ...groups.map((group): [string, Keeping] => [checkpointTopic(group), 'compacted']),
    [LAYOUT_TOPIC, 'forever'],
  ];
  return kept.map(([name, keeping]) => ({
    topic: `${config.topicPrefix}.${name}`,
    keeping,
    numPartitions: keeping === 'forever' ? 1 : config.partitions,
    settings: { 'cleanup.policy': 'delete', 'retention.bytes': FOREVER, ...settings[keeping] },
  }));
}

/** Creates the topics that are missing, or says exactly which they are. */
export async function createMissing(admin: Admin, plans: TopicPlan[], replication?: number): Promise<void> {
  const existing = new Set(await admin.listTopics());
  const missing = plans.filter(({ topic }) => !existing.has(topic));
  if (missing.length === 0) return;
  const replicationFactor = replication ?? Math.min(USUAL_COPIES, (await admin.describeCluster()).brokers.length);
  const inSync = { 'min.insync.replicas': replicationFactor >= USUAL_COPIES ? '2' : '1' };
  const topics = missing.map(
    ({ topic, numPartitions, settings }): ITopicConfig => ({
      topic,
      numPartitions,
      replicationFactor,
      configEntries: Object.entries({ ...settings, ...inSync }).map(([name, value]) => ({ name, value })),
    }),
  );
  // Waiting for leaders fails on KRaft while the topics are still unknown. The caller tries again instead.
  await admin.createTopics({ topics, waitForLeaders: false, timeout: 10_000 }).catch((error) => {
    const { errors = [] } = rootCause(error) as { errors?: (KafkaError & { topic: string })[] };
    const refusals = errors.filter(({ type }) => type !== 'TOPIC_ALREADY_EXISTS' && type !== 'REQUEST_TIMED_OUT');
    if (refusals.length === 0) throw error;
    const refused = missing.filter((plan) => refusals.some(({ topic }) => topic === plan.topic));
    const heading = `These topics are missing, and Kafka would not create them (${refusals[0].message}):`;
    throw new InputError([heading, ...refused.map(describePlan)].join('\n  '));
  });
}

function describePlan({ topic, numPartitions, settings }: TopicPlan): string {
  const configs = Object.entries(settings).map(([name, value]) => `--config ${name}=${value}`);
  return [`--topic ${topic} --partitions ${numPartitions}`, ...configs].join(' ');
}

/** Refuses topics that someone else created with settings under which state or readings would vanish. */
export async function checkSettings(admin: Admin, plans: TopicPlan[], logger: Logger): Promise<void> {
  const type = kafkajs.ConfigResourceTypes.TOPIC;
  const resources = plans.map(({ topic }) => ({ type, name: topic }));
  const described = await admin.describeConfigs({ resources, includeSynonyms: false }).catch((error) => {
    if (rootCause(error).type !== 'TOPIC_AUTHORIZATION_FAILED') throw error;
    logger.warn("The topics' cleanup and retention were not checked, for want of the right to describe their configs");
    return { resources: [] };
  });
  const faults = plans.flatMap(({ topic, keeping, settings }) => {
    const vital = ['cleanup.policy', ...(keeping === 'forever' ? ['retention.ms', 'retention.bytes'] : [])];
    return (described.resources.find(({ resourceName }) => resourceName === topic)?.configEntries ?? [])
      .filter(({ configName, configValue }) => vital.includes(configName) && configValue !== settings[configName])
      .map(({ configName: name, configValue }) => `${topic} has ${name}=${configValue}; set it to ${settings[name]}`);
  });
  if (faults.length > 0) throw new InputError(['These topics would lose data:', ...faults].join('\n  '));
}

export async function partitionCounts(admin: Admin, names: string[]): Promise<Record<string, number>> {
  const { topics } = await admin.fetchTopicMetadata({ topics: names });
  return Object.fromEntries(topics.map(({ name, partitions }) => [name, partitions.length]));
}

/** A group keeps each partition's checkpoints in the partition of that number, which must therefore exist. */
export async function growToMatch(admin: Admin, topic: string, input: string): Promise<void> {
  const counts = await partitionCounts(admin, [topic, input]);
  const count = counts[input];
  if (counts[topic] >= count) return;
  await admin.createPartitions({ topicPartitions: [{ topic, count }] }).catch((error) => {
    throw new Error(`${topic} needs ${count} partitions, as ${input} has: ${rootCause(error).message}`);
  });
}
