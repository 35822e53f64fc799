import type { CrackFinding } from '../../model/findings/crack.js';
import type { DetectorContext } from '../../model/messages.js';
import { pairEvidence, pairsOf } from './evidence.js';
import { horizonOf, MIN_STEPS } from './horizons.js';
import { type Inquiry, inquire, type Mover, onsetMsOf } from './inquiry.js';
import { type Located, locateCracks } from './locate.js';
import { meanChange, onsetOf } from './points.js';
import { neighboursIn } from './revise.js';
import { withoutGauge } from './segment.js';
import { hasShedLoad, isSilent, loadTakers, showUngaugedDamage, surelySilent } from './severed.js';
import { isWidespread } from './spread.js';
import type { CrackState } from './state.js';
import { exceedsStraying } from './straying.js';
import { matchedTwinsOf } from './twins.js';
import { witnessesAgree } from './witnesses.js';

/** What a new finding says of the structure. */
type Evidence = Omit<CrackFinding, 'kind' | 'subject' | 'atMs' | 'updatedMs' | 'active' | 'baselineVersion'>;

/** A gauge that stopped responding no earlier than this before its neighbours moved may be on the severed member. */
const COINCIDENCE_MS = 120_000;
/** The neighbours of a known crack move in every horizon. They are looked into again only over this many steps. */
const REVIEW_STEPS = 12;
/** A long span that shows this share of a change lies after its onset, near enough. */
const WHOLE_SHARE = 0.85;

/** Raises a finding for each member that a horizon shows to have changed, and tells whether there was one. */
export function raiseFindings(state: CrackState, first: Inquiry, context: DetectorContext): boolean {
  const inquiry = isOldNews(state, first) ? undefined : sinceOnset(first);
  const found = inquiry ? diagnose(state, inquiry) : [];
  const atMs = first.horizon.segment.toMs;
  for (const evidence of found) {
    const identity = { kind: 'crack', subject: evidence.channel, atMs, updatedMs: atMs, active: true } as const;
    const finding = { ...identity, ...evidence, baselineVersion: state.version };
    state.findings.push(finding);
    context.emit({ type: 'finding', finding: { ...finding } });
  }
  return found.length > 0;
}

function isOldNews({ findings }: CrackState, { horizon, movers }: Inquiry): boolean {
  if (findings.length === 0 || horizon.steps >= REVIEW_STEPS) return false;
  const listed = findings.flatMap((finding) => [finding, ...finding.neighbours]);
  const asListed = (mover: Mover): boolean =>
    listed.some(({ channel, change }) => channel === mover.channel && Math.abs(change - mover.change) < mover.margin);
  return movers.every((mover) => !mover.changed || asListed(mover));
}

/** A horizon that straddles the onset blurs which gauge the others follow, so only what came after it is used. */
function sinceOnset(inquiry: Inquiry): Inquiry | undefined {
  const fresh = inquiry.movers.filter(({ place }) => !inquiry.known.includes(place));
  const lead = fresh.find(({ changed }) => changed) ?? fresh.at(0);
  if (!lead) return undefined;
  const onset = onsetOf(lead.points);
  if (onset === 0 && (inquiry.movers.length === 1 || inquiry.baseline.onePattern)) return inquiry;
  const shown = lead.points[onset].change / meanChange(lead.points.slice(onset + 1));
  const whole = inquiry.horizon.spans[onset].steps >= MIN_STEPS && shown > WHOLE_SHARE;
  if (whole && onset === 0) return inquiry;
  const spans = inquiry.horizon.spans.slice(whole ? onset : onset + 1);
  return spans.length >= MIN_STEPS ? inquire(inquiry, horizonOf(spans), inquiry.suspects) : undefined;
}

function diagnose(state: CrackState, inquiry: Inquiry): Evidence[] {
  const takers = loadTakers(inquiry).filter(({ place }) => !inquiry.known.includes(place));
  const severed = takers.length > 0 && findSevered(state, inquiry, takers);
  if (severed) return [severed];
  const located = locateCracks(withoutSilent(inquiry)).filter((one) => isNews(state, one));
  if (located.length > 0) {
    const named = [...state.findings, ...located.map(({ mover }) => mover)];
    return located.map((one) => describe(withMatchedTwins(one), named));
  }
  if (state.findings.length > 0 || !showUngaugedDamage(inquiry, takers) || !witnessesAgree(inquiry, takers)) return [];
  return [{ ...describe({ mover: takers[0], inquiry, alternatives: [] }, [takers[0]]), nearby: true }];
}

