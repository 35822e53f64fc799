import type { FatigueReport } from '../../streams/fatigue/tracker.js';
import type { Finding } from '../../streams/model/findings/index.js';
import type { Status } from '../../streams/model/status.js';
import type { ChannelReport } from '../../streams/strain/report.js';
import type { FileSummary } from '../adapters/files/summary.js';

export type ListedFinding = Finding & {
  /** The id of the alert that the service opens for the same data. */
  id: string;
  /** Seconds of record since its first sample. Passes have none. */
  atSeconds?: number;
  /** When, by the logger's clock, if the files have dates. */
  time?: string;
  title: string;
  text: string;
};

export interface BaselineUsed {
  source: 'files' | 'start of record';
  /** False if there was too little to learn from. */
  complete: boolean;
  seconds: number;
}

/** What `analyze --json` prints. */
export interface AnalysisDocument {
  status: Status;
  /** Why `status` is unknown. */
  reason?: string;
  findings: ListedFinding[];
  channels: ChannelReport[];
  /** The strain baseline. */
  baseline?: BaselineUsed;
  fatigue?: Omit<FatigueReport, 'gauges'> & { gauges: Omit<FatigueReport['gauges'][number], 'cycles'>[] };
  /** `passes` counts the baseline's and the bad ones too. */
  deflection?: { passes: number; baselinePasses: number; badPasses: number; detectableMm?: number };
  files: (FileSummary & { baseline: boolean })[];
  /** What was assumed. */
  notes: string[];
  /** What was left out. */
  warnings: string[];
}
