import type { Logger } from 'pino';
import { InputError } from '../../streams/model/input-error.js';
import { lockFolder } from '../adapters/lmdb/folder.js';
import { LmdbHistory } from '../adapters/lmdb/history.js';
import { LmdbLog } from '../adapters/lmdb/log.js';
import { type Config, ROLES } from '../config/schema.js';
import type { History } from '../runtime/history.js';
import type { Log } from '../runtime/log.js';

export interface Stores {
  mode: 'embedded' | 'kafka';
  log: Log;
  /** The stores to write, by the name of each one's consumer group. */
  histories: Map<string, History>;
  /** The store that the API reads. */
  history?: History;
  close(): Promise<void>;
}

/** Opens the log and the history stores that a config names. */
export async function openStores(config: Config, logger: Logger): Promise<Stores> {
  const { dataDir, retention, roles } = config;
  if (!ROLES.every((role) => roles.includes(role))) {
    throw new InputError('roles: the embedded mode runs every role. To split them, set kafka.brokers.', 'roles');
  }
  const unlock = lockFolder(dataDir);
  const log = new LmdbLog(dataDir, retention.recordDays, logger);
  const history = new LmdbHistory(dataDir, retention.historyDays);
  const histories = new Map([['history', history]]);
  const close = async (): Promise<void> => {
    await Promise.all([log, ...histories.values()].map((store) => store.close()));
    await unlock();
  };
  return { mode: 'embedded', log, histories, history, close };
}
