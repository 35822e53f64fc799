import type { VNode } from 'preact';
import { categoryOf, severityOf } from '../../streams/alerts/policy.js';
import { type CrackFinding, VIRTUAL_PARTNER } from '../../streams/model/findings/crack.js';
import { Badge, SEVERITY_STANDINGS, STATE_LABELS } from '../present/badge.js';
import { ResidualChart } from '../present/deflection.js';
import { percent } from '../present/format.js';
import { PairChart } from '../present/pair-chart.js';
import { Plot } from '../present/plot.js';
import { type Fact, Facts, Table } from '../present/table.js';
import { Timeline } from '../present/timeline.js';
import type { ReportContent, ReportedFinding } from './content.js';

/** Past this many, findings are listed and not described, so that the report can still be printed. */
const MOST_DESCRIBED = 30;

export function StructuralFindings(content: ReportContent): VNode {
  const structural = content.findings.filter(({ finding }) => categoryOf(finding.kind) === 'structural');
  if (structural.length === 0) return <p>None.</p>;
  const described = structural
    .filter(({ finding, alert }) => alert || !('known' in finding && finding.known))
    .sort((a, b) => Number(b.alert?.open ?? true) - Number(a.alert?.open ?? true))
    .slice(0, MOST_DESCRIBED);
  return (
    <>
      {structural.length > 1 && <FindingTable label="Findings" findings={structural} />}
      {described.map((reported) => (
        <Described key={`${reported.title} ${reported.when}`} reported={reported} content={content} />
      ))}
    </>
  );
}

export function EquipmentFindings({ findings }: ReportContent): VNode {
  const faults = findings.filter(({ finding }) => categoryOf(finding.kind) === 'maintenance');
  return faults.length > 0 ? <FindingTable label="Faults" findings={faults} /> : <p>No faults were reported.</p>;
}

function FindingTable({ label, findings }: { label: string; findings: ReportedFinding[] }): VNode {
  return (
    <Table
      label={label}
      rows={findings}
      columns={[
        {
          title: 'What',
          cell: ({ title, finding }) => (finding.kind === 'bad-pass' ? `${title}: ${finding.reason}` : title),
        },
        { title: 'When', cell: ({ when }) => when },
        { title: 'State', cell: stateOf },
      ]}
    />
  );
}

function stateOf({ finding, alert }: ReportedFinding): string {
  if (alert?.acknowledgedBy === undefined) {
    if (alert) return STATE_LABELS[alert.state];
    if ('known' in finding) return finding.known ? 'Seen again' : 'New';
    return finding.active ? 'Not cleared' : 'Cleared';
  }
  const acknowledged = `by ${alert.acknowledgedBy}`;
  return alert.state === 'acknowledged'
    ? `Acknowledged ${acknowledged}`
    : `${STATE_LABELS[alert.state]}; acknowledged ${acknowledged}`;
}

function Described({ reported, content }: { reported: ReportedFinding; content: ReportContent }): VNode {
  const { finding, title, text, when, alert, curves } = reported;
  const severity = SEVERITY_STANDINGS[alert?.severity ?? severityOf(finding, content.settings)];
  const facts: Fact[] = [
    ['Severity', <Badge key="severity" {...severity} />],
    ['When', when],
    ['State', stateOf(reported)],
  ];
  if (finding.kind === 'crack') {
    facts.push(['Baseline version', finding.baselineVersion], ['Pair accuracy', percent(finding.pairs[0]?.accuracy)]);
  }
  return (
    <article>
      <h3>{title}</h3>
      <Facts facts={facts} />
      <p>{text}</p>
      {finding.kind === 'crack' && <CrackPlots finding={finding} content={content} />}
      {curves && (
        <ResidualChart curves={curves} defectsAtM={finding.kind === 'deflection' ? [finding.positionM] : []} />
      )}
      {alert && <Timeline entries={alert.timeline} />}
    </article>
  );
}

function CrackPlots({
  finding: { channel, active },
  content,
}: {
  finding: CrackFinding;
  content: ReportContent;
}): VNode {
  const { evidence, trends, dated } = content;
  // The points are the latest ones, so they say nothing of a finding that has ended.
  const plot = active ? evidence?.virtual[evidence.channels.indexOf(channel)] : undefined;
  const points = (trends.get(channel) ?? []).map(([time, change]) => [time, 100 * change] as const);
  return (
    <>
      {plot && (
        <PairChart plot={plot} gauge={channel} partner={`${VIRTUAL_PARTNER}, predicted from the other gauges`} />
      )}
      {points.length > 1 && (
        <Plot
          label={`Change in the response of ${channel} over time`}
          x={dated ? { title: 'Time (UTC)', scale: 'time' } : { title: 'Time into the record (s)' }}
          y={{ title: `Response of ${channel} against baseline (%)`, covers: [0] }}
          layers={[{ name: 'Change', style: 'dots', ink: 'accent', points }]}
          height={200}
        />
      )}
    </>
  );
}
