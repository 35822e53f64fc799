import type { Producer, RecordMetadata } from 'kafkajs';
import type { Logger } from 'pino';
import { pause } from '../../runtime/deadline.js';
import { Unavailable } from '../../runtime/log.js';
import { firstBatch, type Outgoing, sizeOf, toMessages } from './chunks.js';
import { type Connect, rootCause, type Session } from './session.js';

const ALL_REPLICAS = -1;
const ROUND_BYTES = 4 * 2 ** 20;
const MAX_QUEUED_BYTES = 256 * 2 ** 20;
/** Long enough for a cluster to replace a leader that died. */
const GIVE_UP_MS = 20_000;
const RETRY_MS = 250;

export interface Parcel {
  topic: string;
  partition: number;
  key: string;
  value: Uint8Array | null;
}

interface Queued extends Outgoing {
  queuedMs: number;
  /** Says whether it may still be sent. */
  allowed(): boolean;
  resolve(offset: number): void;
  reject(error: Error): void;
}

interface Line {
  topic: string;
  partition: number;
  messages: Queued[];
}

/**
 * Writes records with one request in flight, which keeps their order through retries. Whatever is queued meanwhile
 * goes in the next request, so that many small appends share one round trip.
 */
export class Sender {
  /** The messages that wait, by topic and partition. */
  private readonly lines = new Map<string, Line>();
  private readonly stopping = new AbortController();
  private queuedBytes = 0;
  private draining?: Promise<void>;
  private session?: Session;
  private producer?: Producer;

  constructor(
    private readonly connect: Connect,
    private readonly logger: Logger,
  ) {}

  /** Resolves with each record's offset once all in-sync replicas have it. A retry may write a record twice. */
  async send(parcels: Parcel[], allowed = (): boolean => true): Promise<number[]> {
    if (this.stopping.signal.aborted) throw new Unavailable('The service is stopping.');
    if (this.queuedBytes > MAX_QUEUED_BYTES) throw new Unavailable('Kafka takes data more slowly than it comes.');
    const offsets = parcels.map(async ({ topic, partition, key, value }) => {
      const sent = toMessages(partition, key, value).map((message) => this.enqueue(topic, message, allowed));
      return Math.max(...(await Promise.all(sent)));
    });
    this.draining ??= this.drain();
    return Promise.all(offsets);
  }

  async close(): Promise<void> {
    this.stopping.abort();
    await this.draining;
    this.session?.close();
  }

  private enqueue(topic: string, message: Outgoing, allowed: () => boolean): Promise<number> {
    const name = `${topic}/${message.partition}`;
    const line = this.lines.get(name) ?? { topic, partition: message.partition, messages: [] };
    this.lines.set(name, line);
    const bytes = sizeOf(message);
    this.queuedBytes += bytes;
    return new Promise<number>((resolve, reject) => {
      line.messages.push({ queuedMs: Date.now(), allowed, resolve, reject, ...message });
    }).finally(() => {
      this.queuedBytes -= bytes;
    });
  }

  private async drain(): Promise<void> {
    let failures = 0;
    do {
      try {
        await this.sendRound();
        failures = 0;
      } catch (error) {
        const { message } = rootCause(error);
        this.session?.close();
        this.producer = undefined;
        const oldestMs = this.stopping.signal.aborted ? Number.POSITIVE_INFINITY : Date.now() - GIVE_UP_MS;
        this.refuse(({ queuedMs }) => queuedMs < oldestMs, `Kafka did not take the data: ${message}`);
        // The first retry is at once, since brokers close idle connections.
        if (failures++ === 0) this.logger.warn({ reason: message }, 'A write to Kafka failed, and is tried again');
        else await pause(RETRY_MS, this.stopping.signal);
      }
    } while (this.lines.size > 0);
    this.draining = undefined;
  }

  private async sendRound(): Promise<void> {
    if (!this.session || !this.producer) {
      this.session = this.connect();
      // When a leader moves between its retries, kafkajs can report success for a partition that it never wrote.
      this.producer = await this.session.producer({ retry: { retries: 0 } });
    }
    this.refuse(({ allowed }) => !allowed(), 'The partition has passed to another worker.');
    const round = this.nextRound();
    const results = await this.session.run(this.producer.sendBatch({ acks: ALL_REPLICAS, topicMessages: round }));
    for (const line of round) this.acknowledge(line, results);
  }

  private nextRound(): Line[] {
    const round: Line[] = [];
    let bytes = 0;
    for (const line of this.lines.values()) {
      const messages = firstBatch(line.messages);
      round.push({ ...line, messages });
      for (const message of messages) bytes += sizeOf(message);
      if (bytes >= ROUND_BYTES) break;
    }
    return round;
  }

  private acknowledge({ topic, partition, messages }: Line, results: RecordMetadata[]): void {
    const result = results.find((found) => found.topicName === topic && found.partition === partition);
    if (!result) throw new Error(`${topic} partition ${partition} was not acknowledged`);
    for (const [index, { resolve }] of messages.entries()) resolve(Number(result.baseOffset) + index);
    // A line with more to send goes to the back, so that a large record does not keep others waiting.
    const name = `${topic}/${partition}`;
    const rest = this.lines.get(name)?.messages.slice(messages.length) ?? [];
    this.lines.delete(name);
    if (rest.length > 0) this.lines.set(name, { topic, partition, messages: rest });
  }

  private refuse(matches: (message: Queued) => boolean, reason: string): void {
    for (const [name, line] of this.lines) {
      line.messages = line.messages.filter((message) => {
        const refused = matches(message);
        if (refused) message.reject(new Unavailable(reason));
        return !refused;
      });
      if (line.messages.length === 0) this.lines.delete(name);
    }
  }
}
