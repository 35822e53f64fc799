import type { Logger } from 'pino';
import { DAY_MS } from '../../streams/model/time.js';
import type { Config } from '../config/schema.js';
import type { Desk } from './desk.js';
import type { NewRecord } from './log.js';
import type { Views } from './views/index.js';

const PRUNE_EVERY_MS = 3_600_000;
const DELIVERY_LOG_MS = 30 * DAY_MS;

/** Compaction alone would keep every alert and delivery for ever. Returns a function that stops the pruning. */
export function startPruning({ log, views }: Desk, config: Config, logger: Logger): () => void {
  const timer = setInterval(() => {
    const removals = expired(views, Date.now(), config.retention.recordDays);
    if (removals.length > 0) log.append(removals).catch((error) => logger.error({ err: error }, 'Pruning failed'));
  }, PRUNE_EVERY_MS);
  return () => clearInterval(timer);
}

/** Removals of closed alerts and finished deliveries that are past their retention. */
export function expired({ alerts, deliveries }: Views, nowMs: number, recordDays: number): NewRecord[] {
  const oldAlerts = alerts
    .all()
    .filter(({ open, timeline }) => !open && timeline.every(({ atMs }) => atMs < nowMs - recordDays * DAY_MS));
  const oldDeliveries = deliveries
    .all()
    .filter(({ status, queuedMs }) => status !== 'pending' && queuedMs < nowMs - DELIVERY_LOG_MS);
  return [
    ...oldAlerts.map(({ structure, id }): NewRecord => ({ topic: 'alerts', key: `${structure}/${id}`, value: null })),
    ...oldDeliveries.map(
      ({ structure, id }): NewRecord => ({ topic: 'deliveries', key: `${structure}/${id}`, value: null }),
    ),
  ];
}
