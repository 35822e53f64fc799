import type { UnexplainedFinding } from '../../model/findings/crack.js';
import type { DetectorContext } from '../../model/messages.js';
import type { Segment } from './segment.js';
import type { CrackState } from './state.js';

/** A spell in which most loading gave no verdict. It may be widespread damage, so one that lasts is reported. */
export interface UnexplainedSpell {
  sinceMs: number;
  /** How many more of its steps gave no verdict than gave one. */
  lead: number;
  finding?: UnexplainedFinding;
}

/** The lead that is reported. It grows no further, so that as many verdicts end the spell. */
const FULL_LEAD = 40;

/** Counts a step, which was `judged` or left doubt. */
export function followUnexplained(state: CrackState, step: Segment, judged: boolean, context: DetectorContext): void {
  // Someone has been sent to a known crack, whatever else its neighbours do.
  const explained = judged || state.findings.length > 0;
  if (explained && !state.unexplained) return;
  state.unexplained ??= { sinceMs: step.fromMs, lead: 0 };
  const spell = state.unexplained;
  spell.lead = Math.min(FULL_LEAD, spell.lead + (explained ? -1 : 1));
  if (spell.lead === 0) endUnexplained(state, context);
  const isDue =
    spell.lead === FULL_LEAD && step.toMs - spell.sinceMs >= 1000 * context.settings.crack.unexplainedAfterS;
  if (!isDue || spell.finding) return;
  const times = { onsetMs: spell.sinceMs, atMs: step.toMs, updatedMs: step.toMs };
  spell.finding = { kind: 'unexplained', subject: 'strain', active: true, ...times };
  context.emit({ type: 'finding', finding: { ...spell.finding } });
}

export function endUnexplained(state: CrackState, { emit }: DetectorContext): void {
  const finding = state.unexplained?.finding;
  state.unexplained = undefined;
  if (!finding) return;
  const updatedMs = Math.max(state.latestMs, finding.atMs + 1);
  emit({ type: 'finding', finding: { ...finding, active: false, updatedMs } });
}
