import type { CrackFinding } from '../../model/findings/crack.js';
import type { StructureSettings } from '../../model/settings/index.js';
import type { Baseline } from './baseline.js';
import type { Span } from './horizons.js';
import type { Scene } from './inquiry.js';
import { createLearning, type Learning } from './learning.js';
import type { Segment } from './segment.js';
import type { Levels } from './swings.js';
import type { UnexplainedSpell } from './unexplained.js';

/** Judging against one version of the baseline. */
export interface Watch {
  baseline: Baseline;
  /** Light blocks, gathered until they hold enough load to count as a step. */
  pending?: Segment;
  /** Steps far slower than the baseline's, gathered until they end. */
  crawl?: { steps: number; parts: Segment[] };
  /** How many such steps there have been lately. */
  slowSteps?: number;
  recent: Span[];
  /** Steps since the baseline closed that entered `recent`, that led to a verdict, and that left doubt. */
  steps: { familiar: number; judged: number; doubted: number };
  /** The share of the latest steps that left doubt. */
  doubt: number;
  /** The share of the latest loaded blocks that looked like vibration alone. */
  shakenShare?: number;
  lastJudgedMs?: number;
  /** The last of the familiar steps at which a gauge had changed that is not yet named. */
  suspiciousStep?: number;
  /** True if some horizon has not been judged since the last step. */
  behind: boolean;
  /** True from a gap in the data until the next step. */
  newRecord: boolean;
  /** All loading since the baseline closed, coarser with age, for an operator to extend the baseline with. */
  archive: Segment[];
  /** Data for gauges that the baseline lacks, because they were faulty, new or replaced. */
  joining?: Learning;
  /** When the baseline closed by itself, for as long as it may still grow. */
  maturingSinceMs?: number;
  /** When scores were last emitted. */
  scoredMs: number;
}

export interface CrackState {
  /** Every gauge seen so far. Its place here is its number. */
  channels: string[];
  /** When each gauge that has stopped responding did so. */
  unresponsiveSinceMs: Map<string, number>;
  block?: Segment;
  levels?: Levels;
  latestMs: number;
  /** Since when there has been no gap, nor an idle block while watching. Absent until the first window. */
  unbrokenSinceMs?: number;
  /** The number of baselines closed or altered so far. */
  version: number;
  phase: { learning: Learning; watch?: undefined } | { watch: Watch; learning?: undefined };
  /** The active findings. */
  findings: CrackFinding[];
  unexplained?: UnexplainedSpell;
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
export function startWatch(state: CrackState, baseline: Baseline, archive: Segment[] = []): Watch {
  state.version++;
  const { steps = { familiar: 0, judged: 0, doubted: 0 }, lastJudgedMs } = state.phase.watch ?? {};
  const watch = {
    baseline,
    recent: [],
    steps,
    doubt: 0,
    lastJudgedMs,
    behind: false,
    newRecord: false,
    archive,
    scoredMs: state.latestMs,
  };
  state.phase = { watch };
  return watch;
}

export function sceneOf(state: CrackState, { baseline, recent }: Watch, settings: StructureSettings): Scene {
  const channels = baseline.gauges.map((gauge) => state.channels[gauge]);
  return {
    baseline,
    channels,
    known: state.findings.map(({ channel }) => channels.indexOf(channel)),
    recent,
    settings,
  };
}
