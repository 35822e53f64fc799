import { type StructureSettings, settingsOfGauge } from '../../model/settings/index.js';
import type { Baseline, ChangePoint } from './baseline.js';
import { type Explanation, explain, marginOf, type Reading } from './explain.js';
import { latest, MIN_STEPS } from './horizons.js';
import { marginsToReach, type Separation, separate } from './logistic.js';
import { responseIn } from './partners.js';
import { merge, type Segment, toMatrix } from './segment.js';
import { type CrackState, channelAt, crackedPlaces, type Watch } from './state.js';

export interface GaugeScore {
  channel: string;
  /** The smallest change that would be found. Absent at a blind spot, and while the gauge is set aside. */
  detectableChange?: number;
  /** The recent response over the baseline response, less one. */
  change?: number;
  /** How well the logistic regression tells baseline from now, for the gauge and its virtual partner. */
  accuracy?: number;
}

/** Scores are for about this many of the latest steps. */
const SCORED_STEPS = 12;
/** `detectableChange` holds after this many typical loaded blocks. */
const DETECTABLE_AFTER_BLOCKS = 48;
/** A change of just the margin is found half of the time. This much more is found nearly always. */
const SURELY = 1.3;

export function accuracyNeeded(settings: StructureSettings, channel: string): number {
  return settingsOfGauge(settings, channel).crack.accuracy ?? settings.crack.accuracy;
}

/** A gauge's change against its partner in each of some segments, given as matrices. */
export function changePoints({ comparison }: Explanation, place: number, matrices: Float64Array[]): ChangePoint[] {
  return matrices.map((matrix) => {
    const { change, partnerSquares } = responseIn(comparison, place, matrix);
    return { change, weight: partnerSquares };
  });
}

export function separateFromBaseline(baseline: Baseline, reading: Reading, points: ChangePoint[]): Separation {
  return separate(baseline.heldOut[reading.place].points, points, reading.margin);
}

/** The latest segments, from the onset on if there is a finding. */
export function scoredSegments(state: CrackState, watch: Watch): Segment[] {
  if (watch.recent.length < MIN_STEPS) return [];
  const onsetMs = Math.max(...state.findings.map((finding) => finding.onsetMs));
  return latest(watch.recent, SCORED_STEPS).segments.filter(({ toMs }) => toMs > onsetMs);
}

export interface Scored extends GaugeScore {
  place: number;
  points?: ChangePoint[];
  boundary?: number;
}

/** A score for each gauge of the baseline. */
export function scoreGauges(state: CrackState, watch: Watch, settings: StructureSettings): Scored[] {
  const { baseline } = watch;
  const { minChange } = settings.crack;
  const segments = scoredSegments(state, watch);
  const share = (DETECTABLE_AFTER_BLOCKS * baseline.blockLoad) / baseline.load;
  const detectable = (place: number, growth: number): number | undefined => {
    const margins = marginsToReach(accuracyNeeded(settings, channelAt(state, baseline, place)));
    const margin = Math.max(minChange, marginOf(baseline, place, share, growth, 0));
    const change = SURELY * Math.max(minChange, margins * margin);
    return change < 1 ? change : undefined;
  };
  const unread = (place: number): Scored => ({ place, channel: channelAt(state, baseline, place) });
  if (segments.length === 0) {
    return baseline.gauges.map((_, place) => ({ ...unread(place), detectableChange: detectable(place, 1) }));
  }
  const explanation = explain(baseline, merge(segments), crackedPlaces(state, baseline), minChange);
  const readings = new Map([...explanation.moved, ...explanation.steady].map((reading) => [reading.place, reading]));
  const matrices = segments.map((segment) => toMatrix(segment, baseline.gauges));
  return baseline.gauges.map((_, place) => {
    const reading = readings.get(place);
    if (!reading) return unread(place);
    const growth = explanation.comparison.unexplained[place] / baseline.partners.unexplained[place];
    const points = changePoints(explanation, place, matrices);
    const separation = separateFromBaseline(baseline, reading, points);
    return {
      ...unread(place),
      detectableChange: detectable(place, growth),
      change: reading.change,
      points,
      ...separation,
    };
  });
}
