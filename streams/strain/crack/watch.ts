import { crackScore } from '../../model/measurements/crack.js';
import { point } from '../../model/measurements/define.js';
import type { DetectorContext } from '../../model/messages.js';
import { explain } from './explain.js';
import { raiseFindings } from './findings.js';
import { type Horizon, horizonsOf, MIN_STEPS, remember } from './horizons.js';
import { inquire } from './inquiry.js';
import { joinGauges } from './joining.js';
import { IDLE_SHARE, isIdle } from './learning.js';
import { matureBaseline } from './maturing.js';
import { endCrawl, gatherCrawl } from './pace.js';
import { followFindings } from './revise.js';
import { scoreGauges } from './scores.js';
import { briskness, capLoad, compact, mergeToKeep, type Segment, segmentsToKeep } from './segment.js';
import { type CrackState, sceneOf, type Watch } from './state.js';
import { inquireIntoSudden, maySuddenlyHaveChanged } from './sudden.js';
import { suspectsIn } from './suspects.js';
import { followUnexplained } from './unexplained.js';
import { noteVibration } from './vibration.js';

/** Blocks are gathered into a step until they hold this share of a typical loaded block. */
const STEP_LOAD = 0.25;
/** A triggered record is surely a loading of its own, so it counts for more than a step of continuous data. */
const RECORD_LOADINGS = 1.5;
/** For this many steps after a suspicion, every horizon is judged at every other step. */
const SUSPICION_STEPS = 8;
/** Doubt reaches this after some 55 steps without a verdict. It may well last, so from then on that is done less often. */
const STALE_DOUBT = 0.9999;
/** One gauge in this many may be restless, short of a change, without casting doubt on the verdict. */
const GAUGES_PER_RESTLESS = 8;
const MAX_RESTLESS = 2;
/** The weight of the latest step in `doubt`. */
const DOUBT_RATE = 0.15;
/** Below this, there has been no doubt lately. */
const CALM_DOUBT = 0.05;
/** Above this, the status is unknown. */
export const MAX_DOUBT = 0.6;
const SCORE_INTERVAL_MS = 300_000;

/** Takes one block of data after the baseline. */
export function watchBlock(state: CrackState, watch: Watch, block: Segment, context: DetectorContext): void {
  const { blockLoad } = watch.baseline;
  if (isIdle(block) || block.load < IDLE_SHARE * blockLoad || noteVibration(watch, block)) {
    state.unbrokenSinceMs = block.toMs;
    return;
  }
  // Under one load pattern every loading is the same precedent.
  if (watch.baseline.onePattern) block.swings = undefined;
  const step = watch.pending ? mergeToKeep([watch.pending, block]) : block;
  watch.pending = step.load < STEP_LOAD * blockLoad ? step : undefined;
  if (watch.pending) return;
  archive(watch, step);
  for (const ready of gatherCrawl(watch, step)) watchStep(state, watch, ready, context);
}

/** Judges a crawl that the end of a record has cut short. */
export function finishCrawl(state: CrackState, watch: Watch, context: DetectorContext): void {
  for (const step of endCrawl(watch)) watchStep(state, watch, step, context);
}

function watchStep(state: CrackState, watch: Watch, step: Segment, context: DetectorContext): void {
  // The step before it may have completed a new version of the baseline.
  if (state.phase.watch !== watch) return;
  const judged = judgeStep(state, watch, capLoad(step, watch.baseline.blockLoad), context);
  if (judged === undefined) return;
  watch.doubt += DOUBT_RATE * (Number(!judged) - watch.doubt);
  watch.steps[judged ? 'judged' : 'doubted']++;
  followUnexplained(state, step, judged, context);
  if (!judged) return;
  watch.lastJudgedMs = step.toMs;
  if (step.toMs - watch.scoredMs >= SCORE_INTERVAL_MS) emitScores(state, watch, context);
  matureBaseline(state, watch, context.settings.crack.minChange);
  if (state.findings.length === 0) joinGauges(state, watch, step);
}

/** Long horizons are judged only now and then while data flows. This judges them all. */
export function judgeEveryHorizon(state: CrackState, watch: Watch, context: DetectorContext): void {
  if (!watch.behind) return;
  watch.behind = false;
  for (const horizon of horizonsOf(watch.recent)) judgeHorizon(state, watch, horizon, context);
}

