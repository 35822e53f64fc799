import { type StructureSettings, settingsOfGauge } from '../../model/settings/index.js';
import type { Baseline } from './baseline.js';
import { type Explanation, explain, type Reading } from './explain.js';
import type { Horizon, Span } from './horizons.js';
import { separate } from './logistic.js';
import { MAX_MARGIN } from './margin.js';
import { heldOutPoints, type Matched, matchGauges } from './matching.js';
import { type ChangePoint, changePoints, meanChange, onsetOf } from './points.js';
import { hasGauges, toMatrix } from './segment.js';
import { weakPlaces } from './suspects.js';

/** What every judgement of one structure starts from. */
export interface Scene {
  baseline: Baseline;
  /** The name of the gauge at each place in the baseline. */
  channels: string[];
  /** The places of the gauges with an active finding. */
  known: number[];
  recent: Span[];
  settings: StructureSettings;
}

/** One horizon, explained. */
export interface Inquiry extends Scene {
  horizon: Horizon;
  explanation: Explanation;
  movers: Mover[];
  /** The places of the gauges that were taken out of the partners whether or not they disturbed them. */
  suspects: number[];
}

interface Verdict {
  accuracy: number;
  /** True if the logistic regression reaches the gauge's accuracy, on a change that lasts. */
  changed: boolean;
}

/** A gauge followed through the horizon, with a point for each span. */
interface Track extends Reading {
  channel: string;
  points: ChangePoint[];
  /** True if its change, margin and points come from its precedents, and not from its virtual partner. */
  matched: boolean;
  byPrecedents?: Matched;
}

/** A gauge that had to be taken out of the partners. */
export interface Mover extends Track, Verdict {}

/** Each part of a horizon must show this share of the change. */
const LASTING_SHARE = 0.6;
/** A gauge with less than this of its usual share of the load says little: the load was elsewhere. */
const MIN_EXPOSURE = 0.3;
const SHARPER = 0.8;
/** Precedents refute a change if they show under this share of it, and differ from it by this much. */
const REFUTED = { share: 0.5, standardErrors: 3 };

export function accuracyNeeded(settings: StructureSettings, channel: string): number {
  return settingsOfGauge(settings, channel).crack.accuracy ?? settings.crack.accuracy;
}

export function matricesOf({ baseline }: Scene, spans: Span[]): Float64Array[] {
  return spans.map(({ segment }) => toMatrix(segment, baseline.gauges));
}

/** Explains a horizon. `suspects` are taken out of the partners first, as the known gauges are. */
export function inquire(scene: Scene, horizon: Horizon, suspects: number[] = []): Inquiry {
  const { baseline, channels, known, settings } = scene;
  const explanation = explain(baseline, horizon.segment, [...known, ...suspects], settings.crack.minChange);
  const moved = explanation.familiar ? explanation.moved : [];
  const matrices = moved.length > 0 ? matricesOf(scene, horizon.spans) : [];
  const matches = matchMoved(scene, horizon, moved);
  const movers = moved.map((reading) => {
    const byPrecedents = matches.find(({ place }) => place === reading.place);
    const matched = byPrecedents !== undefined && overrules(byPrecedents, reading);
    const { change, margin } = matched ? byPrecedents : reading;
    const points = matched ? byPrecedents.points : changePoints(explanation.comparison, reading.place, matrices);
    const track = { ...reading, channel: channels[reading.place], change, margin, points, matched, byPrecedents };
    return { ...track, ...decide(scene, track, margin) };
  });
  return { baseline, channels, known, recent: scene.recent, settings, horizon, explanation, movers, suspects };
}

/** Precedents are asked about weak gauges, and for a second opinion before a first finding. */
function matchMoved({ baseline, known, settings }: Scene, { spans }: Horizon, moved: Reading[]): Matched[] {
  if (moved.length === 0) return [];
  const { minChange } = settings.crack;
  const weak = weakPlaces(baseline, minChange);
  const asked = moved.filter(
    ({ place, change, margin }) => weak.includes(place) || (known.length === 0 && Math.abs(change) > margin),
  );
  const [askedPlaces, movedPlaces] = [asked, moved].map((readings) => readings.map(({ place }) => place));
  return matchGauges(baseline, spans, askedPlaces, movedPlaces, minChange);
}

/** Precedents prevail where they are sharper than the virtual partner, or plainly show its change to be false. */
function overrules(matched: Matched, { change, margin }: Reading): boolean {
  if (matched.margin < SHARPER * margin) return true;
  return (
    matched.change / change < REFUTED.share &&
    Math.abs(matched.change - change) > REFUTED.standardErrors * matched.standardError
  );
}

/** The logistic regression's verdict on a gauge and its partner. */
export function decide({ baseline, settings }: Scene, track: Track, margin: number): Verdict {
  const before = track.matched ? heldOutPoints(baseline, track.place) : baseline.heldOut[track.place].points;
  const { accuracy } = separate(before, track.points, margin);
  const judgeable = margin <= MAX_MARGIN && (track.matched || track.exposure > MIN_EXPOSURE);
  return { accuracy, changed: judgeable && accuracy >= accuracyNeeded(settings, track.channel) && lasts(track) };
}

/** The strain that a gauge gained or lost, as the root of its sum of squares. */
export function strainMoved({ change, partnerSquares }: Reading): number {
  return Math.abs(change) * Math.sqrt(partnerSquares);
}

/** A gauge's points over all recent spans, and not only the horizon's. Spans that lack the gauge weigh nothing. */
export function historyOf(inquiry: Inquiry, place: number): ChangePoint[] {
  const { baseline, explanation, recent, movers, settings } = inquiry;
  if (movers.some((mover) => mover.place === place && mover.matched)) {
    const moved = movers.map((mover) => mover.place);
    const [match] = matchGauges(baseline, recent, [place], moved, settings.crack.minChange);
    if (match) return match.points;
  }
  const needed = [place, ...explanation.comparison.references].map((k) => baseline.gauges[k]);
  return changePoints(explanation.comparison, place, matricesOf(inquiry, recent)).map((point, i) =>
    hasGauges(recent[i].segment, needed) ? point : { change: 0, weight: 0 },
  );
}

/** The start of the span in which a gauge's change began. One that few loads reach may have changed long before they came. */
export function onsetMsOf(inquiry: Inquiry, { place, matched }: Mover): number {
  const history = historyOf(inquiry, place);
  const onset = onsetOf(history);
  return inquiry.recent[history.findIndex(({ weight }, i) => i >= onset && (matched || weight > 0))].segment.fromMs;
}

/** One loading can dominate a horizon, so the change must show without the heaviest point, and both early and late. */
function lasts({ change, points }: Track): boolean {
  const heaviest = Math.max(...points.map(({ weight }) => weight));
  const parts = [points.filter(({ weight }) => weight < heaviest), points.slice(0, -2), points.slice(-2)];
  return !parts.some((part) => meanChange(part) / change < LASTING_SHARE);
}
