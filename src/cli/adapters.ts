import type { Logger } from 'pino';
import { InputError } from '../../streams/model/input-error.js';
import { lockFolder } from '../adapters/lmdb/folder.js';
import { LmdbHistory } from '../adapters/lmdb/history.js';
import { LmdbLog } from '../adapters/lmdb/log.js';
import type { KafkaConfig } from '../config/kafka.js';
import { type Config, ROLES } from '../config/schema.js';
import { type StoreConfig, storeConfig } from '../config/stores.js';
import type { History } from '../runtime/history.js';
import type { Log } from '../runtime/log.js';
import { STAGE_NAMES } from '../runtime/stages.js';

export interface Stores {
  mode: 'embedded' | 'kafka';
  log: Log;
  /** The stores to write, by the name of each one's consumer group. */
  histories: Map<string, History>;
  /** The store that the API reads. */
  history?: History;
  close(): Promise<void>;
}

type Histories = Stores['histories'];

/** A backup shares the data folder with the running service. */
type Access = 'exclusive' | 'shared';

const INFLUX_GROUP = 'influx';

/** Opens the log and the history stores that a config and the environment name. */
export async function openStores(
  config: Config,
  logger: Logger,
  access: Access = 'exclusive',
  env = process.env,
): Promise<Stores> {
  const { kafka, influx } = storeConfig(config, env);
  const histories = await openInflux(influx, config.retention.historyDays, logger);
  return kafka ? openKafka({ ...config, kafka }, histories, logger) : openEmbedded(config, histories, logger, access);
}

/** The clients of Kafka and InfluxDB are loaded only where they are used, which keeps start-up quick. */
async function openInflux(influx: StoreConfig['influx'], historyDays: number, logger: Logger): Promise<Histories> {
  if (!influx) return new Map();
  const { InfluxHistory } = await import('../adapters/influx/history.js');
  return new Map([[INFLUX_GROUP, new InfluxHistory(influx, historyDays, logger)]]);
}

async function openKafka(
  config: Config & { kafka: KafkaConfig },
  histories: Histories,
  logger: Logger,
): Promise<Stores> {
  const history = histories.get(INFLUX_GROUP);
  if (!history && config.roles.every((role) => role === 'writer')) {
    throw new InputError('influx.url: the writer needs it; set it, or SPANWATCH_INFLUX_URL', 'influx.url');
  }
  const { openKafkaLog } = await import('../adapters/kafka/open.js');
  const groups = [...STAGE_NAMES, INFLUX_GROUP];
  const log = await openKafkaLog({ config: config.kafka, recordDays: config.retention.recordDays, groups }, logger);
  return { mode: 'kafka', log, histories, history, close: () => closeAll(log, histories) };
}

function openEmbedded(
  { dataDir, retention, roles }: Config,
  others: Histories,
  logger: Logger,
  access: Access,
): Stores {
  if (!ROLES.every((role) => roles.includes(role))) {
    throw new InputError('roles: the embedded mode runs every role. To split them, set kafka.brokers.', 'roles');
  }
  const unlock = access === 'exclusive' ? lockFolder(dataDir) : undefined;
  const log = new LmdbLog(dataDir, retention.recordDays, logger);
  const history = new LmdbHistory(dataDir, retention.historyDays);
  const histories: Histories = new Map([['history', history], ...others]);
  return { mode: 'embedded', log, histories, history, close: () => closeAll(log, histories).then(unlock) };
}

async function closeAll(log: Log, histories: Histories): Promise<void> {
  await Promise.all([log, ...histories.values()].map((store) => store.close()));
}
