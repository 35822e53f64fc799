import { setTimeout as sleep } from 'node:timers/promises';
import type { Log, NewRecord } from './log.js';

/**
 * Appends a lone record at once. Those that follow within `spacingMs` share the next write, and so also the batch that
 * reads them, which costs far more than a record does.
 */
export function gatherAppends(log: Pick<Log, 'append'>, spacingMs: number): (record: NewRecord) => Promise<unknown> {
  let next: { records: NewRecord[]; written: Promise<unknown> } | undefined;
  let spaced: Promise<unknown> = Promise.resolve();
  const write = (records: NewRecord[]): Promise<unknown> => {
    next = undefined;
    spaced = sleep(spacingMs);
    return log.append(records);
  };
  return (record) => {
    if (!next) {
      const records: NewRecord[] = [];
      next = { records, written: spaced.then(() => write(records)) };
    }
    next.records.push(record);
    return next.written;
  };
}
