import { EventEmitter, once } from 'node:events';
import type { Cluster } from 'kafkajs';
import type { Logger } from 'pino';
import { pause } from '../../runtime/deadline.js';
import { type Fetched, fetchBatches, type Place } from './fetch.js';
import { clusterOf, protocolError } from './internals.js';
import { PartitionReader } from './partition-reader.js';
import { type Connect, rootCause, type Session } from './session.js';
import { Shelf } from './shelf.js';

const IDLE_WAIT_MS = 500;
/** While a reader is working through a backlog, others' waiting must not keep it from its next fetch. */
const BUSY_WAIT_MS = 10;
const RETRY_MS = 250;
/** A fetch that has taken this long makes the process unready. The session's own deadline then replaces it. */
const STALLED_MS = 5000;
const OFFSET_OUT_OF_RANGE = 1;

/**
 * Keeps partition readers supplied, with one fetch in flight to each broker. Unlike a kafkajs consumer it needs no
 * group, and a slow partition does not hold up the others.
 */
export class Fetcher {
  private readonly readers = new Set<PartitionReader>();
  private readonly changes = new EventEmitter();
  private readonly stopping = new AbortController();
  /** When each request in flight was made, by broker. */
  private readonly asked = new Map<number, number>();
  /** The brokers that have answered in this session. */
  private readonly proven = new Set<number>();
  private session?: Session;
  private failure?: string;

  constructor(
    private readonly connect: Connect,
    private readonly logger: Logger,
  ) {}

  /**
   * Reads a partition until the reader is closed. A fetcher serves one reader of each partition at a time. If it
   * `lends`, the bytes of one read last only until the next.
   */
  open(place: Place, lends = false): PartitionReader {
    const reader = new PartitionReader(place, new Shelf(lends), {
      onHungry: () => this.changes.emit('change'),
      onClose: () => this.readers.delete(reader),
    });
    this.readers.add(reader);
    if (this.session) this.changes.emit('change');
    else void this.run();
    return reader;
  }

  problem(): string | undefined {
    if (this.readers.size === 0) return undefined;
    const stalled = [...this.asked.values()].some((askedMs) => Date.now() - askedMs > STALLED_MS);
    return this.failure ?? (stalled ? 'Kafka has stopped answering fetches' : undefined);
  }

  stop(): void {
    this.stopping.abort();
    this.session?.close();
    for (const reader of this.readers) reader.close();
  }

  private async run(): Promise<void> {
    const { signal } = this.stopping;
    while (!signal.aborted) {
      this.session = this.connect({ lendsReplies: true });
      await this.serve(this.session).catch((error) => {
        this.session?.close(error);
        if (signal.aborted) return;
        const failure = `fetching from Kafka failed: ${rootCause(this.session?.signal.reason).message}`;
        if (failure !== this.failure) this.logger.warn({ reason: failure }, 'Fetching starts again on new connections');
        this.failure = failure;
      });
      this.asked.clear();
      this.proven.clear();
      await pause(RETRY_MS, signal);
    }
  }

  private async serve(session: Session): Promise<never> {
    const cluster = clusterOf(session.kafka);
    await session.run(cluster.connect());
    const topics = new Set<string>();
    for (;;) {
      session.signal.throwIfAborted();
      const added = [...this.readers].map(({ topic }) => topic).filter((topic) => !topics.has(topic));
      if (added.length > 0) {
        await session.run(cluster.addMultipleTargetTopics(added));
        for (const topic of added) topics.add(topic);
        continue;
      }
      for (const [leader, readers] of this.byLeader(cluster)) {
        if (this.asked.has(leader) || !readers.some(({ hungry }) => hungry)) continue;
        this.asked.set(leader, Date.now());
        // A failure ends the session, and with it this loop.
        session.run(this.fetch(session, cluster, leader, readers)).catch(() => undefined);
      }
      await once(this.changes, 'change', { signal: session.signal });
    }
  }

  private byLeader(cluster: Cluster): Map<number, PartitionReader[]> {
    const groups = new Map<number, PartitionReader[]>();
    for (const reader of this.readers) {
      const { topic, partition } = reader;
      const found = cluster.findTopicPartitionMetadata(topic).find(({ partitionId }) => partitionId === partition);
      if (!found) throw new Error(`${topic} has no partition ${partition}`);
      if (!groups.has(found.leader)) groups.set(found.leader, []);
      groups.get(found.leader)?.push(reader);
    }
    return groups;
  }

  private async fetch(session: Session, cluster: Cluster, leader: number, readers: PartitionReader[]): Promise<void> {
    const hungry = readers.filter((reader) => reader.hungry);
    const places = hungry.map(({ topic, partition, fetchOffset }) => ({ topic, partition, offset: fetchOffset }));
    const settled = hungry.length === readers.length && hungry.every(({ firstEnd }) => firstEnd !== undefined);
    const broker = await cluster.findBroker({ nodeId: String(leader) });
    const reply = await fetchBatches(broker, places, settled ? IDLE_WAIT_MS : BUSY_WAIT_MS);
    session.signal.throwIfAborted();
    // The reply is only lent, so every reader takes its part before anything is awaited.
    await Promise.all(
      reply.map((fetched) => {
        const reader = hungry.find(
          ({ topic, partition }) => topic === fetched.topic && partition === fetched.partition,
        );
        return reader && deliver(cluster, fetched, reader);
      }),
    );
    this.proven.add(leader);
    if (this.failure && [...this.asked.keys()].every((asked) => this.proven.has(asked))) {
      this.logger.info('Fetching has resumed');
      this.failure = undefined;
    }
    this.asked.delete(leader);
    this.changes.emit('change');
  }
}

async function deliver(cluster: Cluster, fetched: Fetched, reader: PartitionReader): Promise<void> {
  const { topic, partition, errorCode } = fetched;
  if (errorCode === 0) return reader.receive(fetched);
  if (errorCode !== OFFSET_OUT_OF_RANGE) throw protocolError(errorCode);
  const [oldest] = await cluster.fetchTopicsOffset([{ topic, partitions: [{ partition }], fromBeginning: true }]);
  reader.outOfRange(Number(oldest.partitions[0].offset));
}
