import type { VNode } from 'preact';
import type { Delivery } from '../../../streams/alerts/delivery.js';
import { NO_STRUCTURE } from '../../../streams/alerts/messages.js';
import type { AuditEntry } from '../../../streams/model/messages.js';
import { Badge, type Standing } from '../../present/badge.js';
import { counted, instant, NONE } from '../../present/format.js';
import { Table } from '../../present/table.js';
import { mayOperate } from '../data/live.js';
import { command, useResource } from '../data/resource.js';
import { linkTo, type Query, withQuery } from '../data/route.js';
import { StructureLink } from './alert-list.js';
import { TaskButton } from './controls.js';
import { Card, Loaded, Paged } from './layout.js';

const ROWS_AT_FIRST = 15;
/** The service pushes no news of deliveries, nor of most commands. */
const POLLED = { on: 'beat', everyMs: 5000 } as const;

const DELIVERY_STANDINGS: Record<Delivery['status'], Standing> = {
  delivered: { tone: 'good', label: 'Delivered' },
  pending: { tone: 'warning', label: 'Pending' },
  failed: { tone: 'critical', label: 'Failed' },
  superseded: { tone: 'unknown', label: 'Superseded' },
};

export function Deliveries({ filter }: { filter: Query }): VNode {
  const resource = useResource<{ deliveries: Delivery[] }>(withQuery('/deliveries', filter), POLLED);
  return (
    <Card title="Deliveries">
      <Loaded resource={resource}>
        {({ deliveries }) => (
          <Paged rows={deliveries} size={ROWS_AT_FIRST}>
            {(rows) => (
              <Table
                label="Deliveries"
                rows={rows}
                keyOf={({ id }) => id}
                empty="Nothing has been sent to a webhook, pager or mailbox."
                columns={[
                  { title: 'Target', cell: ({ target }) => target },
                  { title: 'Status', cell: ({ status }) => <Badge {...DELIVERY_STANDINGS[status]} /> },
                  {
                    title: 'Notice',
                    cell: ({ notice }) => [notice.event, notice.alert?.title].filter(Boolean).join(': '),
                  },
                  { title: 'Queued', cell: ({ queuedMs }) => instant(queuedMs) },
                  { title: 'Attempts', cell: (delivery) => <Attempts delivery={delivery} /> },
                ]}
              />
            )}
          </Paged>
        )}
      </Loaded>
    </Card>
  );
}

function Attempts({ delivery: { id, status, attempts } }: { delivery: Delivery }): VNode {
  const last = attempts.at(-1);
  return (
    <>
      {last ? `${counted(last.number, 'attempt')}: ${last.detail}` : NONE}{' '}
      {mayOperate.value && last && (status === 'failed' || status === 'pending') && (
        <TaskButton label="Send again" work={() => command('POST', `/deliveries/${id}/replay`)} />
      )}
    </>
  );
}

export function AuditLog({ structure }: { structure?: string }): VNode {
  const resource = useResource<{ entries: AuditEntry[] }>(withQuery('/audit', { structure }), POLLED);
  return (
    <Card title="Audit log">
      <Loaded resource={resource}>
        {({ entries }) => (
          <Paged rows={entries} size={ROWS_AT_FIRST}>
            {(rows) => (
              <Table
                label="Audit log"
                rows={rows}
                keyOf={({ id }) => id}
                empty="Nobody has changed anything."
                columns={[
                  { title: 'Who', cell: ({ by }) => by },
                  { title: 'Did', cell: (entry) => <Deed entry={entry} /> },
                  {
                    title: 'Structure',
                    cell: ({ structure: id }) => (id && id !== NO_STRUCTURE ? <StructureLink id={id} /> : NONE),
                  },
                  { title: 'When', cell: ({ atMs }) => instant(atMs) },
                  { title: 'Comment', cell: ({ comment }) => comment ?? NONE },
                ]}
              />
            )}
          </Paged>
        )}
      </Loaded>
    </Card>
  );
}

function Deed({ entry: { action, target, refused } }: { entry: AuditEntry }): VNode {
  const onAlert = target && ['acknowledge', 'shelve', 'unshelve', 'close'].includes(action);
  return (
    <>
      {onAlert ? <a href={linkTo(['alerts', target])}>{action} alert</a> : [action, target].join(' ')}
      {refused && <p class="hint">Refused: {refused}</p>}
    </>
  );
}
