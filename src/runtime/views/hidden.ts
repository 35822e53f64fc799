import type { NewRecord, Topic } from '../log.js';

/** The newer value that a record came after, if it did. */
export type Hidden = Uint8Array | undefined;

/**
 * Records that an older one of their key has followed, as when a frozen worker's request lands after its successor's.
 * Compaction keeps the last and not the newest, so they must be written again before it runs.
 */
export class HiddenRecords {
  private readonly records = new Map<string, NewRecord>();

  note(topic: Topic, key: string, hidden: Hidden): void {
    if (hidden) this.records.set(`${topic}/${key}`, { topic, key, value: hidden });
    else if (this.records.size > 0) this.records.delete(`${topic}/${key}`);
  }

  all(): NewRecord[] {
    return [...this.records.values()];
  }
}
