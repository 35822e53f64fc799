import type { Finding } from '../model/findings/index.js';
import type { StageState } from '../stage.js';
import type { Alert, Category, FollowUpEvent, MaintenanceWindow, PageEvent, TimelineEntry } from './alert.js';
import type { Delivery } from './delivery.js';
import type { AlertingOutput } from './messages.js';
import type { Route } from './target.js';

const TIMELINE_ENTRIES = 50;
/** Closed alerts that can still reopen. The service's views keep older ones. */
const REMEMBERED_CLOSED = 300;

export type Timer = 'onDelay' | 'escalation' | 'reminder';

/** An alert, with what the lifecycle must remember of it. */
export interface Tracked {
  alert: Alert;
  /** The finding that people last saw. Growth is measured from it. */
  reference: Finding;
  worst: Finding;
  /** A page that has not been queued yet. It waits for as long as the alert is held. */
  owed?: PageEvent;
  reopenings: number;
  /** The targets that know of the alert, and so must hear how it ends. */
  told: string[];
  /** The other gauges that this alert speaks for. */
  covers: string[];
  /** The value last written to history. */
  chartedOpen?: boolean;
  /** When each running timer started, by the wall clock. */
  timers: Partial<Record<Timer, number>>;
}

export interface AlertingState extends StageState {
  /** The latest wall time seen in the log. */
  nowMs: number;
  alertRevision: number;
  /** The numbers of open alerts that were last written to history. */
  chartedCounts?: Record<Category, number>;
  open: Map<string, Tracked>;
  closed: Map<string, Tracked>;
  /** The latest version of recent findings, by finding id. */
  seen: Map<string, { alertId: string; updatedMs: number; active: boolean }>;
  /** Recent commands' ids. */
  answered: Map<string, true>;
  windows: MaintenanceWindow[];
  /** The outbox, oldest first. */
  pending: Map<string, Delivery>;
  finished: Map<string, Delivery>;
}

export interface FollowUp {
  event: FollowUpEvent;
  by?: string;
  comment?: string;
}

/** The work on one input. */
export interface Step {
  state: AlertingState;
  routes(): readonly Route[];
  emit(output: AlertingOutput): void;
  /** Alerts to publish, once each, when the step ends. */
  changed: Set<Tracked>;
  followUps: Map<Tracked, FollowUp>;
}

export function findAlert(state: AlertingState, id: string): Tracked | undefined {
  return state.open.get(id) ?? state.closed.get(id);
}

/** Sets a key as the newest, and forgets the oldest beyond `limit`. */
export function remember<Value>(map: Map<string, Value>, key: string, value: Value, limit: number): void {
  map.delete(key);
  map.set(key, value);
  for (const oldest of map.keys()) {
    if (map.size <= limit) return;
    map.delete(oldest);
  }
}

export function rememberClosed(state: AlertingState, tracked: Tracked): void {
  remember(state.closed, tracked.alert.id, tracked, REMEMBERED_CLOSED);
}

export function addToTimeline(step: Step, tracked: Tracked, entry: TimelineEntry): void {
  const { timeline } = tracked.alert;
  if (timeline.push(entry) > TIMELINE_ENTRIES) timeline.splice(1, 1);
  step.changed.add(tracked);
}

/** Records an event, and passes it on to those who were told of the alert. */
export function followUp(step: Step, tracked: Tracked, entry: FollowUp & { atMs: number }): void {
  addToTimeline(step, tracked, entry);
  step.followUps.set(tracked, { event: entry.event, by: entry.by, comment: entry.comment });
}
