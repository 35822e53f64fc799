import type { VNode } from 'preact';
import type { Alert } from '../../../streams/alerts/alert.js';
import { alerts, openAlerts } from '../data/live.js';
import { useResource } from '../data/resource.js';
import { withQuery } from '../data/route.js';
import { AlertList } from '../parts/alert-list.js';
import { Card, Loaded } from '../parts/layout.js';
import { AuditLog, Deliveries } from '../parts/logs.js';

const ALERTS_AT_FIRST = 20;

export function AlertsView(): VNode {
  return (
    <>
      <h1>Alerts</h1>
      <Card title="Open">
        <Loaded resource={alerts.value}>{() => <Listed alerts={openAlerts.value} empty="No open alerts." />}</Loaded>
      </Card>
      <AlertRecords />
    </>
  );
}

/** What has become of the alerts of one structure, or of all. */
export function AlertRecords({ structure }: { structure?: string }): VNode {
  const past = useResource<{ alerts: Alert[] }>(withQuery('/alerts', { structure, open: 'false' }), { on: 'alerts' });
  return (
    <>
      <Card title="Cleared and closed">
        <Loaded resource={past}>{(reply) => <Listed alerts={reply.alerts} empty="No alert has ended yet." />}</Loaded>
      </Card>
      <Deliveries filter={{ structure }} />
      <AuditLog structure={structure} />
    </>
  );
}

function Listed({ alerts: listed, empty }: { alerts: Alert[]; empty: string }): VNode {
  return listed.length > 0 ? <AlertList alerts={listed} size={ALERTS_AT_FIRST} /> : <p class="muted">{empty}</p>;
}
