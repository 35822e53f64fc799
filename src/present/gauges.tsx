import type { ComponentChildren, VNode } from 'preact';
import type { Finding } from '../../streams/model/findings/index.js';
import type { GaugeSettings, StructureSettings } from '../../streams/model/settings/index.js';
import type { ChannelReport, StrainReport } from '../../streams/strain/report.js';
import { Badge, STATUS_STANDINGS, type Standing, type Tone } from './badge.js';
import { figure, NONE, response } from './format.js';
import { type Column, Table } from './table.js';

export interface Gauge extends ChannelReport, Standing, Pick<GaugeSettings, 'position'> {
  /** Its member or label. */
  place?: string;
}

export interface GaugeContext {
  strain: StrainReport;
  settings: StructureSettings;
  /** The findings that still stand. */
  findings: Finding[];
  /** Whether the data supports saying "no change". */
  judged: boolean;
}

const URGENCY: Tone[] = ['critical', 'warning', 'info', 'unknown', 'good'];

export function byUrgency(a: Standing, b: Standing): number {
  return URGENCY.indexOf(a.tone) - URGENCY.indexOf(b.tone);
}

export function describeGauges(context: GaugeContext): Gauge[] {
  const configured = new Map(Object.entries(context.settings.gauges));
  return context.strain.channels.map((channel) => {
    const { member, label, position } = configured.get(channel.name) ?? {};
    return { ...channel, ...standingOf(channel, context), place: member || label, position };
  });
}

function standingOf({ name, fault, detectableChange }: ChannelReport, context: GaugeContext): Standing {
  const { strain, findings, judged } = context;
  const { phase, joining } = strain.crack.baseline;
  const cracks = findings.filter((finding) => finding.kind === 'crack');
  if (cracks.some(({ channel }) => channel === name)) return STATUS_STANDINGS.change;
  if (findings.some((finding) => finding.kind === 'strain-limit' && finding.channel === name)) {
    return { tone: 'critical', label: 'Over its limit' };
  }
  if (strain.silent.includes(name)) return { tone: 'warning', label: 'Silent' };
  if (fault) return { tone: 'warning', label: `Fault: ${fault.replace('-', ' ')}` };
  if (cracks.some(({ neighbours }) => neighbours.some(({ channel }) => channel === name))) {
    return { tone: 'info', label: 'Moved too' };
  }
  if (phase === 'learning' || joining.includes(name)) return { tone: 'unknown', label: 'Learning' };
  if (detectableChange === null) return { tone: 'unknown', label: 'Blind spot' };
  return judged ? STATUS_STANDINGS['no-change'] : STATUS_STANDINGS.unknown;
}

interface GaugeTableProps {
  gauges: Gauge[];
  nameOf?(channel: string): ComponentChildren;
}

export function GaugeTable({ gauges, nameOf = String }: GaugeTableProps): VNode {
  const place: Column<Gauge> = { title: 'Member', cell: (gauge) => gauge.place ?? NONE };
  return (
    <Table
      label="Gauges"
      rows={gauges.toSorted(byUrgency)}
      keyOf={({ name }) => name}
      columns={[
        { title: 'Gauge', cell: ({ name }) => nameOf(name) },
        { title: 'State', cell: ({ tone, label }) => <Badge tone={tone} label={label} /> },
        ...(gauges.some((gauge) => gauge.place) ? [place] : []),
        { title: 'Response', numeric: true, cell: ({ change }) => response(change) },
        { title: 'Smallest detectable', numeric: true, cell: (gauge) => response(gauge.detectableChange, '±') },
        { title: 'Lowest', numeric: true, cell: ({ min }) => figure(min, 'µε') },
        { title: 'Highest', numeric: true, cell: ({ max }) => figure(max, 'µε') },
        { title: 'Readings', numeric: true, cell: ({ samples }) => figure(samples) },
      ]}
    />
  );
}
