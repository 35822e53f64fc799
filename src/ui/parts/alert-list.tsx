import type { VNode } from 'preact';
import type { Alert } from '../../../streams/alerts/alert.js';
import { Badge, SEVERITY_STANDINGS, SimulatedTag, STATE_LABELS } from '../../present/badge.js';
import { instant } from '../../present/format.js';
import { nameOf } from '../data/condition.js';
import { fleet, mayOperate } from '../data/live.js';
import { command } from '../data/resource.js';
import { linkTo } from '../data/route.js';
import { Action, Select } from './controls.js';
import { Paged } from './layout.js';

const SHELVING_TIMES = [
  ['3600', '1 hour'],
  ['28800', '8 hours'],
  ['86400', '1 day'],
  ['604800', '1 week'],
] as const;

export function StructureLink({ id }: { id: string }): VNode {
  const summary = fleet.value.value?.get(id);
  return (
    <>
      <a href={linkTo(['structures', id])}>{summary ? nameOf(summary) : id}</a>{' '}
      <SimulatedTag simulated={summary?.simulated} />
    </>
  );
}

/** The view that shows why an alert was raised. */
export function evidenceLink({ structure, kind, channel, fault }: Alert): string {
  const tabs: Partial<Record<Alert['kind'], string>> = {
    crack: 'cracks',
    unexplained: 'cracks',
    deflection: 'deflection',
    sag: 'deflection',
    'bad-pass': 'deflection',
    overload: 'fatigue',
    'fatigue-life': 'fatigue',
  };
  const tab = fault === 'follows-reach' ? 'fatigue' : (tabs[kind] ?? 'overview');
  return linkTo(['structures', structure, tab], { gauge: channel });
}

export function AlertList({ alerts, size }: { alerts: Alert[]; size: number }): VNode {
  return (
    <Paged rows={alerts} size={size}>
      {(shown) => (
        <ul class="alerts">
          {shown.map((alert) => (
            <li key={alert.id}>
              <Badge {...SEVERITY_STANDINGS[alert.severity]} />
              <div>
                <a class="title" href={linkTo(['alerts', alert.id])}>
                  {alert.title}
                </a>
                <p class="hint">
                  <StructureLink id={alert.structure} /> · {STATE_LABELS[alert.state]}
                  {alert.acknowledgedBy && alert.state === 'acknowledged' && ` by ${alert.acknowledgedBy}`} ·{' '}
                  {instant(alert.atMs)}
                </p>
              </div>
              <div class="tools">
                {alert.open && (
                  <a class="button" href={evidenceLink(alert)}>
                    Evidence
                  </a>
                )}
                <Acknowledge alert={alert} />
              </div>
            </li>
          ))}
        </ul>
      )}
    </Paged>
  );
}

function Acknowledge({ alert }: { alert: Alert }): VNode | null {
  if (!mayOperate.value || alert.state === 'closed' || alert.acknowledgedBy !== undefined) return null;
  return (
    <Action
      primary
      label="Acknowledge"
      about={`${alert.title}. Acknowledging says that you have taken it up, and stops its reminders.`}
      work={(fields) => command('POST', `/alerts/${alert.id}/acknowledge`, fields)}
    />
  );
}

export function AlertActions({ alert }: { alert: Alert }): VNode | null {
  if (!mayOperate.value || alert.state === 'closed') return null;
  const act = (action: string, body: object): Promise<Alert> => command('POST', `/alerts/${alert.id}/${action}`, body);
  return (
    <>
      <Acknowledge alert={alert} />
      {alert.shelvedUntilMs !== undefined && (
        <Action label="Unshelve" about="The alert is sent again from now." work={(fields) => act('unshelve', fields)} />
      )}
      {alert.open && alert.shelvedUntilMs === undefined && (
        <Action
          label="Shelve"
          about="The alert stays listed, and nobody is reminded of it until the time has passed."
          work={({ durationS, comment }) => act('shelve', { durationS: Number(durationS), comment })}
        >
          <Select label="For" name="durationS" options={SHELVING_TIMES} />
        </Action>
      )}
      <Action
        label="Close alert"
        about={`${alert.title}. ${alert.active ? 'The data still shows this. ' : ''}Close it once it has been inspected, and say what was found.`}
        work={(fields) => act('close', fields)}
      />
    </>
  );
}
