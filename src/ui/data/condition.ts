import { naturalOrder } from '../../../streams/model/text.js';
import { STATUS_STANDINGS, type Standing } from '../../present/badge.js';
import { duration, isKnown, NONE } from '../../present/format.js';
import { isStale } from '../../present/freshness.js';
import type { StructureSummary } from '../../runtime/views/summary.js';
import { connection, nowMs } from './live.js';

/** A structure's status as the page shows it: an old "no change" is no longer one. Worst first. */
export const CONDITIONS = {
  change: STATUS_STANDINGS.change,
  stale: { tone: 'warning', label: 'Stale' },
  unknown: STATUS_STANDINGS.unknown,
  'no-change': STATUS_STANDINGS['no-change'],
} satisfies Record<string, Standing>;

export type Condition = keyof typeof CONDITIONS;

const JUST_NOW_MS = 10_000;

export function conditionOf(summary: StructureSummary): Condition {
  if (summary.status === 'change') return 'change';
  if (isStale(summary, nowMs.value)) return 'stale';
  return connection.value.state === 'lost' ? 'unknown' : summary.status;
}

/** The condition in a sentence. */
export function explain(summary: StructureSummary): string {
  const condition = conditionOf(summary);
  if (condition === 'change') return 'It no longer behaves as it did in its baseline.';
  if (condition === 'no-change') return 'It behaves as it did in its baseline.';
  if (connection.value.state === 'lost') return 'The service cannot be reached.';
  const then = summary.status === 'no-change' ? 'It showed no change since baseline.' : (summary.reason ?? '');
  return condition === 'stale' ? `The data is too old to speak for the present. ${then}` : then;
}

export function ageOf(timeMs: number | undefined): string {
  if (!isKnown(timeMs)) return NONE;
  const ageMs = nowMs.value - timeMs;
  return ageMs < JUST_NOW_MS ? 'Just now' : `${duration(ageMs)} ago`;
}

export function needsAttention(summary: StructureSummary): boolean {
  return summary.openAlerts > 0 || ['change', 'stale'].includes(conditionOf(summary));
}

export function worstFirst(summaries: Iterable<StructureSummary>): StructureSummary[] {
  const ranked = Array.from(summaries, (summary) => ({ summary, rank: rankOf(summary) }));
  ranked.sort(
    (a, b) =>
      a.rank - b.rank ||
      Math.sign(b.summary.unacknowledgedAlerts) - Math.sign(a.summary.unacknowledgedAlerts) ||
      naturalOrder(nameOf(a.summary), nameOf(b.summary)),
  );
  return ranked.map(({ summary }) => summary);
}

export function nameOf({ id, name }: StructureSummary): string {
  return name || id;
}

const RANKS = ['change', 'critical', 'warning', 'stale', 'unknown', 'info', 'no-change'];

function rankOf(summary: StructureSummary): number {
  const condition = conditionOf(summary);
  return RANKS.findIndex((rank) => rank === condition || rank === summary.worstSeverity);
}
