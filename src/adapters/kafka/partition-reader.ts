import { EventEmitter, once } from 'node:events';
import { setImmediate as yieldToLoop } from 'node:timers/promises';
import type { LogRecord } from '../../runtime/log.js';
import { type Batch, type Message, openBatch } from './batches.js';
import { Assembler } from './chunks.js';
import type { Fetched, Place } from './fetch.js';
import type { Shelf } from './shelf.js';

/** Fetching pauses while this much waits to be read. */
const PREFETCH_BYTES = 2 ** 20;
/** A read is kept short, so that processing it does not hold up the event loop. */
const READ_BYTES = 2 ** 21;
const READ_MESSAGES = 500;

export interface Read {
  records: LogRecord[];
  /** Every message before this offset has been read. */
  nextOffset: number;
  lag: number;
  /** Whether all that was written before the reader opened has been read. */
  caughtUp: boolean;
  /** Offsets from the first up to the second, which the broker no longer has. */
  removed?: [number, number];
}

/** One partition's records in order, with chunks joined. A `Fetcher` supplies it. */
export class PartitionReader {
  readonly topic: string;
  readonly partition: number;
  readonly assembler: Assembler;
  fetchOffset: number;
  /** Where the partition ended when a broker first replied. */
  firstEnd?: number;

  private readonly arrivals = new EventEmitter();
  private readonly batches: Batch[] = [];
  /** What is left of the batch being read, last first. */
  private opened: (Message | LogRecord)[] = [];
  private queuedBytes = 0;
  private openedTo: number;
  private endOffset = 0;
  private fresh = false;
  private removed?: [number, number];
  private failure?: Error;
  private closed = false;

  constructor(
    { topic, partition, offset }: Place,
    private readonly shelf: Shelf,
    private readonly fetcher: { onHungry(): void; onClose(): void },
  ) {
    this.topic = topic;
    this.partition = partition;
    this.assembler = new Assembler(partition);
    this.fetchOffset = offset;
    this.openedTo = offset;
  }

  get hungry(): boolean {
    return this.queuedBytes < PREFETCH_BYTES && !this.failure;
  }

  receive({ batches, highWatermark, endOffset }: Fetched): void {
    for (const batch of this.shelf.put(batches.filter(({ nextOffset }) => nextOffset > this.fetchOffset))) {
      this.batches.push(batch);
      this.queuedBytes += batch.bytes?.length ?? 0;
      this.fetchOffset = batch.nextOffset;
    }
    this.endOffset = endOffset;
    this.firstEnd ??= highWatermark;
    this.fresh = true;
    this.arrivals.emit('arrival');
  }

  outOfRange(oldestOffset: number): void {
    if (oldestOffset > this.fetchOffset) {
      this.removed = [this.removed?.[0] ?? this.fetchOffset, oldestOffset];
      this.fetchOffset = oldestOffset;
      return;
    }
    this.failure = new Error(
      `${this.topic} partition ${this.partition} ends before offset ${this.fetchOffset}, which was read already. ` +
        'The topic was recreated or has lost data: restore a backup under a new kafka.topicPrefix.',
    );
    this.arrivals.emit('arrival');
  }

  /** Yields at least once for each reply, even one with no records, until it is closed. */
  async *[Symbol.asyncIterator](): AsyncGenerator<Read> {
    try {
      while (!this.closed) {
        if (this.failure) throw this.failure;
        if (this.fresh || this.opened.length > 0 || this.batches.length > 0) {
          const read = this.read();
          yield read;
          this.shelf.free(read.nextOffset, read.lag);
          if (read.lag > 0) await yieldToLoop();
        } else await once(this.arrivals, 'arrival');
      }
    } finally {
      this.close();
    }
  }

  close(): void {
    this.closed = true;
    this.fetcher.onClose();
    this.arrivals.emit('arrival');
  }

  private read(): Read {
    const records: LogRecord[] = [];
    const wasHungry = this.hungry;
    for (let count = 0, bytes = 0; count < READ_MESSAGES && bytes < READ_BYTES; count++) {
      const message = this.nextMessage();
      if (!message) break;
      bytes += message.value?.length ?? 0;
      records.push(...('partition' in message ? [message] : this.assembler.add(message)));
    }
    if (this.hungry && !wasHungry) this.fetcher.onHungry();
    const nextOffset = this.opened.at(-1)?.offset ?? (this.batches.length > 0 ? this.openedTo : this.fetchOffset);
    const caughtUp = nextOffset >= (this.firstEnd ?? 0);
    const { removed } = this;
    this.removed = undefined;
    this.fresh = false;
    return { records, nextOffset, lag: Math.max(0, this.endOffset - nextOffset), caughtUp, removed };
  }

  private nextMessage(): Message | LogRecord | undefined {
    while (this.opened.length === 0) {
      const batch = this.batches.shift();
      if (!batch) return undefined;
      this.queuedBytes -= batch.bytes?.length ?? 0;
      // A broker sends whole batches, so the first may begin before the offset asked for.
      this.opened = this.open(batch)
        .filter(({ offset }) => offset >= this.openedTo)
        .reverse();
      this.openedTo = batch.nextOffset;
    }
    return this.opened.pop();
  }

  private open(batch: Batch): (Message | LogRecord)[] {
    try {
      return openBatch(batch);
    } catch (error) {
      const offset = batch.nextOffset - 1;
      const fault = `The batch at offsets ${batch.firstOffset} to ${offset} is unreadable: ${(error as Error).message}`;
      return [{ partition: this.partition, offset, key: '', value: null, fault }];
    }
  }
}
