import type { DeflectionReport } from '../../streams/deflection/stage.js';
import { combineStatus, type Status } from '../../streams/model/status.js';
import type { StrainReport } from '../../streams/strain/stage.js';

/** What can be said of a whole record, findings aside. A stage's own status speaks only of its latest data. */
export interface Verdict {
  status: Status;
  reason?: string;
}

const unknown = (reason: string): Verdict => ({ status: 'unknown', reason });

export function strainVerdict({ crack }: StrainReport, refusal: string | undefined): Verdict {
  if (crack.judged) return { status: 'no-change' };
  if (refusal) return unknown(`The baseline files were not enough. ${refusal}`);
  if (crack.baseline.phase === 'learning' && crack.gauges.length > 1) {
    return unknown('The record is too short to hold its own baseline. Pass --baseline.');
  }
  return unknown(crack.reason ?? 'Too little of the record could be judged.');
}

export function deflectionVerdict(report: DeflectionReport, refusal: string | undefined): Verdict {
  if (report.unjudgedSag) return unknown(report.unjudgedSag);
  if (report.detectableMm !== undefined) return { status: 'no-change' };
  if (refusal) return unknown(`The baseline passes were not enough. ${refusal}`);
  if (report.baseline.closed) return unknown('No pass could be judged against the baseline.');
  return unknown(`The first ${report.baseline.neededPasses} passes are the baseline. Give more, or pass --baseline.`);
}

export function combineVerdicts(verdicts: readonly Verdict[]): Verdict {
  const status = combineStatus(verdicts.map((verdict) => verdict.status));
  return { status, reason: verdicts.find((verdict) => verdict.status === status)?.reason };
}
