import { type Finding, findingId } from '../model/findings/index.js';
import type { Alert, PageEvent } from './alert.js';
import { describeFinding } from './describe.js';
import { categoryOf, grewMarkedly, magnitudeOf, outranks, severityOf } from './policy.js';
import {
  type AlertingState,
  addToTimeline,
  findAlert,
  remember,
  rememberClosed,
  type Step,
  type Tracked,
} from './state.js';

/** Far more than an upstream stage can repeat, since it replays only from its last checkpoint. */
const REMEMBERED_FINDINGS = 5000;

/** Opens or updates the alert of a finding. Repeats and stale versions change nothing. */
export function takeFinding(step: Step, finding: Finding): void {
  const { state } = step;
  const id = findingId(state.structure, finding);
  const own = findAlert(state, id);
  const seen = state.seen.get(id);
  const latest = seen ?? own?.alert.finding;
  if (latest && !supersedes(finding, latest)) return;

  const known = seen ? findAlert(state, seen.alertId) : own;
  const tracked = known ?? earlierOccurrence(state, finding);
  const { updatedMs, active } = finding;
  remember(state.seen, id, { alertId: tracked?.alert.id ?? id, updatedMs, active }, REMEMBERED_FINDINGS);
  if (tracked) update(step, tracked, finding, !known);
  else if (active || !seen) openAlert(step, id, finding);
}

/** A condition can end with no new sample, so at equal times the ending wins. */
function supersedes(finding: Finding, latest: Pick<Finding, 'updatedMs' | 'active'>): boolean {
  return finding.updatedMs === latest.updatedMs
    ? latest.active && !finding.active
    : finding.updatedMs > latest.updatedMs;
}

/** Events that can repeat without end join one alert, which keeps both the pages and the open alerts bounded. */
function earlierOccurrence(state: AlertingState, finding: Finding): Tracked | undefined {
  const open = [...state.open.values()].filter(({ alert }) => alert.kind === finding.kind);
  switch (finding.kind) {
    case 'overload':
    case 'bad-pass':
      return open[0];
    case 'strain-limit':
      return open.find(({ alert }) => alert.channel === finding.channel);
    default:
      return undefined;
  }
}

function openAlert(step: Step, id: string, finding: Finding): void {
  const { structure, settings } = step.state;
  const { title, text } = describeFinding(finding, settings);
  const alert: Alert = {
    id,
    structure,
    kind: finding.kind,
    category: categoryOf(finding.kind),
    state: 'unacknowledged',
    severity: severityOf(finding, settings),
    formerSeverities: [],
    open: true,
    revision: 0,
    title,
    text,
    atMs: finding.atMs,
    ...factsOf(finding),
    occurrences: 1,
    escalated: false,
    reminders: 0,
    renewals: 0,
    timeline: [{ event: 'opened', atMs: finding.atMs, findingId: id, comment: title }],
  };
  const tracked: Tracked = {
    alert,
    reference: finding,
    worst: finding,
    owed: 'opened',
    reopenings: 0,
    told: [],
    covers: [],
    timers: {},
  };
  step.state.open.set(id, tracked);
  step.changed.add(tracked);
}

type Facts = Pick<Alert, 'finding' | 'active' | 'updatedMs' | 'channel' | 'change' | 'positionM' | 'sizeMm' | 'fault'>;

function factsOf(finding: Finding): Facts {
  return {
    finding,
    active: finding.active,
    updatedMs: finding.updatedMs,
    ...('channel' in finding && { channel: finding.channel }),
    ...('change' in finding && { change: finding.change }),
    ...('sizeMm' in finding && { positionM: finding.positionM, sizeMm: finding.sizeMm }),
    ...('fault' in finding && { fault: finding.fault }),
  };
}

function update(step: Step, tracked: Tracked, finding: Finding, recurred: boolean): void {
  const { alert } = tracked;
  const wasActive = alert.active;
  if (recurred) alert.occurrences++;
  if (magnitudeOf(finding) > magnitudeOf(tracked.worst)) tracked.worst = finding;
  if (finding.atMs >= alert.finding.atMs) Object.assign(alert, factsOf(finding));
  step.changed.add(tracked);

  const graver = raiseSeverity(step, alert, finding);
  const worse = graver || grewMarkedly(tracked.reference, finding);
  if (!alert.open) {
    if (worse || (alert.active && !wasActive)) page(step, tracked, 'reopened', finding);
    // A known defect that each pass shows again must not be forgotten, and come back as new.
    else rememberClosed(step.state, tracked);
  } else if (worse) page(step, tracked, 'worsened', finding);
  else if (recurred) noteRecurrence(step, tracked, finding);
  if (wasActive && !alert.active) addToTimeline(step, tracked, { event: 'ended', atMs: finding.updatedMs });
}

function raiseSeverity(step: Step, alert: Alert, finding: Finding): boolean {
  const severity = severityOf(finding, step.state.settings);
  if (!outranks(severity, alert.severity)) return false;
  alert.formerSeverities.push(alert.severity);
  alert.severity = severity;
  return true;
}

/** An acknowledgement covers what had happened by then, so a new event needs another. */
function noteRecurrence(step: Step, tracked: Tracked, finding: Finding): void {
  if (tracked.alert.acknowledgedBy === undefined) noteFinding(step, tracked, 'recurred', finding);
  else page(step, tracked, 'recurred', finding);
}

type News = Extract<PageEvent, 'reopened' | 'worsened' | 'recurred'>;

function page(step: Step, tracked: Tracked, event: News, finding: Finding): void {
  const { alert } = tracked;
  if (event === 'reopened') {
    tracked.reopenings++;
    step.state.closed.delete(alert.id);
    step.state.open.set(alert.id, tracked);
    Object.assign(alert, { open: true, escalated: false });
  }
  // Whoever shelved the alert did so knowing less.
  if (event === 'worsened') delete alert.shelvedUntilMs;
  if (event !== 'recurred') tracked.reference = finding;
  delete alert.acknowledgedBy;
  tracked.owed = event;
  noteFinding(step, tracked, event, finding);
}

function noteFinding(step: Step, tracked: Tracked, event: News, finding: Finding): void {
  const { title } = describeFinding(finding, step.state.settings);
  const id = findingId(step.state.structure, finding);
  addToTimeline(step, tracked, { event, atMs: finding.updatedMs, findingId: id, comment: title });
}
