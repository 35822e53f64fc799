import type { CrackFinding } from '../../model/findings/crack.js';
import type { Baseline } from './baseline.js';
import { createLearning, type Learning } from './learning.js';
import type { Segment } from './segment.js';

/** Recent loading that was familiar enough to judge. Older steps are merged, so an hour fits in some twenty. */
export interface Span {
  segment: Segment;
  steps: number;
}

/** Judging against one version of the baseline. */
export interface Watch {
  baseline: Baseline;
  /** Light blocks, gathered until they hold enough load to count as a step. */
  pending?: Segment;
  recent: Span[];
  /** Steps since the baseline closed: all of them, those that entered `recent`, and those that led to a verdict. */
  steps: { seen: number; familiar: number; judged: number };
  /** The share of the latest steps that led to no verdict. */
  doubt: number;
  lastJudgedMs?: number;
  /** True if some horizon has not been judged since the last step. */
  behind: boolean;
  /** All loading since the baseline closed, coarser with age, for an operator to extend the baseline with. */
  archive: Segment[];
  /** Data for gauges that the baseline lacks, because they were faulty, new or replaced. */
  joining?: Learning;
  scoredMs: number;
}

export interface CrackState {
  /** Every gauge seen so far. Its place here is its number. */
  channels: string[];
  /** When each gauge that has stopped responding did so. */
  unresponsiveSinceMs: Map<string, number>;
  block?: Segment;
  latestMs: number;
  /** The number of baselines closed or altered so far. */
  version: number;
  phase: { learning: Learning; watch?: undefined } | { watch: Watch; learning?: undefined };
  /** The active findings. */
  findings: CrackFinding[];
}

export function createCrackState(): CrackState {
  return {
    channels: [],
    unresponsiveSinceMs: new Map(),
    latestMs: 0,
    version: 0,
    phase: { learning: createLearning(false) },
    findings: [],
  };
}

/** Puts a new version of the baseline in force. */
export function startWatch(state: CrackState, baseline: Baseline, archive: Segment[] = []): void {
  state.version++;
  const steps = state.phase.watch?.steps ?? { seen: 0, familiar: 0, judged: 0 };
  state.phase = { watch: { baseline, recent: [], steps, doubt: 0, behind: false, archive, scoredMs: state.latestMs } };
}

/** The name of the gauge at a place in the baseline. */
export function channelAt(state: CrackState, baseline: Baseline, place: number): string {
  return state.channels[baseline.gauges[place]];
}

/** The places in the baseline of the gauges with an active finding. */
export function crackedPlaces(state: CrackState, baseline: Baseline): number[] {
  return state.findings.map(({ channel }) => baseline.gauges.indexOf(state.channels.indexOf(channel)));
}
