import { survey } from './explain.js';
import { horizonOf, latest } from './horizons.js';
import { extendBaseline } from './learning.js';
import { sumOf } from './matrix.js';
import { hasGauges } from './segment.js';
import type { CrackState, Watch } from './state.js';
import { suspectsIn } from './suspects.js';

/** A baseline that closed by itself goes on growing until it has this many loadings, or this time has passed. */
const MATURE_LOADINGS = 60;
const MATURING_MS = 4 * 3_600_000;
/** Steps are taken in only after this many more have been judged, so that a change in them has had time to show. */
const DELAY_STEPS = 24;
/** They are taken in once they add this share to the baseline's load... */
const GROWTH = 0.5;
/** ...and only if no gauge has come this close to its margin. */
const CALM_SHARE = 0.6;

/**
 * A baseline closes early so that watching starts soon, which leaves wide margins. This narrows them with the calm data
 * that follows. It stops for good at the first suspicion, and within hours, so that slow growth is not learned away.
 */
export function matureBaseline(state: CrackState, watch: Watch, minChange: number): void {
  const { baseline, recent, maturingSinceMs } = watch;
  if (maturingSinceMs === undefined) return;
  const suspected = watch.suspiciousStep !== undefined || state.findings.length > 0;
  if (
    suspected ||
    baseline.onePattern ||
    baseline.loadings >= MATURE_LOADINGS ||
    state.latestMs - maturingSinceMs > MATURING_MS
  ) {
    watch.maturingSinceMs = undefined;
    return;
  }
  const aged = recent.slice(0, -latest(recent, DELAY_STEPS).length).map(({ segment }) => segment);
  const added = aged.filter((segment) => hasGauges(segment, baseline.gauges));
  if (sumOf(added, ({ load }) => load) < GROWTH * baseline.load) return;
  const whole = horizonOf(recent);
  const { steady } = survey(baseline, whole.segment, minChange);
  if (steady.some(({ change, margin }) => Math.abs(change) > CALM_SHARE * margin)) return;
  if (suspectsIn(baseline, whole, [], minChange).length > 0) return;
  watch.baseline = extendBaseline(baseline, added);
  watch.recent = recent.slice(aged.length);
  watch.archive = watch.archive.filter(({ fromMs }) => fromMs >= watch.baseline.toMs);
  state.version++;
}
