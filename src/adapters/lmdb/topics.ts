import type { Database, RootDatabase } from 'lmdb';
import { type LogRecord, type NewRecord, TOPICS, type Topic } from '../../runtime/log.js';

const BATCH_BYTES = 2 ** 19;
const BATCH_RECORDS = 500;

interface Stored {
  key: string;
  value: Uint8Array | null;
  appendedMs: number;
}

/** Topics of one partition each. Methods that write must be called within a transaction. */
export class TopicStore {
  private readonly records: Database<Stored, [Topic, number]>;
  private readonly nextOffsets: Database<number, Topic>;
  /** In compacted topics, the offset of each key's record. */
  private readonly latest: Database<number, [Topic, string]>;

  constructor(root: RootDatabase) {
    this.records = root.openDB({ name: 'records', encoding: 'msgpack' });
    this.nextOffsets = root.openDB({ name: 'next-offsets' });
    this.latest = root.openDB({ name: 'latest' });
  }

  nextOffset(topic: Topic): number {
    return this.nextOffsets.get(topic) ?? 0;
  }

  append({ topic, key, value }: NewRecord): number {
    const offset = this.nextOffset(topic);
    this.nextOffsets.putSync(topic, offset + 1);
    this.records.putSync([topic, offset], { key, value, appendedMs: Date.now() });
    if (TOPICS[topic] === 'compacted') {
      const replaced = this.latest.get([topic, key]);
      if (replaced !== undefined) this.records.removeSync([topic, replaced]);
      if (value) this.latest.putSync([topic, key], offset);
      else this.latest.removeSync([topic, key]);
    }
    return offset;
  }

  /** The next records, few enough that processing them does not hold up the event loop. */
  batch(topic: Topic, fromOffset: number): LogRecord[] {
    const batch: LogRecord[] = [];
    let bytes = 0;
    for (const { key, value } of this.records.getRange({ ...this.from(topic, fromOffset), limit: BATCH_RECORDS })) {
      batch.push({ key: value.key, value: value.value, partition: 0, offset: key[1] });
      bytes += value.value?.length ?? 0;
      if (bytes >= BATCH_BYTES) break;
    }
    return batch;
  }

  removeBefore(topic: Topic, offset: number): void {
    for (const key of [...this.records.getKeys({ start: [topic, 0], end: [topic, offset] })])
      this.records.removeSync(key);
  }

  /** In a compacted topic only removal marks expire. */
  removeOlder(topic: Topic, cutoffMs: number): void {
    const expired: [Topic, number][] = [];
    for (const { key, value } of this.records.getRange(this.from(topic, 0))) {
      if (value.appendedMs >= cutoffMs) break;
      if (TOPICS[topic] !== 'compacted' || !value.value) expired.push(key);
    }
    for (const key of expired) this.records.removeSync(key);
  }

  private from(topic: Topic, offset: number): { start: [Topic, number]; end: [Topic, number] } {
    return { start: [topic, offset], end: [topic, Number.MAX_SAFE_INTEGER] };
  }
}
