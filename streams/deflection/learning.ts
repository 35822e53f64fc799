import type { BaselineCommand, Outcome } from '../model/messages.js';
import { MOST_BASELINE_PASSES } from '../model/settings/deflection.js';
import { learnBaseline } from './baseline.js';
import type { Emit, ProfiledPass } from './messages.js';
import type { Network } from './network.js';
import { endAll } from './register.js';
import type { DeflectionState } from './state.js';

export function learn(state: DeflectionState, pass: ProfiledPass, network: Network, emit: Emit): void {
  const { points: _points, ...held } = pass;
  state.held = [...state.held, held].slice(-MOST_BASELINE_PASSES);
  const { baselinePasses } = state.settings.deflection;
  if (!state.heldOpen && state.held.length >= baselinePasses) closeBaseline(state, baselinePasses, network, emit);
}

export function commandBaseline(state: DeflectionState, command: BaselineCommand, network: Network, emit: Emit): void {
  const before = progressOf(state);
  const refused = apply(state, command, network, emit);
  const outcome: Outcome = refused ? { refused } : { before, after: progressOf(state) };
  const action = `baseline.${command.action}`;
  emit({ type: 'audit', entry: { ...command.issued, ...outcome, action, structure: state.structure } });
}

/** Returns why nothing was changed, if so. */
function apply(state: DeflectionState, command: BaselineCommand, network: Network, emit: Emit): string | undefined {
  if (command.action === 'extend') return 'Past passes are not kept, so they cannot extend a baseline. Redo it.';
  if (command.action === 'close') {
    if (state.baseline) return 'The deflection baseline is already closed.';
    if (state.held.length === 0) return 'The deflection baseline has no passes yet.';
    state.heldOpen = false;
    closeBaseline(state, 1, network, emit);
    return undefined;
  }
  if (command.action === 'redo' && command.channel !== undefined) return 'A deflection baseline has no channels.';
  endAll(state, emit);
  state.heldOpen = command.action === 'open';
  state.held = [];
  state.suspects = [];
  state.sagTrend = [];
  state.baseline = state.curves = state.lastJudgedMs = state.detectableMm = undefined;
  return undefined;
}

/** Goes on learning if fewer than `fewest` passes prove sound. */
function closeBaseline(state: DeflectionState, fewest: number, network: Network, emit: Emit): void {
  const held = state.held.toSorted((a, b) => a.timeMs - b.timeMs);
  const { baseline, rejected } = learnBaseline(held, network, state.settings.deflection.smallestDefectMm);
  for (const { pass, reason } of rejected) emit({ type: 'bad-pass', pass, reason });
  state.held = held.filter((pass) => !rejected.some((other) => other.pass === pass));
  if (baseline.passes < fewest) return;
  state.baseline = baseline;
  state.baselineVersion++;
  state.held = [];
}

function progressOf({ baseline, baselineVersion, held }: DeflectionState): object {
  return { closed: baseline !== undefined, version: baselineVersion, passes: baseline?.passes ?? held.length };
}
