import type { Logger } from 'pino';
import { type AlertingState, createAlertingStage } from '../../streams/alerts/stage.js';
import type { Role } from '../config/schema.js';
import { startDispatcher } from './dispatcher.js';
import { gatherAppends } from './gather.js';
import { type History, HistoryWriter } from './history.js';
import type { Send } from './lane.js';
import type { Log, LogRecord, Reader } from './log.js';
import type { Metrics } from './metrics.js';
import { deadLetter, jsonRecord, NewerFormatError } from './records.js';
import { type Runner, StageRunner } from './runner.js';
import type { SettingsBook } from './settings-book.js';
import { StageWorker } from './stage-worker.js';
import { alertingBinding, STAGE_TOPICS, type StageName } from './stages.js';

export type ThreadedStage = Exclude<StageName, 'alerting'>;

/** Where a stage runs: another thread, so that a backlog or a long pass delays nothing else. */
export interface RunnerPool {
  open(): Promise<Runner & { release(): void }>;
  close(): Promise<void>;
}

export interface WorkerContext {
  log: Log;
  book: SettingsBook;
  /** The stores to write, by the name of each one's consumer group. */
  histories: Map<string, History>;
  send: Send;
  openStagePool(stage: ThreadedStage): RunnerPool;
  logger: Logger;
  metrics: Metrics;
}

export const WORKER_ROLES: Record<Exclude<Role, 'api'>, (context: WorkerContext) => Promise<Reader[]>> = {
  strain: async (context) => [await consumeInThread(context, 'strain')],
  fog: async (context) => [await consumeInThread(context, 'deflection')],
  alerting: async (context) => [await startAlerting(context)],
  writer: (context) => Promise.all(Array.from(context.histories, (entry) => startWriter(context, ...entry))),
};

interface StageReader<OwnRunner> extends Reader {
  workers: Map<StageWorker, OwnRunner>;
}

async function consumeStage<OwnRunner extends Runner & { release?(): void }>(
  context: WorkerContext,
  stage: StageName,
  openRunner: () => Promise<OwnRunner>,
  onBatch?: () => void,
): Promise<StageReader<OwnRunner>> {
  const workers = new Map<StageWorker, OwnRunner>();
  const structureCount = (): number => [...workers.keys()].reduce((sum, { structures }) => sum + structures.size, 0);
  const reader = await context.log.consume(stage, STAGE_TOPICS[stage], async (lease) => {
    const runner = await openRunner();
    const onClosed = (): void => {
      workers.delete(worker);
      runner.release?.();
    };
    const worker = new StageWorker(lease, runner, { ...context, stage, structureCount, onBatch, onClosed });
    await worker.start().catch((error) => {
      onClosed();
      throw error;
    });
    workers.set(worker, runner);
    return worker;
  });
  const problem = (): string | undefined => {
    const all = [...workers.keys()];
    if (all.some(({ failure }) => failure)) return `the ${stage} worker has failed, and is starting again`;
    return (
      reader.problem() ?? (all.every(({ caughtUp }) => caughtUp) ? undefined : `the ${stage} worker is catching up`)
    );
  };
  return { workers, problem, stop: () => reader.stop() };
}

async function consumeInThread(context: WorkerContext, stage: ThreadedStage): Promise<Reader> {
  const pool = context.openStagePool(stage);
  const reader = await consumeStage(context, stage, () => pool.open());
  return { problem: () => reader.problem(), stop: () => reader.stop().finally(() => pool.close()) };
}

/** A kill in a burst sends the notices of this much more time again. */
const RESULTS_SPACING_MS = 20;

async function startAlerting(context: WorkerContext): Promise<Reader> {
  const { log, book, send, logger, metrics } = context;
  const binding = alertingBinding(createAlertingStage(() => book.targets()));
  let reader: StageReader<StageRunner<AlertingState>> | undefined;
  const append = gatherAppends(log, RESULTS_SPACING_MS);
  const dispatcher = startDispatcher({
    // Until a worker has caught up, it may not have read that a delivery was made.
    owned: () => [...(reader?.workers ?? [])].flatMap(([worker, runner]) => (worker.current ? runner.states() : [])),
    targets: () => book.targets(),
    send: async (target, ...rest) => {
      const result = await send(target, ...rest);
      if (result.outcome !== 'delivered') metrics.deliveryFailures.inc({ target: target.id });
      return result;
    },
    record: async (structure, attempt) => void (await append(jsonRecord('findings', structure, attempt))),
    logger,
    onFailure: (error) => logger.error({ err: error }, 'The result of a delivery could not be stored'),
  });
  const open = async (): Promise<StageRunner<AlertingState>> => new StageRunner<AlertingState>(binding);
  reader = await consumeStage(context, 'alerting', open, dispatcher.wake);
  const { problem, stop } = reader;
  return { problem, stop: () => dispatcher.stop().finally(stop) };
}

/** While its store is down a writer closes and starts again, and its lag must stay in sight throughout. */
const LAG_SHOWN_MS = 15_000;

function startWriter({ log, metrics }: WorkerContext, group: string, history: History): Promise<Reader> {
  const onUnreadable = async (record: LogRecord, error: unknown): Promise<void> => {
    if (error instanceof NewerFormatError) throw error;
    await log.append([deadLetter('results', record, error)]);
    metrics.deadLetters.inc({ stage: group });
  };
  const removals = new Map<number, NodeJS.Timeout>();
  return log.consume(group, 'results', async (lease) => {
    clearTimeout(removals.get(lease.partition));
    const writer = new HistoryWriter(lease, history, onUnreadable);
    const labels = { stage: group, partition: lease.partition };
    return {
      process: (records, lag) => {
        metrics.lag.set(labels, lag + records.length);
        return writer.process(records).then(() => metrics.lag.set(labels, lag));
      },
      close: (stillOwned) => {
        removals.set(lease.partition, setTimeout(() => metrics.lag.remove(labels), LAG_SHOWN_MS).unref());
        return writer.close(stillOwned);
      },
    };
  });
}
