import { findSpokesmen, holdOf } from './holds.js';
import {
  addToTimeline,
  type FollowUp,
  followUp,
  rememberClosed,
  type Step,
  type Timer,
  type Tracked,
} from './state.js';

/** Takes an alert off the open list. */
export function closeAlert(step: Step, tracked: Tracked, entry: FollowUp & { atMs: number }): void {
  const { alert } = tracked;
  const unseen = entry.event === 'returned' && alert.acknowledgedBy === undefined;
  alert.open = false;
  alert.state = unseen ? 'returned-unacknowledged' : 'closed';
  delete alert.shelvedUntilMs;
  delete alert.suppressedBy;
  delete tracked.owed;
  tracked.timers = {};
  tracked.reference = alert.finding;
  step.state.open.delete(alert.id);
  rememberClosed(step.state, tracked);
  followUp(step, tracked, entry);
}

/** Brings every open alert's state in line with the data, the holds and, on a tick, the timers. */
export function review(step: Step, ticked: boolean): void {
  const { state } = step;
  state.windows = state.windows.filter((window) => window.toMs > state.nowMs);
  if (state.open.size === 0) return;
  for (const tracked of state.open.values()) {
    if (hasReturned(step, tracked)) closeAlert(step, tracked, { event: 'returned', atMs: tracked.alert.updatedMs });
  }
  groupFaults(step);
  for (const tracked of state.open.values()) {
    settleState(step, tracked);
    if (tracked.alert.state !== 'unacknowledged') tracked.timers = {};
    else if (ticked && !tracked.owed) chase(step, tracked);
  }
}

/** Whether an alert's page may go out now. Sensor faults wait a little, to gather those with a common cause. */
export function pageIsDue(step: Step, tracked: Tracked, ticked: boolean): boolean {
  if (!tracked.owed || tracked.alert.state !== 'unacknowledged') return false;
  const waits = tracked.alert.kind === 'sensor-fault' && tracked.owed !== 'escalated' && tracked.owed !== 'reminder';
  const delayS = waits ? step.state.settings.alerts.sensorOnDelayS : 0;
  return delayS === 0 || (ticked && hasRun(step, tracked, 'onDelay', delayS));
}

/** Call it on ticks only: between them the clock may be as old as the last shutdown. */
function hasRun({ state }: Step, { timers }: Tracked, timer: Timer, durationS: number): boolean {
  timers[timer] ??= state.nowMs;
  return state.nowMs - timers[timer] >= durationS * 1000;
}

function hasReturned(step: Step, { alert, owed }: Tracked): boolean {
  // A bad pass is an event, not a condition that could end.
  if (alert.active || alert.category === 'structural' || alert.kind === 'bad-pass') return false;
  // Gauges recover one by one. Those that another alert spoke for must not each get a page on the way out.
  const held = holdOf(step.state, alert) !== undefined || alert.timeline.some(({ event }) => event === 'suppressed');
  // A fault that came and went within one upload is still sent before it clears.
  return held || !owed || alert.kind !== 'sensor-fault';
}

function groupFaults(step: Step): void {
  const spokesmen = findSpokesmen(step.state);
  const covered = new Map<Tracked, string[]>();
  for (const [{ alert }, spokesman] of spokesmen) {
    if (!covered.has(spokesman)) covered.set(spokesman, []);
    covered.get(spokesman)?.push(alert.channel ?? alert.finding.subject);
  }
  for (const tracked of step.state.open.values()) {
    const suppressedBy = spokesmen.get(tracked)?.alert.id;
    const covers = covered.get(tracked) ?? [];
    if (suppressedBy === tracked.alert.suppressedBy && covers.join() === tracked.covers.join()) continue;
    tracked.alert.suppressedBy = suppressedBy;
    tracked.covers = covers;
    step.changed.add(tracked);
  }
}

function settleState(step: Step, tracked: Tracked): void {
  const { alert } = tracked;
  const { nowMs } = step.state;
  if (alert.shelvedUntilMs !== undefined && alert.shelvedUntilMs <= nowMs) {
    addToTimeline(step, tracked, { event: 'unshelved', atMs: alert.shelvedUntilMs });
    delete alert.shelvedUntilMs;
  }
  const next = holdOf(step.state, alert) ?? (alert.acknowledgedBy === undefined ? 'unacknowledged' : 'acknowledged');
  if (next === alert.state) return;
  alert.state = next;
  step.changed.add(tracked);
  if (next === 'unacknowledged') tracked.owed ??= 'reminder';
  if (next === 'suppressed') addToTimeline(step, tracked, { event: next, atMs: alert.updatedMs });
  if (next === 'out-of-service') addToTimeline(step, tracked, { event: next, atMs: nowMs });
}

function chase(step: Step, tracked: Tracked): void {
  const { alert } = tracked;
  const { escalateAfterS, remindEveryS } = step.state.settings.alerts;
  if (alert.severity === 'info') return;
  if (!alert.escalated && hasRun(step, tracked, 'escalation', escalateAfterS)) {
    alert.escalated = true;
    tracked.owed = 'escalated';
    addToTimeline(step, tracked, { event: 'escalated', atMs: step.state.nowMs });
  } else if (hasRun(step, tracked, 'reminder', remindEveryS)) {
    alert.reminders++;
    tracked.owed = 'reminder';
  }
}
