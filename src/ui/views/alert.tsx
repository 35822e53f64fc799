import type { VNode } from 'preact';
import type { Alert } from '../../../streams/alerts/alert.js';
import { Badge, SEVERITY_STANDINGS, STATE_LABELS } from '../../present/badge.js';
import { instant } from '../../present/format.js';
import { type Fact, Facts } from '../../present/table.js';
import { Timeline } from '../../present/timeline.js';
import { useResource } from '../data/resource.js';
import { AlertActions, evidenceLink, StructureLink } from '../parts/alert-list.js';
import { Card, Loaded } from '../parts/layout.js';
import { Deliveries } from '../parts/logs.js';

export function AlertView({ id }: { id: string }): VNode {
  const resource = useResource<Alert>(`/alerts/${encodeURIComponent(id)}`, { on: 'alerts', everyMs: 500 });
  return (
    <Loaded resource={resource}>
      {(alert) => (
        <>
          <h1>{alert.title}</h1>
          <section class="card stack">
            <Facts facts={factsOf(alert)} />
            <p class="prose">{alert.text}</p>
            <div class="tools">
              <a class="button" href={evidenceLink(alert)}>
                Evidence
              </a>
              <AlertActions alert={alert} />
            </div>
          </section>
          <Card title="Timeline" hint="The data's events are in sample time, and people's actions in clock time.">
            <Timeline entries={alert.timeline} />
          </Card>
          <Deliveries filter={{ alert: id }} />
        </>
      )}
    </Loaded>
  );
}

function factsOf({ severity, structure, state, shelvedUntilMs, escalated, atMs, active }: Alert): Fact[] {
  const until = state === 'shelved' ? ` until ${instant(shelvedUntilMs)}` : '';
  return [
    ['Severity', <Badge key="severity" {...SEVERITY_STANDINGS[severity]} />],
    ['Structure', <StructureLink key="structure" id={structure} />],
    ['State', `${STATE_LABELS[state]}${until}${escalated ? ', escalated' : ''}`],
    ['Raised', instant(atMs)],
    ['In the data', active ? 'Still seen' : 'No longer seen'],
  ];
}
