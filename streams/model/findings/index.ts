import { deriveId } from '../ids.js';
import type { CrackFinding, UnexplainedFinding } from './crack.js';
import type { BadPassFinding, DeflectionFinding, SagFinding } from './deflection.js';
import type { FatigueLifeFinding, LoadGaugesFinding, OverloadFinding } from './fatigue.js';
import type { SensorFaultFinding } from './sensor.js';
import type { SilentLoggerFinding, StrainLimitFinding } from './service.js';

export type Finding =
  | CrackFinding
  | DeflectionFinding
  | SagFinding
  | StrainLimitFinding
  | OverloadFinding
  | FatigueLifeFinding
  | SensorFaultFinding
  | LoadGaugesFinding
  | SilentLoggerFinding
  | UnexplainedFinding
  | BadPassFinding;

export type FindingKind = Finding['kind'];

/** The id of a finding, and of the alert that it opens. */
export function findingId(structure: string, finding: Finding): string {
  return deriveId(structure, finding.kind, finding.subject, Math.round(finding.atMs));
}
