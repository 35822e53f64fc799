import type { CrackFinding } from '../../model/findings/crack.js';
import type { DetectorContext } from '../../model/messages.js';
import { MIN_STEPS } from './horizons.js';
import type { Inquiry, Mover } from './inquiry.js';
import { isSilent } from './severed.js';
import type { CrackState } from './state.js';

/** A finding is measured again over this many steps, and over every longer horizon while it is young. */
const REMEASURE_STEPS = 24;
/** It is sent again when its change has moved by this share. */
const RESEND_SHARE = 0.05;
/** It ends when less than this share of its change, and of its margin, is left. */
const ENDED_SHARE = 0.4;

/** Keeps the active findings up to date, and ends those whose change has gone. */
export function followFindings(state: CrackState, inquiry: Inquiry, context: DetectorContext): void {
  const { steps, segment } = inquiry.horizon;
  for (const finding of state.findings) {
    const mover = inquiry.movers.find(({ channel }) => channel === finding.channel);
    const young = segment.fromMs < finding.atMs;
    const suits = young ? steps > MIN_STEPS : steps >= REMEASURE_STEPS && steps < 2 * REMEASURE_STEPS;
    if (!mover || !suits || segment.fromMs <= finding.onsetMs || segment.toMs <= finding.updatedMs) continue;
    if (!young && hasGone(finding, mover, inquiry.settings.crack.minChange)) endFindings(state, context, [finding]);
    else if (mover.changed && remeasure(finding, mover, neighboursIn(inquiry, state.findings), young)) {
      finding.updatedMs = segment.toMs;
      context.emit({ type: 'finding', finding: { ...finding } });
    }
  }
}

export function endFindings(state: CrackState, context: DetectorContext, ended: CrackFinding[]): void {
  state.findings = state.findings.filter((finding) => !ended.includes(finding));
  for (const finding of ended) {
    const updatedMs = Math.max(state.latestMs, finding.updatedMs + 1);
    context.emit({ type: 'finding', finding: { ...finding, active: false, updatedMs } });
  }
}

/** The gauges that moved, other than those with a finding of their own. */
export function neighboursIn({ movers }: Inquiry, named: { channel: string }[]): CrackFinding['neighbours'] {
  return movers
    .filter(
      (mover) => Math.abs(mover.change) > mover.usualMargin && !named.some(({ channel }) => channel === mover.channel),
    )
    .map(({ channel, change }) => ({ channel, change }));
}

/** Data too poor to show the change does not end it. */
function hasGone(finding: CrackFinding, { change, margin }: Mover, minChange: number): boolean {
  const was = Math.abs(finding.change);
  return margin <= Math.max(2 * was, minChange) && Math.abs(change) < ENDED_SHARE * Math.min(margin, was);
}

/** Updates a finding if there is something new to say, and tells whether there was. */
function remeasure(
  finding: CrackFinding,
  mover: Mover,
  neighbours: CrackFinding['neighbours'],
  young: boolean,
): boolean {
  const severed = isSilent(mover);
  // A gauge that goes silent with no neighbour taking up the load has failed, which gauge health reports.
  if (severed && neighbours.length === 0) return false;
  const noticeable = Math.max(RESEND_SHARE * Math.abs(finding.change), young ? 0 : mover.margin / 2);
  const spread = neighbours.length > 0 && finding.neighbours.length === 0;
  if (Math.abs(mover.change - finding.change) <= noticeable && !spread) return false;
  finding.change = mover.change;
  finding.severed ||= severed;
  if (neighbours.length > 0) finding.neighbours = neighbours;
  return true;
}
