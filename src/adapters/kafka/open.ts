import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { InputError } from '../../../streams/model/input-error.js';
import { type Layout, type LayoutOptions, settleLayout } from './layout.js';
import { KafkaLog } from './log.js';
import { Sender } from './sender.js';
import { connector, type KafkaError, rootCause } from './session.js';
import {
  checkSettings,
  createMissing,
  type PlanOptions,
  partitionCounts,
  planTopics,
  type TopicPlan,
} from './topics.js';

/** Brokers that start with us, or are restarting, get this long. */
const PATIENCE_MS = 60_000;
const RETRY_MS = 500;

/** Connects, creates and checks the topics, and gives the log. A fault in the set-up is an InputError. */
export async function openKafkaLog(options: PlanOptions, logger: Logger): Promise<KafkaLog> {
  const { config } = options;
  const connect = connector(config);
  const parts = { config, connect, sender: new Sender(connect, logger), logger };
  const deadlineMs = Date.now() + PATIENCE_MS;
  let lastMessage = '';
  for (;;) {
    try {
      return new KafkaLog({ ...parts, layout: await prepare(parts, planTopics(options)) });
    } catch (error) {
      const cause = rootCause(error);
      if (cause instanceof InputError || isRefusal(cause) || Date.now() > deadlineMs) {
        await parts.sender.close();
        if (cause instanceof InputError) throw cause;
        const advice = 'Check kafka.brokers, kafka.tls and kafka.sasl.';
        throw new InputError(`Kafka at ${config.brokers.join(', ')} cannot be used: ${cause.message}. ${advice}`);
      }
      if (cause.message !== lastMessage) logger.info({ reason: cause.message }, 'Waiting for Kafka');
      lastMessage = cause.message;
      await sleep(RETRY_MS);
    }
  }
}

async function prepare(parts: LayoutOptions, plans: TopicPlan[]): Promise<Layout> {
  const session = parts.connect();
  const admin = session.kafka.admin();
  try {
    await session.run(admin.connect());
    await session.run(createMissing(admin, plans, parts.config.replication));
    const names = plans.map(({ topic }) => topic);
    const counts = await session.run(partitionCounts(admin, names));
    await session.run(checkSettings(admin, plans, parts.logger));
    return await settleLayout(parts, counts);
  } finally {
    session.close();
  }
}

/** Whether waiting cannot help, because a password, a right or a certificate is at fault. */
function isRefusal({ name, type, code }: KafkaError): boolean {
  return name === 'KafkaJSSASLAuthenticationError' || /SASL|AUTHORIZATION|CERT|VERIFY|ERR_SSL/.test(`${type} ${code}`);
}
