import type { AuditEntry, Issued, Outcome } from '../model/messages.js';
import type { Alert } from './alert.js';
import { closeAlert } from './lifecycle.js';
import type { AlertAction, AlertingCommand } from './messages.js';
import { enqueue, replay } from './outbox.js';
import { addToTimeline, findAlert, followUp, type Step, type Tracked } from './state.js';

const MAINTENANCE_WINDOWS = 100;

type Answer = Outcome & { target: string };

/** Applies a command. The returned function gives its audit entry, once the step has settled the alert's state. */
export function takeCommand(step: Step, command: AlertingCommand): () => AuditEntry {
  const entry = { ...command.issued, action: command.action, structure: step.state.structure };
  if (!('alertId' in command)) {
    const answer = administer(step, command);
    return () => ({ ...entry, ...answer });
  }
  const target = command.alertId;
  const tracked = findAlert(step.state, target);
  if (!tracked) return () => ({ ...entry, target, refused: `alert ${target} is unknown, or was closed long ago` });
  const before = standing(tracked.alert);
  const refused = act(step, tracked, command, command.issued);
  return () => ({ ...entry, target, before, ...(refused ? { refused } : { after: standing(tracked.alert) }) });
}

function standing({ state, acknowledgedBy, shelvedUntilMs }: Alert): Partial<Alert> {
  return { state, acknowledgedBy, shelvedUntilMs };
}

/** Returns why the action cannot apply, if it cannot. */
function act(step: Step, tracked: Tracked, action: AlertAction, { atMs, by, comment }: Issued): string | undefined {
  const { alert } = tracked;
  const signed = { atMs, by, comment };
  if (alert.state === 'closed') return 'the alert is already closed';
  if (action.action === 'close') {
    const spokenFor = [...step.state.open.values()].filter((other) => other.alert.suppressedBy === alert.id);
    for (const each of [tracked, ...spokenFor]) closeAlert(step, each, { event: 'closed', ...signed });
  } else if (action.action === 'acknowledge') {
    if (alert.acknowledgedBy !== undefined) return `the alert was already acknowledged by ${alert.acknowledgedBy}`;
    alert.acknowledgedBy = by;
    if (!alert.open) alert.state = 'closed';
    delete tracked.owed;
    followUp(step, tracked, { event: 'acknowledged', ...signed });
  } else if (action.action === 'shelve') {
    if (!alert.open) return 'the alert has cleared, so there is nothing to shelve';
    if (action.untilMs <= step.state.nowMs) return 'the shelving would already have expired';
    alert.shelvedUntilMs = action.untilMs;
    if (alert.acknowledgedBy === undefined) tracked.owed ??= 'unshelved';
    followUp(step, tracked, { event: 'shelved', ...signed });
  } else {
    if (alert.shelvedUntilMs === undefined) return 'the alert is not shelved';
    delete alert.shelvedUntilMs;
    addToTimeline(step, tracked, { event: 'unshelved', ...signed });
  }
  return undefined;
}

function administer(step: Step, command: Exclude<AlertingCommand, { alertId: string }>): Answer {
  const { state } = step;
  const { id, by, atMs, comment } = command.issued;
  switch (command.action) {
    case 'start-maintenance': {
      if (command.window.toMs <= state.nowMs) return { target: id, refused: 'the window has already ended' };
      if (state.windows.length >= MAINTENANCE_WINDOWS) {
        return { target: id, refused: `a structure can have ${MAINTENANCE_WINDOWS} windows; end one first` };
      }
      const window = { ...command.window, id, by, comment };
      state.windows.push(window);
      return { target: id, after: window };
    }
    case 'end-maintenance': {
      const target = command.windowId;
      const before = state.windows.find((window) => window.id === target);
      state.windows = state.windows.filter((window) => window !== before);
      return before ? { target, before } : { target, refused: `window ${target} is unknown, or has ended` };
    }
    case 'replay-delivery':
      return { target: command.deliveryId, refused: replay(step, command.deliveryId) };
    case 'test-target':
      enqueue(step, id, command.targetId, { event: 'test', by, atMs });
      return { target: command.targetId };
  }
}
