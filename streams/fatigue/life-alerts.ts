import type { FatigueLifeFinding } from '../model/findings/fatigue.js';
import type { DetectorContext } from '../model/messages.js';
import type { Life } from './life.js';

/** A finding ends only this far under its limit, since the estimate for gaps moves both ways. */
const DEADBAND = 0.95;
const ALL_USED = 1;

/**
 * Raises a finding at the life limit and another when all life is used. Returns the finding in force.
 * `channel` is undefined for a crane's design working period.
 */
export function watchLife(
  standing: FatigueLifeFinding | undefined,
  { channel, life }: { channel?: string; life?: Life },
  nowMs: number,
  { settings, emit }: DetectorContext,
): FatigueLifeFinding | undefined {
  const supported = life ? supportedUse(life) : 0;
  const limit = [ALL_USED, settings.fatigue.lifeLimit].find((level) => supported >= level);
  const figures = { lifeUsed: life?.used ?? 0, estimated: life?.estimatedDamage ?? 0, updatedMs: nowMs };
  if (standing) {
    const isOvertaken = limit === ALL_USED && standing.limit < ALL_USED;
    const holdsAbove = standing.limit === ALL_USED ? ALL_USED : settings.fatigue.lifeLimit;
    if (!isOvertaken && supported >= DEADBAND * holdsAbove) return standing;
    emit({ type: 'finding', finding: { ...standing, ...figures, active: false } });
  }
  if (limit === undefined) return undefined;
  const subject = channel ?? 'design working period';
  const finding: FatigueLifeFinding = {
    kind: 'fatigue-life',
    subject,
    channel,
    limit,
    atMs: nowMs,
    active: true,
    ...figures,
  };
  emit({ type: 'finding', finding: { ...finding } });
  return finding;
}

/** A minute of data stretched over a year's gap must page nobody, so the estimate counts no more than the measured. */
function supportedUse(life: Life): number {
  return life.belowThreshold ? life.used : life.usedBefore + life.damage + Math.min(life.estimatedDamage, life.damage);
}
