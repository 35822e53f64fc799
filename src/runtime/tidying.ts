import type { Logger } from 'pino';
import { exhaustMap, filter, interval, map, type Subscription } from 'rxjs';
import { DAY_MS, HOUR_MS } from '../../streams/model/time.js';
import type { Config } from '../config/schema.js';
import type { Desk } from './desk.js';
import type { NewRecord } from './log.js';
import type { Views } from './views/index.js';

const PRUNE_EVERY_MS = HOUR_MS;
const REPAIR_EVERY_MS = 2000;
const DELIVERY_LOG_MS = 30 * DAY_MS;

/** Keeps the compacted topics to the latest revision of what is within retention. Returns a function that stops it. */
export function startTidying({ log, views }: Desk, config: Config, logger: Logger): () => void {
  const appendEvery = (intervalMs: number, due: () => NewRecord[]): Subscription =>
    interval(intervalMs)
      .pipe(
        map(due),
        filter((records) => records.length > 0),
        exhaustMap((records) => log.append(records).catch((err) => logger.error({ err }, 'Tidying failed'))),
      )
      .subscribe();
  const tidying = appendEvery(PRUNE_EVERY_MS, () => expired(views, Date.now(), config.retention.recordDays));
  tidying.add(appendEvery(REPAIR_EVERY_MS, () => views.hidden.all()));
  return () => tidying.unsubscribe();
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
