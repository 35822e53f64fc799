import type { Alert, MaintenanceWindow } from './alert.js';
import type { AlertingState, Tracked } from './state.js';

/** Gauges that fail alike this close together, in sample time, share a cause: a logger, a supply or a cable. */
const COMMON_CAUSE_MS = 60_000;

export type Hold = 'shelved' | 'out-of-service' | 'suppressed';

/** Why an open alert is not being sent, if it is not. */
export function holdOf(state: AlertingState, alert: Alert): Hold | undefined {
  if (alert.shelvedUntilMs !== undefined) return 'shelved';
  if (inMaintenance(state, alert)) return 'out-of-service';
  return alert.suppressedBy === undefined ? undefined : 'suppressed';
}

function inMaintenance(state: AlertingState, alert: Alert): boolean {
  return state.windows.some((window) => window.fromMs <= state.nowMs && windowCovers(window, alert));
}

function windowCovers({ kinds, channels }: MaintenanceWindow, alert: Alert): boolean {
  if (!kinds.includes(alert.kind)) return false;
  if (!channels) return true;
  const affected = alert.finding.kind === 'silent-logger' ? alert.finding.channels : [alert.channel];
  return affected.length > 0 && affected.every((channel) => channel !== undefined && channels.includes(channel));
}

/** Maps each sensor fault that another alert speaks for to that alert, so that a dead logger pages once. */
export function findSpokesmen(state: AlertingState): Map<Tracked, Tracked> {
  const open = [...state.open.values()];
  const candidates = open.filter(({ alert }) => alert.kind === 'silent-logger');
  const spokesmen = new Map<Tracked, Tracked>();
  for (const tracked of open) {
    const { alert } = tracked;
    if (alert.kind !== 'sensor-fault') continue;
    // An alert that people already have stays as it is.
    const spokesman = tracked.owed && candidates.find((candidate) => speaksFor(candidate.alert, alert));
    if (spokesman) spokesmen.set(tracked, spokesman);
    else if (!inMaintenance(state, alert)) candidates.push(tracked);
  }
  return spokesmen;
}

function speaksFor({ finding, fault }: Alert, other: Alert): boolean {
  return finding.kind === 'silent-logger'
    ? other.fault === 'missing' && finding.channels.some((channel) => channel === other.channel)
    : fault === other.fault && Math.abs(finding.atMs - other.finding.atMs) <= COMMON_CAUSE_MS;
}
