import type { StructureSettings } from '../../model/settings/index.js';
import { explain, growthOf, type Reading } from './explain.js';
import { horizonOf, latest, MIN_STEPS, type Span } from './horizons.js';
import { accuracyNeeded, matricesOf, type Scene } from './inquiry.js';
import { marginsToReach, type Separation, separate } from './logistic.js';
import { MAX_MARGIN, typicalMargin } from './margin.js';
import { heldOutPoints, matchGauges, typicalMatchedMargin } from './matching.js';
import { type ChangePoint, changePoints } from './points.js';
import { type CrackState, sceneOf, type Watch } from './state.js';
import { typicalStraying } from './straying.js';
import { weakPlaces } from './suspects.js';
import { MAX_MATCHED_MARGIN } from './trust.js';

/** How one gauge of the baseline stands. It has only its name while it is set aside. */
export interface Scored {
  place: number;
  channel: string;
  /** The smallest change that would be found. Absent at a blind spot. */
  detectableChange?: number;
  change?: number;
  accuracy?: number;
  /** True if the change is well beyond both `detectableChange` and what the scored loads could give by chance. */
  plainlyMoved?: boolean;
  /** The gauge against its virtual partner. */
  virtual?: Separation & { points: ChangePoint[] };
}

/** Scores are for about this many of the latest steps. */
const SCORED_STEPS = 12;
/** A change of just the margin is found half of the time. This much more is found nearly always. */
const SURELY = 1.3;
const PLAINLY = 1.5;

/** The latest spans, but none from before the onset of a finding. */
export function scoredSpans(state: CrackState, watch: Watch): Span[] {
  if (watch.recent.length < MIN_STEPS) return [];
  const onsetMs = Math.max(...state.findings.map((finding) => finding.onsetMs));
  return latest(watch.recent, SCORED_STEPS).filter(({ segment }) => segment.fromMs > onsetMs);
}

/** Reports are asked for far more often than steps arrive. This only saves work, so it is no part of the state. */
const lastScores = new WeakMap<Watch, { key: string; settings: StructureSettings; scores: Scored[] }>();

/** A score for each gauge of the baseline. */
export function scoreGauges(state: CrackState, watch: Watch, settings: StructureSettings): Scored[] {
  const key = [
    state.version,
    watch.steps.familiar,
    ...state.findings.map(({ channel, atMs }) => channel + atMs),
  ].join();
  const last = lastScores.get(watch);
  if (last?.key === key && last.settings === settings) return last.scores;
  const scores = scoreAnew(state, watch, settings);
  lastScores.set(watch, { key, settings, scores });
  return scores;
}

function scoreAnew(state: CrackState, watch: Watch, settings: StructureSettings): Scored[] {
  const scene = sceneOf(state, watch, settings);
  const { baseline, channels, known } = scene;
  const spans = scoredSpans(state, watch);
  if (spans.length === 0) {
    return channels.map((channel, place) => ({ place, channel, detectableChange: detectable(scene, place, 1) }));
  }
  const { comparison, moved, steady } = explain(baseline, horizonOf(spans).segment, known, settings.crack.minChange);
  const readings = new Map([...moved, ...steady].map((reading) => [reading.place, reading]));
  const matrices = matricesOf(scene, spans);
  return channels.map((channel, place) => {
    const reading = readings.get(place);
    if (!reading) return { place, channel };
    const points = changePoints(comparison, place, matrices);
    const detectableChange = detectable(scene, place, growthOf(baseline, comparison, place));
    const separation = separate(baseline.heldOut[place].points, points, reading.margin);
    // At a blind spot the ratio to the partner means nothing, and would only alarm a reader.
    const change = reading.margin <= MAX_MARGIN ? reading.change : undefined;
    const virtual = { points, ...separation };
    return {
      place,
      channel,
      detectableChange,
      change,
      accuracy: separation.accuracy,
      plainlyMoved: Math.abs(reading.change) > PLAINLY * Math.max(reading.margin, detectableChange ?? Infinity),
      virtual,
      ...byPrecedents(state, scene, reading),
    };
  });
}

/** A finding that only precedents show is scored by them too. */
function byPrecedents(
  { findings }: CrackState,
  { baseline, known, recent, settings }: Scene,
  { place, margin }: Reading,
): Pick<Scored, 'change' | 'accuracy'> {
  const finding = findings[known.indexOf(place)];
  const { minChange } = settings.crack;
  if (!finding || !weakPlaces(baseline, minChange).includes(place)) return {};
  const spans = recent.filter(({ segment }) => segment.fromMs >= finding.onsetMs);
  const [matched] = matchGauges(baseline, spans, [place], known, minChange);
  if (!matched || matched.margin > margin) return {};
  return {
    change: matched.change,
    accuracy: separate(heldOutPoints(baseline, place), matched.points, matched.margin).accuracy,
  };
}

function detectable({ baseline, channels, settings }: Scene, place: number, growth: number): number | undefined {
  const { minChange } = settings.crack;
  const matched = weakPlaces(baseline, minChange).includes(place)
    ? typicalMatchedMargin(baseline, place, minChange)
    : Infinity;
  const margin = Math.min(
    Math.max(minChange, typicalMargin(baseline, place, growth), typicalStraying(baseline, place)),
    matched <= MAX_MATCHED_MARGIN ? matched : Infinity,
  );
  const margins = Math.max(1, marginsToReach(accuracyNeeded(settings, channels[place])));
  return margin <= MAX_MARGIN ? SURELY * margins * margin : undefined;
}