/** Whether the step led to a verdict. Undefined while there are too few steps to say. */
function judgeStep(state: CrackState, watch: Watch, step: Segment, context: DetectorContext): boolean | undefined {
  const { known } = sceneOf(state, watch, context.settings);
  const loadings = watch.newRecord ? RECORD_LOADINGS : briskness(step);
  watch.newRecord = false;
  const { minChange } = context.settings.crack;
  const { familiar, moved, steady } = explain(watch.baseline, step, known, minChange);
  if (!familiar) return false;
  remember(watch.recent, step, loadings);
  const number = ++watch.steps.familiar;
  const sinceSuspicion = (): number => number - (watch.suspiciousStep ?? -Infinity);
  const period = watch.doubt > STALE_DOUBT ? SUSPICION_STEPS : 2;
  const eager = number % period === 0 && sinceSuspicion() <= SUSPICION_STEPS;
  watch.behind = !eager;
  // A change that the shortest horizon could prove shows in each of its steps.
  const calm = moved.length === 0 && watch.doubt < CALM_DOUBT && !watch.baseline.onePattern;
  const horizons = horizonsOf(watch.recent, eager ? 0 : number, calm);
  const verdicts = horizons.map((horizon) => judgeHorizon(state, watch, horizon, context));
  if (watch.recent.length < MIN_STEPS) return undefined;
  if (moved.length === 0 && maySuddenlyHaveChanged(watch.baseline, steady, minChange))
    judgeSudden(state, watch, context);
  // A change that is seen, but cannot be put down to a member, is no ground to say that there is none.
  return (calm || verdicts[0]) && (state.findings.length > 0 || sinceSuspicion() >= period);
}

/** False if gauges moved in a way that is neither a finding nor negligible. */
function judgeHorizon(state: CrackState, watch: Watch, horizon: Horizon, context: DetectorContext): boolean {
  const scene = sceneOf(state, watch, context.settings);
  const accounted = state.findings
    .flatMap((finding) => [finding, ...finding.neighbours])
    .map(({ channel }) => scene.channels.indexOf(channel))
    .filter((place) => place >= 0);
  const inquiry = inquire(
    scene,
    horizon,
    suspectsIn(watch.baseline, horizon, accounted, context.settings.crack.minChange),
  );
  const { explanation, movers, channels } = inquiry;
  if (movers.length === 0) return explanation.familiar;
  const active = state.findings.length;
  followFindings(state, inquiry, context);
  // Longer horizons would go on showing a change that has ended.
  if (active > 0 && state.findings.length === 0) watch.recent = [...horizon.spans];
  if (raiseFindings(state, inquiry, context)) emitScores(state, watch, context);
  if (state.findings.length > 0) return true;
  const suspicious = movers.some(({ changed }) => changed);
  if (suspicious) watch.suspiciousStep = watch.steps.familiar;
  return !suspicious && movers.length <= Math.min(MAX_RESTLESS, channels.length / GAUGES_PER_RESTLESS);
}

function judgeSudden(state: CrackState, watch: Watch, context: DetectorContext): void {
  if (state.findings.length > 0) return;
  const inquiry = inquireIntoSudden(sceneOf(state, watch, context.settings), state.unbrokenSinceMs ?? state.latestMs);
  if (inquiry && raiseFindings(state, inquiry, context)) emitScores(state, watch, context);
}

function archive(watch: Watch, step: Segment): void {
  watch.archive.push(step);
  const spanOverAge = (a: Segment, b: Segment): number => (b.toMs - a.fromMs) / (step.toMs - b.fromMs);
  compact(watch.archive, segmentsToKeep(step.gauges.length), spanOverAge);
}

function emitScores(state: CrackState, watch: Watch, { settings, emit }: DetectorContext): void {
  watch.scoredMs = state.latestMs;
  for (const { channel, accuracy, change, detectableChange } of scoreGauges(state, watch, settings)) {
    emit({ type: 'point', point: point(crackScore, state.latestMs, { accuracy, change, detectableChange }, channel) });
  }
}
