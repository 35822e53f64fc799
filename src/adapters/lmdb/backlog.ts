import { setTimeout as sleep } from 'node:timers/promises';
import type { LogRecord, NewRecord } from '../../runtime/log.js';

/** A second or two of work. */
const MOST_BYTES = 32 * 2 ** 20;
/** Live frames are smaller, and never wait. */
const BULK_BYTES = 2 ** 18;
const LOOK_EVERY_MS = 20;

/**
 * Holds bulk strain to the pace of its worker. All structures share one partition, so a backlog that one sender built
 * up would delay every alert by as long as it took to work off.
 */
export class Backlog {
  private bytes = 0;
  /** With no worker making progress nothing waits: the data is safer on disk. */
  isBeingWorked = (): boolean => false;

  async admit(records: NewRecord[]): Promise<void> {
    const bytes = bytesIn(records.filter(({ topic }) => topic === 'strain'));
    while (bytes >= BULK_BYTES && this.bytes >= MOST_BYTES && this.isBeingWorked()) await sleep(LOOK_EVERY_MS);
    this.bytes += bytes;
  }

  worked(records: LogRecord[], lag: number): void {
    this.bytes = lag === 0 ? 0 : Math.max(0, this.bytes - bytesIn(records));
  }
}

function bytesIn(records: Pick<NewRecord, 'value'>[]): number {
  return records.reduce((sum, { value }) => sum + (value?.length ?? 0), 0);
}
