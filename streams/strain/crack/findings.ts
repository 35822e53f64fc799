import type { CrackFinding } from '../../model/findings/crack.js';
import type { DetectorContext } from '../../model/messages.js';
import type { ChangePoint } from './baseline.js';
import { pairEvidence, pairsOf } from './evidence.js';
import type { Explanation, Reading } from './explain.js';
import type { Horizon } from './horizons.js';
import { accuracyNeeded, changePoints, separateFromBaseline } from './scores.js';
import { toMatrix } from './segment.js';
import { type CrackState, channelAt, type Watch } from './state.js';

interface Mover extends Reading {
  channel: string;
  accuracy: number;
  significant: boolean;
  onsetMs: number;
}

const SEVERED_CHANGE = -0.85;

export function reviseFindings(
  state: CrackState,
  watch: Watch,
  horizon: Horizon,
  explanation: Explanation,
  context: DetectorContext,
): void {
  const { baseline } = watch;
  const matrices = horizon.segments.map((segment) => toMatrix(segment, baseline.gauges));
  const movers = explanation.moved.map((reading): Mover => {
    const channel = channelAt(state, baseline, reading.place);
    const points = changePoints(explanation, reading.place, matrices);
    const { accuracy } = separateFromBaseline(baseline, reading, points);
    const lasting = points.slice(-3).every(({ change }) => change / reading.change > 0.4);
    const significant = accuracy >= accuracyNeeded(context.settings, channel) && lasting;
    return { ...reading, channel, accuracy, significant, onsetMs: horizon.segments[onsetOf(points)].fromMs };
  });
  const significant = movers.filter((mover) => mover.significant);
  const lead = movers[0];
  if (!lead?.significant) return;
  const cracks = significant.filter(
    (mover) => mover === lead || (significant.length <= 2 && Math.abs(mover.change) > 0.45 * Math.abs(lead.change)),
  );
  for (const mover of cracks) {
    const neighbours = significant
      .filter((other) => !cracks.includes(other))
      .map(({ channel, change }) => ({ channel, change }));
    const severed = mover.change < SEVERED_CHANGE;
    if ((severed && neighbours.length === 0) || state.findings.some(({ channel }) => channel === mover.channel))
      continue;
    const finding: CrackFinding = {
      kind: 'crack',
      subject: mover.channel,
      channel: mover.channel,
      atMs: horizon.total.toMs,
      updatedMs: horizon.total.toMs,
      active: true,
      change: mover.change,
      onsetMs: mover.onsetMs,
      neighbours,
      severed,
      pairs: pairsOf(
        pairEvidence(state, watch, horizon.segments, context.settings.crack.minChange),
        mover.place,
        mover.accuracy,
      ),
      baselineVersion: state.version,
    };
    state.findings.push(finding);
    context.emit({ type: 'finding', finding: { ...finding } });
  }
}

/** The first point of the run of latest points that departs most surely from no change. */
function onsetOf(points: ChangePoint[]): number {
  let [onset, best, sum, weight] = [0, 0, 0, 0];
  for (let i = points.length - 1; i >= 0; i--) {
    sum += points[i].weight * points[i].change;
    weight += points[i].weight;
    if ((sum * sum) / weight > best) [onset, best] = [i, (sum * sum) / weight];
  }
  return onset;
}

export function endFindings(state: CrackState, context: DetectorContext, ended: CrackFinding[]): void {
  state.findings = state.findings.filter((finding) => !ended.includes(finding));
  for (const finding of ended) {
    context.emit({
      type: 'finding',
      finding: { ...finding, active: false, updatedMs: Math.max(state.latestMs, finding.updatedMs + 1) },
    });
  }
}
