import type { Config } from '../config/schema.js';
import { Desk } from './desk.js';
import type { History } from './history.js';
import { LogIngest } from './ingest.js';
import type { Reader } from './log.js';
import { Metrics } from './metrics.js';
import { startTidying } from './tidying.js';
import { Views } from './views/index.js';
import { WORKER_ROLES, type WorkerContext } from './workers.js';

export interface ServiceParts extends Omit<WorkerContext, 'book' | 'metrics'> {
  config: Config;
  /** The store that the API reads. */
  history?: History;
}

export interface Service {
  config: Config;
  desk: Desk;
  views: Views;
  ingest: LogIngest;
  history?: History;
  metrics: Metrics;
  /** Why the process is not ready. */
  problems(): string[];
  /** Stops reading, and checkpoints. */
  stop(): Promise<void>;
}

/** Starts this process's roles on a log. */
export async function startService(parts: ServiceParts): Promise<Service> {
  const { config, log, logger, history } = parts;
  const metrics = new Metrics();
  const views = new Views(config);
  const desk = new Desk(log, views);
  const isApi = config.roles.includes('api');
  const followers = await views.follow(log, isApi ? 'all' : 'settings', logger);
  views.book.checkRestored();
  views.book.checkAgainstConfig();
  const context: WorkerContext = { ...parts, book: views.book, metrics };
  const started = await Promise.all(config.roles.map((role) => (role === 'api' ? [] : WORKER_ROLES[role](context))));
  const workers: Reader[] = started.flat();
  // A history store that is down must not take the API or the alerts out of service.
  const essential = started.filter((_, index) => config.roles[index] !== 'writer' || config.roles.length === 1).flat();
  const stopTidying = isApi ? startTidying(desk, config, logger) : undefined;
  const problems = (): string[] => [...followers, ...essential].flatMap((reader) => reader.problem() ?? []);
  metrics.reportReadiness(() => problems().length === 0);
  return {
    config,
    desk,
    views,
    ingest: new LogIngest(desk, metrics),
    history,
    metrics,
    problems,
    stop: async () => {
      stopTidying?.();
      await Promise.all(workers.map((worker) => worker.stop()));
      await Promise.all(followers.map((follower) => follower.stop()));
    },
  };
}
