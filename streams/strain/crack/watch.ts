import { crackScore } from '../../model/measurements/crack.js';
import { point } from '../../model/measurements/define.js';
import type { DetectorContext } from '../../model/messages.js';
import { explain } from './explain.js';
import { reviseFindings } from './findings.js';
import { dueHorizons, type Horizon, remember } from './horizons.js';
import { joinGauges } from './joining.js';
import { IDLE_SHARE } from './learning.js';
import { scoreGauges } from './scores.js';
import { capLoad, compact, merge, type Segment, segmentsToKeep } from './segment.js';
import { type CrackState, crackedPlaces, type Watch } from './state.js';

/** Blocks are gathered into a step until they hold this share of a typical loaded block. */
const STEP_LOAD = 0.25;
/** The weight of the latest step in `doubt`. */
const DOUBT_RATE = 0.15;
/** Above this, the status is unknown. */
export const MAX_DOUBT = 0.6;
const SCORE_INTERVAL_MS = 300_000;

/** Takes one block of data after the baseline. */
export function watchBlock(state: CrackState, watch: Watch, block: Segment, context: DetectorContext): void {
  const { baseline } = watch;
  if (block.load < IDLE_SHARE * baseline.blockLoad) return;
  watch.pending = watch.pending ? merge([watch.pending, block]) : block;
  if (watch.pending.load < STEP_LOAD * baseline.blockLoad) return;
  const step = watch.pending;
  watch.pending = undefined;
  archive(watch, step);
  watch.steps.seen++;
  const judged = judgeStep(state, watch, capLoad(step, baseline.blockLoad), context);
  if (judged !== undefined) watch.doubt += DOUBT_RATE * (Number(!judged) - watch.doubt);
  if (!judged) return;
  watch.steps.judged++;
  watch.lastJudgedMs = step.toMs;
  if (step.toMs - watch.scoredMs >= SCORE_INTERVAL_MS) emitScores(state, watch, context);
  if (state.findings.length === 0) joinGauges(state, watch, step);
}

/** Long horizons are judged only now and then while data flows. This judges them all. */
export function judgeEveryHorizon(state: CrackState, watch: Watch, context: DetectorContext): void {
  if (!watch.behind) return;
  watch.behind = false;
  for (const horizon of dueHorizons(watch.recent, 0)) judgeHorizon(state, watch, horizon, context);
}

/** Whether the step led to a verdict; undefined while there are too few steps to say. */
function judgeStep(state: CrackState, watch: Watch, step: Segment, context: DetectorContext): boolean | undefined {
  const known = crackedPlaces(state, watch.baseline);
  if (!explain(watch.baseline, step, known, context.settings.crack.minChange).familiar) return false;
  remember(watch.recent, step);
  watch.steps.familiar++;
  watch.behind = true;
  const findings = state.findings.length;
  const verdicts = dueHorizons(watch.recent, watch.steps.familiar).map((horizon) =>
    judgeHorizon(state, watch, horizon, context),
  );
  if (state.findings.length !== findings) emitScores(state, watch, context);
  return verdicts[0];
}

/** False if gauges moved in a way that is neither a finding nor negligible. */
function judgeHorizon(state: CrackState, watch: Watch, horizon: Horizon, context: DetectorContext): boolean {
  const known = crackedPlaces(state, watch.baseline);
  const explanation = explain(watch.baseline, horizon.total, known, context.settings.crack.minChange);
  if (!explanation.familiar) return false;
  if (explanation.moved.length === 0 && state.findings.length === 0) return true;
  reviseFindings(state, watch, horizon, explanation, context);
  return state.findings.length > 0 || explanation.moved.length <= 1;
}

function archive(watch: Watch, step: Segment): void {
  watch.archive.push(merge([step]));
  const spanOverAge = (a: Segment, b: Segment): number => (b.toMs - a.fromMs) / (step.toMs - b.fromMs);
  compact(watch.archive, segmentsToKeep(step.gauges.length), spanOverAge);
}

function emitScores(state: CrackState, watch: Watch, { settings, emit }: DetectorContext): void {
  watch.scoredMs = state.latestMs;
  for (const { channel, ...fields } of scoreGauges(state, watch, settings)) {
    const { accuracy, change, detectableChange } = fields;
    emit({ type: 'point', point: point(crackScore, state.latestMs, { accuracy, change, detectableChange }, channel) });
  }
}
