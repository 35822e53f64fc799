import type { DeflectionFinding, SagFinding } from '../model/findings/deflection.js';
import type { Status } from '../model/status.js';
import { spanOf } from './baseline.js';
import { FEWEST_FOR_SCATTER, leastLimitMm } from './sag.js';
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
  /** Set if any pass of the trend is bent, and the baseline is too short to judge that. */
  unjudgedSag?: string;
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
      spanM: baseline && spanOf(baseline),
    },
    passes,
    badPasses,
    lastPassMs,
    lastBadPass,
    detectableMm,
    defects: state.defects.map(({ finding }) => finding),
    sag: state.sag?.finding,
    sagTrend,
    unjudgedSag: baseline && sagDoubt(sagTrend, spanOf(baseline)),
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
  const doubt = sagDoubt(state.sagTrend.slice(-1), spanOf(baseline));
  return doubt ? { status: 'unknown', reason: doubt } : { status: 'no-change' };
}

/** A bend that no limit could judge is no finding, but it is not "no change" either. */
function sagDoubt(samples: readonly SagSample[], spanM: number): string | undefined {
  const bent = samples.find(
    ({ sagMm, limitMm, corrected }) => limitMm === undefined && Math.abs(sagMm) > leastLimitMm(spanM, corrected),
  );
  if (!bent) return undefined;
  return (
    `A pass is bent by ${Math.abs(bent.sagMm).toFixed(1)} mm, and it takes ${FEWEST_FOR_SCATTER} baseline passes to tell ` +
    'sag from the drift of the gyro. Give that many, or set deflection.sagLimitMm.'
  );
}
