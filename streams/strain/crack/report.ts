import type { StructureSettings } from '../../model/settings/index.js';
import type { Status } from '../../model/status.js';
import { type PairEvidence, type PairPlot, pairEvidence, rounded } from './evidence.js';
import type { Span } from './horizons.js';
import type { ChangePoint } from './points.js';
import { type Scored, scoredSpans, scoreGauges } from './scores.js';
import { type CrackState, sceneOf, type Watch } from './state.js';
import { MAX_DOUBT } from './watch.js';

export interface BaselineReport {
  /** The version in force, or the one being learned. */
  version: number;
  phase: 'learning' | 'closed';
  /** From 0 to 1. While learning it is an estimate, since the loading to come is not known. */
  progress: number;
  /** True if it goes on learning until an operator closes it. */
  heldOpen: boolean;
  fromMs: number | null;
  toMs: number | null;
  /** Gauges that the closed baseline lacks. Each joins once it has been sound for long enough. */
  joining: string[];
}

export interface GaugeReport {
  channel: string;
  /** The smallest change that would be found. Null at a blind spot, without a baseline, and while set aside. */
  detectableChange: number | null;
  /** The recent response over the baseline response, less one. */
  change: number | null;
  /** How well the logistic regression tells baseline from now, for the gauge and its virtual partner. */
  accuracy: number | null;
}

export interface CrackReport {
  /** The recent state. */
  status: Status;
  /** Why `status` is unknown. */
  reason?: string;
  /** Whether enough of everything since the baseline could be judged to say that it holds no change. */
  judged: boolean;
  baseline: BaselineReport;
  gauges: GaugeReport[];
}

/** `plotPair` and `pairAccuracies` fit any real pair from this. */
export interface CrackEvidence extends PairEvidence {
  /** Each gauge against its virtual partner, which is the pair that decides unless precedents are sharper. Null while it is set aside. */
  virtual: (PairPlot | null)[];
}

/** With no loading for this long, the last verdict is too old to repeat. */
const IDLE_MS = 30 * 60_000;
/** A record counts as judged when its judged steps are more than this share of its doubted ones. */
const MIN_JUDGED_SHARE = 1 / 3;

export function reportCracks(state: CrackState, settings: StructureSettings): CrackReport {
  const { watch } = state.phase;
  const scores = new Map(watch && scoreGauges(state, watch, settings).map((score) => [score.channel, score]));
  const sighted = [...scores.values()].some(({ detectableChange }) => detectableChange !== undefined);
  const reason = state.findings.length > 0 ? undefined : (whyUnknown(state, sighted) ?? whyUnsure(scores.values()));
  return {
    status: state.findings.length > 0 ? 'change' : reason ? 'unknown' : 'no-change',
    reason,
    judged: watch !== undefined && sighted && watch.steps.judged > MIN_JUDGED_SHARE * watch.steps.doubted,
    baseline: reportBaseline(state),
    gauges: state.channels.map((channel) => {
      const { detectableChange = null, change = null, accuracy = null } = scores.get(channel) ?? {};
      return { channel, detectableChange, change, accuracy };
    }),
  };
}

/** The points behind the scores. Undefined without a baseline. */
export function reportEvidence(state: CrackState, settings: StructureSettings): CrackEvidence | undefined {
  const { watch } = state.phase;
  if (!watch) return undefined;
  const spans = scoredSpans(state, watch);
  return {
    ...pairEvidence(sceneOf(state, watch, settings), spans),
    virtual: scoreGauges(state, watch, settings).map((score) => plotVirtual(watch, score, spans)),
  };
}

export function reportBaseline({ phase, version, channels, latestMs }: CrackState): BaselineReport {
  if (phase.learning) {
    const { progress, heldOpen, fromMs = null } = phase.learning;
    const toMs = fromMs === null ? null : latestMs;
    return { version: version + 1, phase: 'learning', progress, heldOpen, fromMs, toMs, joining: [] };
  }
  const { fromMs, toMs, gauges } = phase.watch.baseline;
  const joining = channels.filter((_, gauge) => !gauges.includes(gauge));
  return { version, phase: 'closed', progress: 1, heldOpen: false, fromMs, toMs, joining };
}

function whyUnknown({ channels, phase: { watch }, latestMs }: CrackState, sighted: boolean): string | undefined {
  if (channels.length < 2) return 'Finding a crack takes at least two sound gauges.';
  if (!watch) return 'The baseline is still being learned.';
  if (!sighted) return 'No sound gauge can be predicted from the others well enough to show a change.';
  if (watch.doubt > MAX_DOUBT || (watch.doubt > 0 && watch.lastJudgedMs === undefined)) {
    return 'The gauges do not relate as they did in the baseline, and no few of them account for it. This is a load pattern that the baseline never saw, or widespread damage. If the structure is confirmed healthy, extend the baseline with this period.';
  }
  if (watch.lastJudgedMs === undefined) return 'There has been too little loading since the baseline to judge.';
  if (latestMs - watch.lastJudgedMs > IDLE_MS) return 'There has been too little loading lately to judge.';
  return undefined;
}

function whyUnsure(scores: Iterable<Scored>): string | undefined {
  const moved = [...scores].filter(({ plainlyMoved }) => plainlyMoved).map(({ channel }) => channel);
  if (moved.length === 0) return undefined;
  return `The latest loads show a change at ${moved.join(', ')}, which cannot yet be put down to a member.`;
}

function plotVirtual({ baseline }: Watch, { place, virtual }: Scored, spans: Span[]): PairPlot | null {
  if (!virtual) return null;
  const { points, accuracy, boundary } = virtual;
  const plot = (changes: ChangePoint[], rows: (i: number) => number): number[][] =>
    changes.map(({ change, weight }, i) => [1, 1 + change].map((gain) => rounded(gain * Math.sqrt(weight / rows(i)))));
  const heldOut = baseline.heldOut[place].points;
  return {
    baseline: plot(heldOut, (i) => baseline.folds[i]?.rows ?? baseline.rows / heldOut.length),
    current: plot(points, (i) => spans[i].segment.rows),
    accuracy,
    slope: Number.isNaN(boundary) ? null : 1 + boundary,
  };
}
