import type { DeflectionFinding, SagFinding } from '../model/findings/deflection.js';
import type { Status } from '../model/status.js';
import type { Curves, DeflectionState, SagSample } from './state.js';

export interface DeflectionReport {
  status: Status;
  /** Why `status` is unknown. */
  reason?: string;
  baseline: {
    closed: boolean;
    version: number;
    passes: number;
    neededPasses: number;
    progress: number;
    spanM?: number;
  };
  /** Every pass received, the baseline's and the bad ones included. */
  passes: number;
  badPasses: number;
  lastPassMs?: number;
  lastBadPass?: DeflectionState['lastBadPass'];
  /** The smallest pad or dip of 428 mm that the last judged pass would have shown. */
  detectableMm?: number;
  defects: DeflectionFinding[];
  sag?: SagFinding;
  sagTrend: SagSample[];
  modelError?: string;
  curves?: Curves;
}

export function reportDeflection(state: DeflectionState): DeflectionReport {
  const { baseline, passes, badPasses, lastPassMs, lastBadPass, detectableMm, sagTrend, modelError, curves } = state;
  const neededPasses = state.settings.deflection.baselinePasses;
  return {
    ...statusOf(state),
    baseline: {
      closed: baseline !== undefined,
      version: state.baselineVersion,
      passes: baseline?.passes ?? state.held.length,
      neededPasses,
      progress: baseline ? 1 : Math.min(1, state.held.length / neededPasses),
      spanM: baseline && baseline.heightsMm.length * baseline.cellM,
    },
    passes,
    badPasses,
    lastPassMs,
    lastBadPass,
    detectableMm,
    defects: state.defects.map(({ finding }) => finding),
    sag: state.sag?.finding,
    sagTrend,
    modelError,
    curves,
  };
}

function statusOf(state: DeflectionState): Pick<DeflectionReport, 'status' | 'reason'> {
  const { baseline, defects, sag, held, lastJudgedMs, lastBadPass } = state;
  if (defects.length > 0 || sag) return { status: 'change' };
  if (!baseline)
    return { status: 'unknown', reason: `Learning the deflection baseline; passes so far: ${held.length}.` };
  if (lastJudgedMs === undefined) return { status: 'unknown', reason: 'No pass has been judged against the baseline.' };
  if (lastBadPass && lastBadPass.timeMs > lastJudgedMs) {
    return { status: 'unknown', reason: `The latest pass could not be judged: ${lastBadPass.reason}.` };
  }
  return { status: 'no-change' };
}
