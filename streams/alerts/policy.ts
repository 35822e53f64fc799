import type { Finding, FindingKind } from '../model/findings/index.js';
import { SEVERITIES, type Severity } from '../model/settings/alerts.js';
import type { StructureSettings } from '../model/settings/index.js';
import type { Category } from './alert.js';

export const MAINTENANCE_KINDS: readonly FindingKind[] = ['sensor-fault', 'silent-logger', 'bad-pass', 'unexplained'];

/** Rated capacity limiters commonly trip at 110%, so a heavier lift means that one failed or was bypassed. */
const CRITICAL_OVERLOAD = 1.1;

/** The growth that is news. Estimates of a change scatter more than a measured peak does. */
const MARKED_GROWTH = { estimate: 1.5, peak: 1.2 };

export function categoryOf(kind: FindingKind): Category {
  return MAINTENANCE_KINDS.includes(kind) ? 'maintenance' : 'structural';
}

export function severityOf(finding: Finding, settings: StructureSettings): Severity {
  return settings.alerts.severity[finding.kind] ?? builtInSeverity(finding);
}

export function outranks(severity: Severity, other: Severity): boolean {
  return SEVERITIES.indexOf(severity) > SEVERITIES.indexOf(other);
}

function builtInSeverity(finding: Finding): Severity {
  switch (finding.kind) {
    case 'crack':
    case 'deflection':
    case 'sag':
    case 'strain-limit':
      return 'critical';
    case 'overload':
      return finding.loadKg / finding.ratedLoadKg > CRITICAL_OVERLOAD ? 'critical' : 'warning';
    case 'fatigue-life':
      return finding.lifeUsed >= 1 ? 'critical' : 'warning';
    case 'sensor-fault':
    case 'silent-logger':
    case 'unexplained':
      return 'warning';
    case 'bad-pass':
      return 'info';
  }
}

/** How bad a finding is, comparable within its kind. Maintenance findings have no size. */
export function magnitudeOf(finding: Finding): number {
  if ('change' in finding) return Math.abs(finding.change);
  if ('sizeMm' in finding) return Math.abs(finding.sizeMm);
  if ('peakMicrostrain' in finding) return Math.abs(finding.peakMicrostrain);
  if ('loadKg' in finding) return finding.loadKg;
  return 'lifeUsed' in finding ? finding.lifeUsed : 0;
}

export function grewMarkedly(reference: Finding, finding: Finding): boolean {
  if (finding.kind === 'crack' && reference.kind === 'crack' && finding.severed && !reference.severed) return true;
  // A gauge that stops responding may be on a severed member, whatever was wrong with it before.
  if ('fault' in finding && 'fault' in reference) return finding.fault === 'dead' && reference.fault !== 'dead';
  const estimated = 'change' in finding || 'sizeMm' in finding;
  return magnitudeOf(finding) > magnitudeOf(reference) * MARKED_GROWTH[estimated ? 'estimate' : 'peak'];
}
