import type { Finding, FindingKind } from '../model/findings/index.js';
import type { Severity } from '../model/settings/alerts.js';

/** The states of ISA-18.2, whose "normal" is called `closed` here. */
export const ALERT_STATES = [
  'unacknowledged',
  'acknowledged',
  'returned-unacknowledged',
  'shelved',
  'suppressed',
  'out-of-service',
  'closed',
] as const;
export type AlertState = (typeof ALERT_STATES)[number];

/** Structural alerts latch until a person closes them. Maintenance alerts, on sensors and links, clear themselves. */
export const CATEGORIES = ['structural', 'maintenance'] as const;
export type Category = (typeof CATEGORIES)[number];

/** Events that ask for a person's attention. */
export type PageEvent = 'opened' | 'worsened' | 'recurred' | 'reopened' | 'unshelved' | 'reminder' | 'escalated';
/** Events that are sent only to those who were told of the alert. */
export type FollowUpEvent = 'acknowledged' | 'shelved' | 'returned' | 'closed';

export interface TimelineEntry {
  event: Exclude<PageEvent, 'reminder'> | FollowUpEvent | 'ended' | 'suppressed' | 'out-of-service';
  /** Sample time for what the data did, and wall time for what people and timers did. */
  atMs: number;
  by?: string;
  /** The finding behind the event. Its raw data is kept under this id. */
  findingId?: string;
  /** A person's comment, or the alert's title at that moment. */
  comment?: string;
}

export interface Alert {
  /** The id of the finding that opened it. */
  id: string;
  structure: string;
  kind: FindingKind;
  category: Category;
  state: AlertState;
  severity: Severity;
  /** Lower severities that it had before. Severity never falls. */
  formerSeverities: Severity[];
  open: boolean;
  /** Whether the data still shows the condition. */
  active: boolean;
  /** Rises with each change, across all alerts of the structure. */
  revision: number;
  title: string;
  text: string;
  /** Sample times of the first finding and of the latest news. */
  atMs: number;
  updatedMs: number;
  channel?: string;
  change?: number;
  positionM?: number;
  sizeMm?: number;
  fault?: Extract<Finding, { kind: 'sensor-fault' }>['fault'];
  occurrences: number;
  escalated: boolean;
  reminders: number;
  /** How often it has been raised anew, by growth, recurrence or the end of a shelving. */
  renewals: number;
  acknowledgedBy?: string;
  shelvedUntilMs?: number;
  /** The alert that speaks for this one while it is suppressed. */
  suppressedBy?: string;
  /** The latest finding. */
  finding: Finding;
  /** The opening, then the latest events. */
  timeline: TimelineEntry[];
}

/** While it lasts by the wall clock, matching alerts are out of service: listed, but sent only when it ends. */
export interface MaintenanceWindow {
  id: string;
  fromMs: number;
  toMs: number;
  kinds: FindingKind[];
  /** Absent for the whole structure. */
  channels?: string[];
  by: string;
  comment?: string;
}
