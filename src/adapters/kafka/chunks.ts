/** Records that are larger than a broker takes travel as several messages. docs/formats.md gives the format. */
import { randomUUID } from 'node:crypto';
import type { LogRecord } from '../../runtime/log.js';
import { CHUNK_HEADER, type Message } from './batches.js';
import { asBuffer } from './codecs.js';

/** What one request may carry to one partition. A broker's default limit is 1,048,588 bytes. */
const BATCH_BYTES = 1_000_000;
const CHUNK_BYTES = 900_000;
/** More than Kafka and a chunk header add to a message. */
const OVERHEAD_BYTES = 200;
/** Unfinished records of one partition may hold this much. Past it, the oldest is given up. */
const MAX_PENDING_BYTES = 128 * 2 ** 20;
const ABANDON_AFTER_MS = 600_000;

export interface Outgoing {
  partition: number;
  key: string;
  value: Buffer | null;
  headers?: Record<string, string>;
}

export function toMessages(partition: number, key: string, value: Uint8Array | null): Outgoing[] {
  if (!value || value.length <= CHUNK_BYTES) return [{ partition, key, value: value && asBuffer(value) }];
  const id = randomUUID();
  const count = Math.ceil(value.length / CHUNK_BYTES);
  return Array.from({ length: count }, (_, index) => ({
    partition,
    // Under one key, compaction would keep only the last chunk.
    key: `${key}#${index}`,
    value: asBuffer(value.subarray(index * CHUNK_BYTES, (index + 1) * CHUNK_BYTES)),
    headers: { [CHUNK_HEADER]: `${id}/${index}/${count}` },
  }));
}

export function sizeOf({ key, value }: Pick<Outgoing, 'key' | 'value'>): number {
  return OVERHEAD_BYTES + Buffer.byteLength(key) + (value?.length ?? 0);
}

/** The first messages that fit in one request to their partition. */
export function firstBatch<Item extends Outgoing>(messages: Item[]): Item[] {
  let bytes = 0;
  const excess = messages.findIndex((message) => {
    bytes += sizeOf(message);
    return bytes > BATCH_BYTES;
  });
  return messages.slice(0, excess < 0 ? undefined : Math.max(1, excess));
}

interface Unfinished {
  key: string;
  count: number;
  parts: Map<number, Buffer>;
  bytes: number;
  firstOffset: number;
  heardMs: number;
}

/** Joins one partition's chunks. A record takes the offset of the chunk that completes it. */
export class Assembler {
  private readonly unfinished = new Map<string, Unfinished>();
  private pendingBytes = 0;
  /** Told of the offsets that each joined record spans. */
  onJoined?: (firstOffset: number, lastOffset: number) => void;

  constructor(private readonly partition: number) {}

  /** The offset of the oldest chunk that waits for others. */
  get oldestPendingOffset(): number {
    const [oldest] = this.unfinished.values();
    return oldest?.firstOffset ?? Number.POSITIVE_INFINITY;
  }

  /** The records that still lack chunks. */
  pending(): { key: string; firstOffset: number }[] {
    return [...this.unfinished.values()];
  }

  add({ offset, key, value, chunk }: Message): LogRecord[] {
    const record = { partition: this.partition, offset, key, value };
    if (chunk === undefined) return [record];
    const [, id, index, count] = /^(.+)\/(\d{1,6})\/(\d{1,6})$/.exec(chunk) ?? [];
    if (!value || !(+index < +count)) {
      return [{ ...record, fault: `${CHUNK_HEADER}: "${chunk}" is not ID/INDEX/COUNT, with INDEX counted from 0` }];
    }
    const ownKey = key.replace(/#\d+$/, '');
    const name = `${ownKey}/${id}/${count}`;
    const whole = this.unfinished.get(name) ?? this.begin(name, ownKey, +count, offset);
    this.keep(whole, +index, value);
    if (whole.parts.size === whole.count) {
      this.remove(name, whole);
      this.onJoined?.(whole.firstOffset, offset);
      const parts = [...whole.parts].sort(([a], [b]) => a - b).map(([, part]) => part);
      return [{ ...record, key: ownKey, value: Buffer.concat(parts) }];
    }
    return this.giveUp(() => this.pendingBytes > MAX_PENDING_BYTES, offset, `over ${MAX_PENDING_BYTES} bytes waited`);
  }

  /** Gives up on records whose sender has gone quiet. Call it only at the end of the partition. */
  expire(offset: number, nowMs: number): LogRecord[] {
    return this.giveUp(({ heardMs }) => nowMs - heardMs > ABANDON_AFTER_MS, offset, 'the rest never came');
  }

  private begin(name: string, key: string, count: number, firstOffset: number): Unfinished {
    const whole = { key, count, parts: new Map(), bytes: 0, firstOffset, heardMs: 0 };
    this.unfinished.set(name, whole);
    return whole;
  }

  private keep(whole: Unfinished, index: number, value: Buffer): void {
    whole.heardMs = Date.now();
    if (whole.parts.has(index)) return;
    // The memory that the chunk came in may be used again.
    whole.parts.set(index, Buffer.from(value));
    const bytes = sizeOf({ key: whole.key, value });
    whole.bytes += bytes;
    this.pendingBytes += bytes;
  }

  private remove(name: string, whole: Unfinished): void {
    this.unfinished.delete(name);
    this.pendingBytes -= whole.bytes;
  }

  private giveUp(due: (whole: Unfinished) => boolean, offset: number, why: string): LogRecord[] {
    const faults: LogRecord[] = [];
    for (const [name, whole] of this.unfinished) {
      if (!due(whole)) break;
      this.remove(name, whole);
      const { key, parts, count, firstOffset } = whole;
      // With no first chunk it is the tail of a record that was joined before: a repeat, or what compaction left.
      if (!parts.has(0)) continue;
      const fault = `${parts.size} of ${count} chunks came, from offset ${firstOffset} on, and ${why}`;
      faults.push({ partition: this.partition, offset, key, value: null, fault });
    }
    return faults;
  }
}
