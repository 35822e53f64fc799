import { setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { type Logger, pino } from 'pino';
import { InputError } from '../../streams/model/input-error.js';
import { send } from '../adapters/delivery/index.js';
import { createApp } from '../api/app.js';
import type { Routes } from '../api/routes/routes.js';
import { createAdminToken, findAdminToken } from '../config/admin-token.js';
import type { Config } from '../config/schema.js';
import { type Service, startService } from '../runtime/service.js';
import { openStores, type Stores } from './adapters.js';
import { openStagePool } from './stage-pool.js';
import { uploadRoute } from './upload-route.js';

/** The embedded mode listens only once it has replayed its log, unless that takes longer than this. */
const REPLAY_WAIT_MS = 60_000;
const REQUEST_GRACE_MS = 5000;
const STOP_DEADLINE_MS = 25_000;

export interface Launched {
  service: Service;
  logger: Logger;
  url: string;
  adminToken?: string;
  stop(): Promise<void>;
}

interface LaunchOptions {
  adminToken?: string;
  extraRoutes?: Routes[];
  /** The variables that may name Kafka and InfluxDB, if not the process's. */
  storeEnv?: NodeJS.ProcessEnv;
}

/** Starts everything that a config asks for, and resolves once it is listening. */
export async function launch(config: Config, options: LaunchOptions = {}): Promise<Launched> {
  // On a large machine V8 lets a heap grow to four times what is live, which would be most of a worker's memory.
  setFlagsFromString('--heap-growing-percent=100');
  const logger = pino({ level: config.logLevel }, process.stderr);
  const stores = await openStores(config, logger, 'exclusive', options.storeEnv);
  const { adminToken = adminTokenFor(config, stores), extraRoutes = [] } = options;
  const service = await startService({ config, ...stores, send, openStagePool, logger });
  const { SPANWATCH_VIEWER_TOKEN: viewer, SPANWATCH_OPERATOR_TOKEN: operator } = process.env;
  const fixedTokens = { admin: adminToken, operator, viewer };
  const app = await createApp({ service, fixedTokens, logger, extraRoutes: [uploadRoute, ...extraRoutes] });
  const deadlineMs = Date.now() + REPLAY_WAIT_MS;
  while (stores.mode === 'embedded' && service.problems().length > 0 && Date.now() < deadlineMs) await sleep(20);
  const url = await app.listen({ host: config.host, port: config.port }).catch((error) => {
    if (error.code !== 'EADDRINUSE') throw error;
    throw new InputError(`Port ${config.port} is in use. Give another with --port.`);
  });
  const mqtt =
    config.mqtt && config.roles.includes('api')
      ? (await import('../adapters/mqtt/ingest.js')).startMqttIngest(config.mqtt, service.ingest, logger)
      : undefined;
  const stop = async (): Promise<void> => {
    await mqtt?.stop();
    // A client that is slow to read its reply must not hold up the checkpoint.
    const cut = setTimeout(() => app.server.closeAllConnections(), REQUEST_GRACE_MS);
    await app.close().finally(() => clearTimeout(cut));
    await service.stop();
    await stores.close();
  };
  return { service, logger, url, adminToken, stop };
}

function adminTokenFor({ dataDir, roles }: Config, { mode }: Stores): string | undefined {
  const token = findAdminToken(dataDir);
  if (token || mode === 'embedded') return token ?? createAdminToken(dataDir);
  if (roles.includes('api')) throw new InputError('Set SPANWATCH_TOKEN: every API replica needs the same admin token.');
  return undefined;
}

/** On SIGTERM or SIGINT, checkpoints and exits. */
export function stopOnSignal(stop: () => Promise<void>, logger: Logger): void {
  let stopping = false;
  const onSignal = async (): Promise<void> => {
    if (stopping) return;
    stopping = true;
    const late = sleep(STOP_DEADLINE_MS).then(() => Promise.reject(new Error('Stopping took too long.')));
    await Promise.race([stop(), late]).catch((error) => {
      logger.error({ err: error }, 'The stop was not clean; the next start replays the log');
      process.exit(1);
    });
    process.exit(0);
  };
  process.on('SIGTERM', onSignal).on('SIGINT', onSignal);
}
