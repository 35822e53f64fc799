import type { Logger } from 'pino';
import { InputError } from '../../../streams/model/input-error.js';
import type { KafkaConfig } from '../../config/kafka.js';
import { within } from '../../runtime/deadline.js';
import { type NewRecord, structureOfKey } from '../../runtime/log.js';
import { decodeJson, encodeJson } from '../../runtime/records.js';
import { Fetcher } from './fetcher.js';
import { murmur2 } from './internals.js';
import type { Parcel, Sender } from './sender.js';
import type { Connect } from './session.js';
import { LAYOUT_TOPIC } from './topics.js';

const READ_TIMEOUT_MS = 15_000;

type Counts = Record<string, number>;

/**
 * Where each structure's records belong. It goes by the partition counts that the installation began with, since
 * going by today's would move structures away from their state whenever someone added partitions.
 */
export class Layout {
  constructor(
    private readonly prefix: string,
    private readonly counts: Counts,
  ) {}

  /** The full name of a topic or a group. */
  name(own: string): string {
    return `${this.prefix}.${own}`;
  }

  partitions(topic: string): number[] {
    return Array.from({ length: this.counts[this.name(topic)] }, (_, partition) => partition);
  }

  partitionOf(topic: string, key: string): number {
    return (murmur2(structureOfKey(key)) & 0x7fffffff) % this.counts[this.name(topic)];
  }

  address({ topic, key, value }: NewRecord): Parcel {
    return { topic: this.name(topic), partition: this.partitionOf(topic, key), key, value };
  }
}

export interface LayoutOptions {
  config: KafkaConfig;
  connect: Connect;
  sender: Sender;
  logger: Logger;
}

/** Reads the layout, after storing today's counts if there is none. Of processes that race, the first one wins. */
export async function settleLayout(options: LayoutOptions, current: Counts): Promise<Layout> {
  const { config, connect, sender, logger } = options;
  const topic = `${config.topicPrefix}.${LAYOUT_TOPIC}`;
  const fetcher = new Fetcher(connect, logger);
  const first = async (): Promise<Counts> => {
    let offered = false;
    for await (const { records, lag } of fetcher.open({ topic, partition: 0, offset: 0 })) {
      if (records.length > 0) return decodeJson<{ partitions: Counts }>(records[0].value).partitions;
      if (lag > 0 || offered) continue;
      offered = true;
      await sender.send([{ topic, partition: 0, key: 'layout', value: encodeJson({ partitions: current }) }]);
    }
    throw new Error(`${topic} was not read`);
  };
  const counts = { ...current, ...(await within(READ_TIMEOUT_MS, 'Kafka', first()).finally(() => fetcher.stop())) };
  for (const [name, count] of Object.entries(current)) {
    if (count < counts[name]) {
      throw new InputError(
        `${name} had ${counts[name]} partitions and now has ${count}, so it was recreated. ` +
          'Restore a backup under a new kafka.topicPrefix.',
      );
    }
    if (count > counts[name]) {
      logger.warn({ topic: name, partitions: count, used: counts[name] }, 'Added partitions hold no structures');
    }
  }
  return new Layout(config.topicPrefix, counts);
}
