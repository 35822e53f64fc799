import type { StrainReport } from '../../../../streams/strain/report.js';
import type { StructureDetail } from '../../../api/routes/structures.js';
import { isStale } from '../../../present/freshness.js';
import { byUrgency, describeGauges, type Gauge } from '../../../present/gauges.js';
import { connection, openAlerts } from '../../data/live.js';
import { chosen } from '../../data/route.js';
import type { Period } from '../../parts/time-chart.js';

export interface StructureProps {
  detail: StructureDetail;
}

/** What the views of a structure's strain all start from. */
export interface StrainProps extends StructureProps {
  strain: StrainReport;
  gauges: Gauge[];
  /** The times of the first and the latest reading. */
  extent: Period;
}

/** Undefined for a structure with no strain gauges. */
export function strainProps(detail: StructureDetail): StrainProps | undefined {
  const { id, channels, settings } = detail;
  if (!detail.strain || channels.length === 0) return undefined;
  const strain = { ...detail.strain, channels };
  const findings = openAlerts.value.filter(({ structure }) => structure === id).map(({ finding }) => finding);
  const judged = strain.status !== 'unknown' && !isStale(detail, Date.now()) && connection.value.state !== 'lost';
  const { lastSampleMs = 0, firstSampleMs = lastSampleMs } = strain;
  const gauges = describeGauges({ strain, settings, findings, judged });
  return { detail, strain, gauges, extent: [firstSampleMs, lastSampleMs] };
}

/** The gauge that the address names, or else the one most in need of a look. */
export function chosenGauge(gauges: Gauge[]): Gauge {
  const needy = gauges.filter(({ tone }) => tone === 'critical' || tone === 'warning').sort(byUrgency);
  return gauges.find(({ name }) => name === chosen('gauge')) ?? needy[0] ?? gauges[0];
}
