import type { VNode } from 'preact';
import type { SettingsReply } from '../../../api/routes/settings.js';
import { deflectionFacts } from '../../../present/deflection.js';
import { instant, NONE } from '../../../present/format.js';
import { Facts, Table } from '../../../present/table.js';
import { mayOperate } from '../../data/live.js';
import { command, useResource } from '../../data/resource.js';
import { Action } from '../../parts/controls.js';
import { Card, Loaded, Paged } from '../../parts/layout.js';
import { BaselineActions, StrainBaseline } from './baseline.js';
import { PictureEditor } from './picture.js';
import type { StructureProps } from './structure.js';
import { Thresholds } from './thresholds.js';

const REVISIONS_AT_FIRST = 5;

export function SettingsTab({ detail: { id, strain, deflection, channels } }: StructureProps): VNode {
  const resource = useResource<SettingsReply>(`/structures/${id}/settings`, { on: `structure ${id}`, everyMs: 2000 });
  const gauges = channels.map(({ name }) => name);
  return (
    <>
      <Loaded resource={resource}>
        {(reply) => (
          <>
            <Thresholds id={id} settings={reply.settings} gauges={gauges} />
            <Revisions id={id} reply={reply} />
          </>
        )}
      </Loaded>
      {strain && (
        <Card title="Strain baseline">
          <StrainBaseline baseline={strain.crack.baseline} />
          <BaselineActions id={id} of="strain" learning={strain.crack.baseline.phase === 'learning'} gauges={gauges} />
        </Card>
      )}
      {deflection && (
        <Card title="Deflection baseline">
          <Facts facts={deflectionFacts(deflection)} />
          <BaselineActions id={id} of="deflection" learning={!deflection.baseline.closed} />
        </Card>
      )}
      {mayOperate.value && gauges.length > 0 && <PictureEditor id={id} gauges={gauges} />}
    </>
  );
}

function Revisions({ id, reply: { revision: inForce, history } }: { id: string; reply: SettingsReply }): VNode | null {
  if (history.length === 0) return null;
  const revisions: Partial<SettingsReply['history'][number]>[] = [
    ...history.toReversed(),
    { revision: 0, comment: 'The config file alone' },
  ];
  const restore = (revision?: number): VNode => (
    <Action
      label={`Restore revision ${revision}`}
      about="Puts every setting back as it was then. Fatigue totals and baselines are kept."
      work={({ comment }) => command('POST', `/structures/${id}/settings/rollback`, { revision, comment })}
    />
  );
  return (
    <Card title="Changes to the settings">
      <Paged rows={revisions} size={REVISIONS_AT_FIRST}>
        {(rows) => (
          <Table
            label="Revisions"
            rows={rows}
            keyOf={({ revision }) => String(revision)}
            columns={[
              { title: 'Revision', cell: ({ revision }) => revision },
              { title: 'By', cell: ({ by }) => by ?? NONE },
              { title: 'When', cell: ({ atMs }) => instant(atMs) },
              { title: 'Comment', cell: ({ comment }) => comment ?? NONE },
              {
                title: 'State',
                cell: ({ revision }) => (revision === inForce ? 'In force' : mayOperate.value && restore(revision)),
              },
            ]}
          />
        )}
      </Paged>
    </Card>
  );
}