function withMatchedTwins(one: Located): Located {
  return { ...one, alternatives: [...new Set([...one.alternatives, ...matchedTwinsOf(one.inquiry, one.mover)])] };
}

/** A gauge that fell silent as others took up its load. */
function findSevered(state: CrackState, inquiry: Inquiry, takers: Mover[]): Evidence | undefined {
  const { channels, known, movers } = inquiry;
  const flagged = [...state.unresponsiveSinceMs]
    .filter(([, sinceMs]) => sinceMs >= onsetMsOf(inquiry, takers[0]) - COINCIDENCE_MS)
    .map(([channel]) => channels.indexOf(channel));
  // The member that carried the same force as a severed one falls silent with it.
  const listed = state.findings.flatMap(({ severed, neighbours }) => (severed ? neighbours : []));
  const isNew = (place: number): boolean =>
    !known.includes(place) && !listed.some(({ channel }) => channel === channels[place]);
  const silent = [...flagged, ...surelySilent(movers).map(({ place }) => place)].find(
    (place) => place >= 0 && isNew(place) && hasShedLoad(inquiry, place, takers),
  );
  // Where a load stands can silence one gauge and move others, as when a lift stops short of the outer jib.
  if (silent === undefined || !takers.some((taker) => exceedsStraying(inquiry, taker))) return undefined;
  if (isWidespread(inquiry, [{ place: silent, change: -1 }])) return undefined;
  const channel = channels[silent];
  const shown = describe({ mover: takers[0], inquiry, alternatives: [] }, [...state.findings, { channel }]);
  if (state.findings.some(({ atMs }) => atMs >= shown.onsetMs)) return undefined;
  const pairs = takers.map(({ channel: partner, accuracy }) => ({ partner, accuracy }));
  return { ...shown, channel, change: -1, severed: true, pairs };
}

/** A silent gauge whose load nobody took up has failed. Gauge health will say so; until then it must hide nothing. */
function withoutSilent(inquiry: Inquiry): Inquiry {
  const silent = inquiry.movers.filter(isSilent).map(({ place }) => inquiry.baseline.gauges[place]);
  if (silent.length === 0) return inquiry;
  const spans = inquiry.horizon.spans.map((span) => ({ ...span, segment: silent.reduce(withoutGauge, span.segment) }));
  return inquire(inquiry, horizonOf(spans), inquiry.suspects);
}

/** Load shed by a member with no working gauge cannot be regressed out, so only a later step is a further crack. */
function isNews({ findings }: CrackState, { mover, inquiry }: Located): boolean {
  const unseen = findings.filter(
    ({ channel, nearby }) => nearby || !inquiry.movers.some((other) => other.channel === channel),
  );
  if (unseen.length === 0) return true;
  const after = Math.max(inquiry.recent[MIN_STEPS - 1].segment.toMs, ...unseen.map(({ atMs }) => atMs));
  return (
    onsetMsOf(inquiry, mover) >= after &&
    !unseen.some(({ neighbours }) => neighbours.some(({ channel }) => channel === mover.channel))
  );
}

function describe(
  { mover, inquiry, alternatives }: Omit<Located, 'contested'>,
  named: { channel: string }[],
): Evidence {
  return {
    channel: mover.channel,
    // The first point may hold some time from before the change.
    change: mover.matched ? mover.change : meanChange(mover.points.slice(1)),
    onsetMs: onsetMsOf(inquiry, mover),
    neighbours: neighboursIn(inquiry, named),
    alternatives: alternatives
      .map((place) => inquiry.channels[place])
      .filter((name) => !named.some(({ channel }) => channel === name)),
    severed: false,
    pairs: pairsOf(pairEvidence(inquiry, inquiry.horizon.spans), mover.place, mover.accuracy),
  };
}
