import type { Baseline } from './baseline.js';
import { briskness, capLoad, mergeToKeep, type Segment } from './segment.js';
import type { Watch } from './state.js';

/** Loads have another pace if their `briskness` differs by more than this. */
const OTHER_PACE = 0.25;
/** More slow steps than this are a queue of many vehicles, and are judged one by one. */
const QUEUE_STEPS = 60;
/** Each step at the usual pace leaves this share of them, so that a queue may move on for a moment. */
const QUEUE_MEMORY = { kept: 0.5, mostSteps: 4 * QUEUE_STEPS };
/** So few slow steps cannot pass for many loadings, and are judged one by one. */
const SHORT_CRAWL_STEPS = 2;
/** A longer crawl weighs this much of a typical loaded block, since it is seldom an ordinary vehicle. */
const CRAWL_LOAD = 0.25;

export function hasOtherPace(baseline: Baseline, segment: Segment): boolean {
  return Math.abs(briskness(segment) - baseline.briskness) > OTHER_PACE;
}

/**
 * Takes a step, and gives those that are ready to be judged. An abnormal load that crawls over a bridge, off the usual
 * lanes, loads as many blocks as dozens of crossings do. It is one loading, so its steps are gathered into one.
 */
export function gatherCrawl(watch: Watch, step: Segment): Segment[] {
  const { baseline, crawl, slowSteps = 0 } = watch;
  const slow = !baseline.onePattern && baseline.briskness - briskness(step) > OTHER_PACE;
  watch.slowSteps = slow ? Math.min(slowSteps + 1, QUEUE_MEMORY.mostSteps) : Math.floor(QUEUE_MEMORY.kept * slowSteps);
  if (!slow || slowSteps >= QUEUE_STEPS) return [...endCrawl(watch), step];
  const steps = (crawl?.steps ?? 0) + 1;
  const parts = [...(crawl?.parts ?? []), step];
  watch.crawl = { steps, parts: steps > SHORT_CRAWL_STEPS ? [mergeToKeep(parts)] : parts };
  return [];
}

export function endCrawl(watch: Watch): Segment[] {
  const { baseline, crawl } = watch;
  watch.crawl = undefined;
  if (!crawl) return [];
  return crawl.steps > SHORT_CRAWL_STEPS ? [capLoad(crawl.parts[0], CRAWL_LOAD * baseline.blockLoad)] : crawl.parts;
}
