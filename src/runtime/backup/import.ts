import { InputError } from '../../../streams/model/input-error.js';
import { issue } from '../desk.js';
import type { Log, NewRecord } from '../log.js';
import { jsonRecord } from '../records.js';
import type { Views } from '../views/index.js';
import { readArchive } from './archive.js';

const BATCH_BYTES = 2 ** 22;

/** Writes a backup into an empty log, where the workers pick it up. It returns the number of records. */
export async function importArchive(path: string, log: Log, views: Views): Promise<number> {
  if (views.status.structures.size > 0 || views.bookOffset >= 0) {
    throw new InputError('This service holds data already. Restore into a new data folder, or new Kafka topics.');
  }
  // A first reading finds a damaged file before any of it is written.
  let count = 0;
  for await (const _ of readArchive(path)) count++;
  const mark = (action: 'restore.start' | 'restore.end'): Promise<unknown> =>
    log.append([jsonRecord('settings', 'settings', { action, issued: issue('restore') })]);
  await mark('restore.start');
  const batch: NewRecord[] = [];
  let bytes = 0;
  for await (const record of readArchive(path)) {
    batch.push(record);
    bytes += record.value?.length ?? 0;
    if (bytes < BATCH_BYTES) continue;
    await log.append(batch.splice(0));
    bytes = 0;
  }
  if (batch.length > 0) await log.append(batch);
  await mark('restore.end');
  return count;
}
