import { pipe } from 'rxjs';
import { configure } from '../operators/configure.js';
import { reduceWith } from '../operators/reduce-with.js';
import type { Stage } from '../stage.js';
import type { MaintenanceWindow } from './alert.js';
import { takeCommand } from './commands.js';
import { takeFinding } from './intake.js';
import { review } from './lifecycle.js';
import type { AlertingCommand, AlertingInput, AlertingOutput } from './messages.js';
import { takeAttempt } from './outbox.js';
import { publish } from './publish.js';
import { type AlertingState, remember, type Step } from './state.js';
import type { Route } from './target.js';

export type { AlertingInput, AlertingOutput, AlertingState };

const REMEMBERED_COMMANDS = 200;

export interface AlertingReport {
  openAlerts: number;
  pendingDeliveries: number;
  maintenance: MaintenanceWindow[];
}

export type AlertingStage = Stage<AlertingState, AlertingInput, AlertingOutput, AlertingReport>;

/** Turns findings into alerts, and alerts into deliveries. Alerts never depend on `targets`, so a replay repeats them. */
export function createAlertingStage(targets: () => readonly Route[]): AlertingStage {
  return {
    name: 'alerting',
    version: 1,
    initial: (base) => ({
      ...base,
      nowMs: 0,
      alertRevision: 0,
      open: new Map(),
      closed: new Map(),
      seen: new Map(),
      answered: new Map(),
      windows: [],
      pending: new Map(),
      finished: new Map(),
    }),
    operator: (held) =>
      pipe(
        configure<AlertingInput>(held),
        reduceWith(held, (state, input: AlertingInput, emit: Step['emit']) =>
          advance({ state, routes: targets, emit, changed: new Set(), followUps: new Map() }, input),
        ),
      ),
    report: (state) => ({
      openAlerts: state.open.size,
      pendingDeliveries: state.pending.size,
      maintenance: structuredClone(state.windows),
    }),
  };
}

function advance(step: Step, input: AlertingInput): void {
  switch (input.type) {
    case 'attempt':
      takeAttempt(step, input);
      break;
    case 'command':
      answer(step, input);
      break;
    case 'finding':
      takeFinding(step, input.finding);
      settle(step, false);
      break;
    case 'tick':
      // Not the greatest time seen: one tick from a clock set wrong would stop every timer for good.
      step.state.nowMs = input.nowMs;
      settle(step, true);
  }
}

function settle(step: Step, ticked: boolean): void {
  review(step, ticked);
  publish(step, ticked);
}

function answer(step: Step, command: AlertingCommand): void {
  const { state } = step;
  if (state.answered.has(command.issued.id)) return;
  remember(state.answered, command.issued.id, true, REMEMBERED_COMMANDS);
  state.nowMs = Math.max(state.nowMs, command.issued.atMs);
  const auditEntry = takeCommand(step, command);
  settle(step, false);
  step.emit({ type: 'audit', entry: auditEntry() });
}
