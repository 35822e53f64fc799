import type { Alert } from '../../streams/alerts/alert.js';
import type { DeflectionReport } from '../../streams/deflection/report.js';
import type { Curves } from '../../streams/deflection/state.js';
import type { Finding } from '../../streams/model/findings/index.js';
import type { AuditEntry } from '../../streams/model/messages.js';
import type { StructureSettings } from '../../streams/model/settings/index.js';
import type { Status } from '../../streams/model/status.js';
import type { CrackEvidence } from '../../streams/strain/crack/report.js';
import type { StrainReport } from '../../streams/strain/report.js';
import type { Picture } from '../present/picture.js';

export interface ReportedFinding {
  finding: Finding;
  title: string;
  text: string;
  /** A time, a place in the record or a file's name. */
  when: string;
  /** What people did about it. Files have no alerts. */
  alert?: Alert;
  /** The pass that showed it. */
  curves?: Curves;
}

/** Everything that a report says, whether it comes from the service or from files. */
export interface ReportContent {
  structure: string;
  settings: StructureSettings;
  madeMs: number;
  status: Status;
  reason?: string;
  period: string;
  /** What the strain baseline was learned from. */
  baselinePeriod?: string;
  /** False for files, whose charts count seconds of record and passes in place of dates. */
  dated: boolean;
  /** In time order. */
  findings: ReportedFinding[];
  strain?: StrainReport;
  evidence?: CrackEvidence;
  /** The response of each gauge with a crack finding, against its baseline, over time. */
  trends: Map<string, [time: number, change: number][]>;
  deflection?: DeflectionReport;
  picture?: Picture;
  /** Newest first. Files have none. */
  audit?: AuditEntry[];
  /** What was read, assumed and left out. */
  notes: string[];
}
