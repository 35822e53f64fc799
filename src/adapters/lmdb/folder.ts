import { appendFileSync, chmodSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { open, type RootDatabase } from 'lmdb';
import { InputError } from '../../../streams/model/input-error.js';
import { NewerFormatError } from '../../runtime/records.js';

const FOLDER_VERSION = 1;
const OWNER_ONLY = 0o600;

/** Opens one of a data folder's databases. A write to it resolves only once it is synced to disk. */
export function openDatabase(dataDir: string, name: string): RootDatabase {
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  const path = join(dataDir, `${name}.mdb`);
  keepPrivate(path);
  const root = open({
    path,
    overlappingSync: false,
    // An event turn's batch has a promise that nobody can catch, so a full disk would end the process.
    eventTurnBatching: false,
    encoding: 'ordered-binary',
  });
  const meta = root.openDB<number, string>({ name: 'meta' });
  const version = meta.get('version');
  if (version === undefined) meta.putSync('version', FOLDER_VERSION);
  else if (version > FOLDER_VERSION) throw new NewerFormatError(`The data folder ${dataDir}`, version, FOLDER_VERSION);
  return root;
}

/** The log holds the secrets of delivery targets, and a folder that the user made may be open to all. */
function keepPrivate(path: string): void {
  appendFileSync(path, '', { mode: OWNER_ONLY });
  chmodSync(path, OWNER_ONLY);
}

/**
 * Takes a data folder for this process, and returns a function that lets it go. LMDB's table of readers serves as
 * the lock, because the kernel frees a killed process's place in it at once.
 */
export function lockFolder(dataDir: string): () => Promise<void> {
  const lock = openDatabase(dataDir, 'lock');
  const held = lock.useReadTransaction();
  const release = (): Promise<void> => {
    held.done();
    return lock.close();
  };
  lock.readerCheck();
  const readers = Array.from(lock.readerList().matchAll(/^\s*(\d+)\s/gm), ([, pid]) => Number(pid));
  const other = readers.find((pid) => pid !== process.pid);
  if (other === undefined) return release;
  void release();
  throw new InputError(
    `The data folder ${dataDir} is in use by process ${other}. Stop it, or give another --data-dir.`,
  );
}
