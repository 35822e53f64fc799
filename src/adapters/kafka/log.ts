import type { Logger } from 'pino';
import { within } from '../../runtime/deadline.js';
import type { Lease, Log, LogRecord, NewRecord, PartitionWorker, Position, Reader, Topic } from '../../runtime/log.js';
import { readCheckpoint } from './checkpoints.js';
import { Fetcher } from './fetcher.js';
import { Group } from './group.js';
import type { Layout, LayoutOptions } from './layout.js';
import type { PartitionReader } from './partition-reader.js';
import { checkpointTopic } from './topics.js';

const READ_TIMEOUT_MS = 15_000;
/** It outlasts the transaction of a worker that died while it wrote a checkpoint. */
const CHECKPOINTS_TIMEOUT_MS = 180_000;
/** How much further back each try looks for the first chunk of a record. */
const LOOK_BACK_GROWTH = 8;

/** The log in Kafka: topics partitioned by structure, and a consumer group for each stage. */
export class KafkaLog implements Log {
  private readonly layout: Layout;
  private readonly logger: Logger;

  constructor(private readonly parts: LayoutOptions & { layout: Layout }) {
    this.layout = parts.layout;
    this.logger = parts.logger;
  }

  async append(records: NewRecord[]): Promise<Position[]> {
    const parcels = records.map((record) => this.layout.address(record));
    const offsets = await this.parts.sender.send(parcels);
    return parcels.map(({ partition }, index) => ({ partition, offset: offsets[index] }));
  }

  async consume(group: string, topic: Topic, start: (lease: Lease) => Promise<PartitionWorker>): Promise<Reader> {
    const logger = this.logger.child({ group });
    return new Group({ ...this.parts, group, topic, start, logger }, this.parts.config.sessionTimeoutMs);
  }

  async follow(topic: Topic, onRecord: (record: LogRecord) => void): Promise<Reader> {
    const name = this.layout.name(topic);
    const fetcher = new Fetcher(this.parts.connect, this.logger);
    let failure: string | undefined;
    const catchUp = (partition: number): Promise<void> =>
      new Promise((resolve, reject) => {
        this.tail(fetcher.open({ topic: name, partition, offset: 0 }), onRecord, resolve).catch((error) => {
          failure = error.message;
          this.logger.error({ topic: name, err: error }, 'A view has stopped');
          reject(error);
        });
      });
    await Promise.all(this.layout.partitions(topic).map(catchUp)).catch((error) => {
      fetcher.stop();
      throw error;
    });
    const problem = (): string | undefined => {
      const found = failure ?? fetcher.problem();
      return found && `${topic}: ${found}`;
    };
    return { problem, stop: async () => fetcher.stop() };
  }

  read(topic: Topic, position: Position): Promise<LogRecord | undefined> {
    return this.withFetcher(READ_TIMEOUT_MS, (fetcher) => find(fetcher, this.layout.name(topic), position, 1));
  }

  async *checkpoints(group: string): AsyncIterable<[string, Uint8Array]> {
    const topic = checkpointTopic(group);
    for (const partition of this.layout.partitions(topic)) {
      const place = { topic: this.layout.name(topic), partition, offset: 0 };
      const checkpoint = await this.withFetcher(CHECKPOINTS_TIMEOUT_MS, (own) => readCheckpoint(own.open(place)));
      yield* checkpoint?.states ?? [];
    }
  }

  close(): Promise<void> {
    return this.parts.sender.close();
  }

  private async tail(
    reader: PartitionReader,
    onRecord: (record: LogRecord) => void,
    onCaughtUp: () => void,
  ): Promise<void> {
    for await (const { records, caughtUp } of reader) {
      for (const record of records) {
        const { fault, offset } = record;
        if (fault) this.logger.warn({ topic: reader.topic, offset, reason: fault }, 'A record is unreadable');
        else onRecord(record);
      }
      if (caughtUp) onCaughtUp();
    }
  }

  private withFetcher<Result>(timeoutMs: number, task: (fetcher: Fetcher) => Promise<Result>): Promise<Result> {
    const fetcher = new Fetcher(this.parts.connect, this.logger);
    return within(timeoutMs, 'Kafka', task(fetcher)).finally(() => fetcher.stop());
  }
}

/** A chunked record's position is that of its last chunk, so the others are looked for behind it. */
async function find(fetcher: Fetcher, topic: string, position: Position, span: number): Promise<LogRecord | undefined> {
  const { partition, offset } = position;
  const from = Math.max(0, offset + 1 - span);
  const reader = fetcher.open({ topic, partition, offset: from });
  let atOldest = from === 0;
  for await (const { records, nextOffset, lag, removed } of reader) {
    const found = records.find((record) => record.offset === offset);
    if (found) return found;
    atOldest ||= removed !== undefined;
    if (nextOffset > offset || lag === 0) break;
  }
  const cutShort = !atOldest && reader.assembler.oldestPendingOffset <= offset;
  return cutShort ? find(fetcher, topic, position, span * LOOK_BACK_GROWTH) : undefined;
}
