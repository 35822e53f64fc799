import type { BaselineAction, DetectorContext, Outcome } from '../../model/messages.js';
import { fitBaseline, MIN_FOLDS } from './baseline.js';
import { endRecord } from './detector.js';
import { createLearning, extendBaseline, fitLoaded } from './learning.js';
import { reportBaseline } from './report.js';
import { endFindings } from './revise.js';
import { hasGauges, type Segment, withoutGauge } from './segment.js';
import { type CrackState, startWatch } from './state.js';
import { endUnexplained } from './unexplained.js';

/** Why a command changed nothing, or undefined if it was carried out. */
type Refusal = string | undefined;

const STILL_LEARNING = 'The baseline is still being learned. Close it first.';

/** Carries out an operator's command on the baseline. */
export function commandBaseline(state: CrackState, action: BaselineAction, context: DetectorContext): Outcome {
  const before = reportBaseline(state);
  const refused = carryOut(state, action, context);
  if (refused) return { refused };
  endUnexplained(state, context);
  return { before, after: reportBaseline(state) };
}

function carryOut(state: CrackState, action: BaselineAction, context: DetectorContext): Refusal {
  if (action.action === 'close') return close(state, context);
  if (action.action === 'extend') return extend(state, action.fromMs, action.toMs);
  if (action.action === 'redo' && action.channel !== undefined) return redoGauge(state, action.channel, context);
  endFindings(state, context, state.findings);
  state.block = undefined;
  state.phase = { learning: createLearning(action.action === 'open') };
  return undefined;
}

function close(state: CrackState, context: DetectorContext): Refusal {
  if (state.phase.watch) return 'The baseline is already closed. Extend it or redo it.';
  endRecord(state, context);
  // Its last block may have completed it.
  if (!state.phase.learning) return undefined;
  const baseline = fitLoaded(state.phase.learning.segments);
  if (!baseline) {
    return `The baseline needs at least ${MIN_FOLDS} crossings, lifts or 10 s spells of load, seen by two sound gauges. Send more data first.`;
  }
  startWatch(state, baseline);
  return undefined;
}

function extend(state: CrackState, fromMs: number, toMs: number): Refusal {
  const { watch } = state.phase;
  if (!watch) return STILL_LEARNING;
  if (state.findings.length > 0) {
    return `A crack finding is active on ${state.findings[0].channel}, and the baseline never learns during one. After a repair, redo the baseline.`;
  }
  const isConfirmed = (segment: Segment): boolean =>
    segment.fromMs >= fromMs && segment.toMs <= toMs && hasGauges(segment, watch.baseline.gauges);
  const confirmed = watch.archive.filter(isConfirmed);
  if (confirmed.length === 0) {
    return 'No stored loading with all gauges sound lies wholly within that period. Older data is kept in longer pieces, so choose a longer or more recent period.';
  }
  const rest = watch.archive.filter((segment) => !isConfirmed(segment));
  startWatch(state, extendBaseline(watch.baseline, confirmed), rest);
  return undefined;
}

/** Forgets one gauge. It joins again from the data that follows, while the others keep watching. */
function redoGauge(state: CrackState, channel: string, context: DetectorContext): Refusal {
  const gauge = state.channels.indexOf(channel);
  if (gauge < 0) return `There is no sound gauge named ${JSON.stringify(channel)}. Check the name.`;
  const { watch } = state.phase;
  if (!watch) return 'The baseline is still being learned. Redo all of it instead.';
  const forget = (segments: Segment[]): Segment[] => segments.map((segment) => withoutGauge(segment, gauge));
  const baseline = fitBaseline(forget(watch.baseline.folds));
  if (!baseline) return 'Too few gauges would be left to keep watching. Redo the whole baseline instead.';
  endFindings(
    state,
    context,
    state.findings.filter((finding) => finding.channel === channel),
  );
  state.block = undefined;
  startWatch(state, baseline, forget(watch.archive));
  return undefined;
}
