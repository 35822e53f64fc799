import type { VNode } from 'preact';
import type { DeflectionReport } from '../../streams/deflection/report.js';
import type { Curves } from '../../streams/deflection/state.js';
import type { FatigueReport } from '../../streams/fatigue/tracker.js';
import type { AuditEntry } from '../../streams/model/messages.js';
import type { StructureSettings } from '../../streams/model/settings/index.js';
import type { StrainReport } from '../../streams/strain/report.js';
import { deflectionFacts, PassChart, ResidualChart, SagChart } from '../present/deflection.js';
import { CraneDuty, CycleHistogram, FatigueTable, worstFirst } from '../present/fatigue.js';
import { duration, figure, instant, NONE, percent } from '../present/format.js';
import { GaugeMap } from '../present/gauge-map.js';
import { describeGauges, GaugeTable } from '../present/gauges.js';
import { type Fact, Facts, Table } from '../present/table.js';
import type { ReportContent, ReportedFinding } from './content.js';

export function Coverage({ strain, deflection, baselinePeriod, settings, notes }: ReportContent): VNode {
  return (
    <>
      {strain && <Facts facts={strainFacts(strain, settings, baselinePeriod)} />}
      {deflection && <Facts facts={deflectionFacts(deflection)} />}
      {notes.length > 0 && (
        <ul class="muted">
          {notes.map((note) => (
            <li key={note}>{note}</li>
          ))}
        </ul>
      )}
    </>
  );
}

function strainFacts(
  { channels, crack, fatigue }: StrainReport,
  settings: StructureSettings,
  baselinePeriod = NONE,
): Fact[] {
  const { phase, version, progress } = crack.baseline;
  const byCoverage = fatigue.gauges.toSorted((a, b) => a.monitoredS - b.monitoredS);
  const median = byCoverage.at(Math.floor(byCoverage.length / 2));
  return [
    ['Gauges', channels.length],
    ['Valid readings', figure(channels.reduce((sum, { samples }) => sum + samples, 0))],
    [
      'Data coverage, median gauge',
      median ? `${duration(1000 * median.monitoredS)}, or ${percent(1 - median.unmonitoredShare)} of the period` : NONE,
    ],
    [
      'Strain baseline',
      phase === 'closed' ? `Version ${version}` : `Not complete: about ${Math.floor(100 * progress)}% learned`,
    ],
    ['Learned from', baselinePeriod],
    ['Crack threshold', `${percent(settings.crack.accuracy)} pair accuracy`],
  ];
}

export function GaugeHealth({
  strain,
  settings,
  findings,
  status,
  dated,
  picture,
}: ReportContent & { strain: StrainReport }): VNode {
  const standing = findings.filter(({ alert }) => alert?.open ?? true).map(({ finding }) => finding);
  // The service speaks of the present, and an analysis of its whole record.
  const judged = status !== 'unknown' && (dated ? strain.status !== 'unknown' : strain.crack.judged);
  const gauges = describeGauges({ strain, settings, findings: standing, judged });
  return (
    <>
      {(picture || gauges.some(({ position }) => position)) && (
        <GaugeMap gauges={gauges} outline={settings.outline} picture={picture} />
      )}
      <GaugeTable gauges={gauges} />
    </>
  );
}

export function Deflection({
  report,
  curves,
  dated,
}: {
  report: DeflectionReport;
  curves: Curves;
  dated: boolean;
}): VNode {
  return (
    <>
      <h3>Latest pass: {curves.file ?? instant(curves.timeMs)}</h3>
      <PassChart curves={curves} />
      <ResidualChart curves={curves} defectsAtM={report.defects.map(({ positionM }) => positionM)} />
      {report.sagTrend.length > 1 && <SagChart trend={report.sagTrend} dated={dated} />}
    </>
  );
}

export function Fatigue({
  fatigue: { gauges, crane },
  settings,
}: {
  fatigue: FatigueReport;
  settings: StructureSettings;
}): VNode {
  const worst = worstFirst(gauges).at(0);
  return (
    <>
      <p>
        Cycles are rainflow counts by ASTM E1049, from ranges of {figure(settings.fatigue.gateMicrostrain, 'µε')} up.{' '}
        {gauges.some(({ life }) => life)
          ? "Life is Miner's sum on each gauge's detail category."
          : 'No detail category is set, so no life is calculated.'}
      </p>
      <FatigueTable gauges={gauges} />
      {worst && <CycleHistogram gauge={worst} />}
      {crane && <h3>Crane duty</h3>}
      {crane && <CraneDuty crane={crane} />}
    </>
  );
}

export function Actions({ audit, findings }: { audit: AuditEntry[]; findings: ReportedFinding[] }): VNode {
  const titles = new Map(findings.map(({ alert, title }) => [alert?.id, title]));
  const deed = ({ action, target = '', refused }: AuditEntry): string =>
    [action, titles.get(target), refused && `refused (${refused})`].filter(Boolean).join(': ');
  return (
    <Table
      label="Actions"
      rows={audit}
      empty="Nobody has acknowledged or changed anything."
      columns={[
        { title: 'Who', cell: ({ by }) => by },
        { title: 'Did', cell: deed },
        { title: 'When', cell: ({ atMs }) => instant(atMs) },
        { title: 'Comment', cell: ({ comment }) => comment ?? NONE },
      ]}
    />
  );
}
