import type { VNode } from 'preact';
import { Badge, SEVERITY_STANDINGS, SimulatedTag } from '../../present/badge.js';
import { counted, instant, NONE, percent } from '../../present/format.js';
import { type Column, Table } from '../../present/table.js';
import type { StructureSummary } from '../../runtime/views/summary.js';
import {
  ageOf,
  CONDITIONS,
  type Condition,
  conditionOf,
  nameOf,
  needsAttention,
  worstFirst,
} from '../data/condition.js';
import { alerts, connection, fleet, openAlerts } from '../data/live.js';
import { choose, chosen, linkTo } from '../data/route.js';
import { AlertList } from '../parts/alert-list.js';
import { Card, Loaded, Paged, Problem } from '../parts/layout.js';

const STRUCTURES_AT_FIRST = 50;
const ALERTS_AT_FIRST = 10;

const COLUMNS: Column<StructureSummary>[] = [
  {
    title: 'Structure',
    cell: (summary) => (
      <>
        <a href={linkTo(['structures', summary.id])}>{nameOf(summary)}</a>{' '}
        <SimulatedTag simulated={summary.simulated} />
      </>
    ),
  },
  { title: 'Status', cell: (summary) => <Status summary={summary} /> },
  {
    title: 'Open alerts',
    cell: ({ worstSeverity, openAlerts: count }) =>
      worstSeverity ? <Badge tone={SEVERITY_STANDINGS[worstSeverity].tone} label={`${count} open`} /> : 'None',
  },
  { title: 'Sensors', cell: describeSensors },
  {
    title: 'Latest data',
    cell: ({ lastDataMs }) => (
      <>
        {ageOf(lastDataMs)}
        <p class="hint">{instant(lastDataMs)}</p>
      </>
    ),
  },
  { title: 'Life used', numeric: true, cell: ({ lifeUsed }) => <LifeUsed share={lifeUsed} /> },
];

export function FleetView(): VNode {
  return <Loaded resource={fleet.value}>{(structures) => <Fleet all={worstFirst(structures.values())} />}</Loaded>;
}

function Fleet({ all }: { all: StructureSummary[] }): VNode {
  const [search = '', only] = [chosen('search'), chosen('status')];
  const matching = all.filter(
    (summary) =>
      (!only || conditionOf(summary) === only) &&
      `${summary.id} ${nameOf(summary)}`.toLowerCase().includes(search.toLowerCase()),
  );
  return (
    <>
      <h1>{headline(all)}</h1>
      <div class="tallies">
        {(Object.keys(CONDITIONS) as Condition[]).map((condition) => {
          const count = all.filter((summary) => conditionOf(summary) === condition).length;
          return (
            <button
              key={condition}
              type="button"
              class={count > 0 ? CONDITIONS[condition].tone : 'none'}
              aria-pressed={only === condition}
              onClick={() => choose({ status: only === condition ? undefined : condition })}
            >
              <strong>{count}</strong>
              <Badge {...CONDITIONS[condition]} />
            </button>
          );
        })}
      </div>
      <Problem message={alerts.value.error} />
      {openAlerts.value.length > 0 && (
        <Card title={counted(openAlerts.value.length, 'open alert')}>
          <AlertList alerts={openAlerts.value} size={ALERTS_AT_FIRST} />
        </Card>
      )}
      <Card
        title="Structures, worst first"
        tools={
          <input
            type="search"
            aria-label="Find a structure"
            placeholder="Find a structure"
            value={search}
            onInput={(event) => choose({ search: event.currentTarget.value })}
          />
        }
      >
        <Paged rows={matching} size={STRUCTURES_AT_FIRST}>
          {(rows) => (
            <div class="fleet">
              <Table
                label="Structures"
                columns={COLUMNS}
                rows={rows}
                keyOf={({ id }) => id}
                empty="No structure matches."
              />
            </div>
          )}
        </Paged>
      </Card>
    </>
  );
}

function headline(all: StructureSummary[]): string {
  const ofAll = (count: number): string => `${count} of ${counted(all.length, 'structure')}`;
  const needy = all.filter(needsAttention).length;
  if (needy > 0) return `${ofAll(needy)} ${needy === 1 ? 'needs' : 'need'} attention`;
  if (connection.value.state === 'lost') return 'The present state is unknown';
  const unknown = all.filter((summary) => conditionOf(summary) === 'unknown').length;
  return unknown > 0 ? `${ofAll(unknown)} cannot be judged at present` : 'No change since baseline';
}

function Status({ summary }: { summary: StructureSummary }): VNode {
  const condition = conditionOf(summary);
  const progress = Math.min(...Object.values(summary.briefs).map((brief) => brief?.baselineProgress ?? 1));
  return (
    <>
      <Badge {...CONDITIONS[condition]} />
      {condition === 'unknown' && progress < 1 && <span class="hint"> baseline {Math.floor(100 * progress)}%</span>}
    </>
  );
}

function describeSensors({ briefs: { strain, deflection } }: StructureSummary): string {
  const { gauges = 0, faultyGauges = 0, silentGauges = 0 } = strain ?? {};
  const parts = [
    strain && counted(gauges, 'gauge'),
    faultyGauges > 0 && `${faultyGauges} faulty`,
    silentGauges > 0 && `${silentGauges} silent`,
    deflection && 'deflection passes',
  ];
  return parts.filter(Boolean).join(', ') || NONE;
}

function LifeUsed({ share }: { share?: number }): VNode {
  return (
    <>
      {percent(share)} {share !== undefined && <progress value={Math.min(share, 1)} aria-hidden="true" />}
    </>
  );
}
