import type { FunctionComponent, VNode } from 'preact';
import type { StructureDetail } from '../../../api/routes/structures.js';
import { Badge, SimulatedTag } from '../../../present/badge.js';
import { counted } from '../../../present/format.js';
import { download } from '../../data/api.js';
import { ageOf, CONDITIONS, conditionOf, explain, nameOf } from '../../data/condition.js';
import { openAlerts } from '../../data/live.js';
import { useResource } from '../../data/resource.js';
import { chosen, linkTo } from '../../data/route.js';
import { AlertList } from '../../parts/alert-list.js';
import { TaskButton } from '../../parts/controls.js';
import { Card, Loaded, Tabs } from '../../parts/layout.js';
import { AlertRecords } from '../alerts.js';
import { CracksTab } from './cracks.js';
import { DeflectionTab } from './deflection.js';
import { DemoControls } from './demo.js';
import { FatigueTab } from './fatigue.js';
import { OverviewTab } from './overview.js';
import { SettingsTab } from './settings.js';
import { type StrainProps, type StructureProps, strainProps } from './structure.js';

interface Section {
  path: string;
  title: string;
  /** Undefined where the structure has nothing to show there. */
  view?: VNode;
}

const ALERTS_AT_FIRST = 5;

export function StructureView({ id, tab }: { id: string; tab?: string }): VNode {
  const resource = useResource<StructureDetail>(`/structures/${encodeURIComponent(id)}`, { on: `structure ${id}` });
  return <Loaded resource={resource}>{(detail) => <Structure detail={detail} tab={tab} />}</Loaded>;
}

function Structure({ detail, tab }: StructureProps & { tab?: string }): VNode {
  const { id, simulated } = detail;
  const alerts = openAlerts.value.filter(({ structure }) => structure === id);
  const sections = sectionsOf(detail).filter(({ view }) => view);
  const shown = sections.find(({ path }) => path === tab) ?? sections[0];
  const isFirst = shown === sections[0];
  return (
    <>
      <header class="heading">
        <div>
          <h1>
            {nameOf(detail)} <SimulatedTag simulated={simulated} />
          </h1>
          <p>
            <Badge {...CONDITIONS[conditionOf(detail)]} />{' '}
            <span class="muted">
              · {explain(detail)} Latest data: {ageOf(detail.lastDataMs).toLowerCase()}.
            </span>
          </p>
        </div>
        <div class="tools">
          <TaskButton label="Download report" work={() => download(`/structures/${id}/report`, `${id}-report.html`)} />
        </div>
      </header>
      <Tabs
        label="Structure"
        tabs={sections.map(({ path, title }) => ({
          title,
          href: linkTo(['structures', id, path], { gauge: chosen('gauge') }),
          current: path === shown.path,
          count: path === 'alerts' ? alerts.length : 0,
        }))}
      />
      {simulated && isFirst && <DemoControls id={id} />}
      {alerts.length > 0 && (isFirst || shown.path === 'alerts') && (
        <Card title={counted(alerts.length, 'open alert')}>
          <AlertList alerts={alerts} size={ALERTS_AT_FIRST} />
        </Card>
      )}
      {shown.view}
    </>
  );
}

function sectionsOf(detail: StructureDetail): Section[] {
  const strain = strainProps(detail);
  const withStrain = (View: FunctionComponent<StrainProps>): VNode | undefined => strain && <View {...strain} />;
  return [
    { path: 'overview', title: 'Overview', view: withStrain(OverviewTab) },
    { path: 'cracks', title: 'Crack evidence', view: withStrain(CracksTab) },
    {
      path: 'deflection',
      title: 'Deflection',
      view: detail.deflection && <DeflectionTab report={detail.deflection} />,
    },
    { path: 'fatigue', title: 'Fatigue', view: withStrain(FatigueTab) },
    { path: 'alerts', title: 'Alerts', view: <AlertRecords structure={detail.id} /> },
    { path: 'settings', title: 'Settings', view: <SettingsTab detail={detail} /> },
  ];
}
