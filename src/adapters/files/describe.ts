import { listNames } from '../../../streams/model/text.js';
import { DAY_MS, HOUR_MS } from '../../../streams/model/time.js';
import { type FileSummary, showInstant } from './summary.js';

/** What was read of a file, on one line. */
export function describeFile(summary: FileSummary): string {
  const { file, format, kind, rows, columns } = summary;
  const units = [...new Set(columns.map(({ unit }) => unit).filter(Boolean))].join(', ');
  const inUnits = units && ` (${units})`;
  if (kind === 'pass') return `${file}: a pass of ${rows} points${inUnits}`;
  const { sampleRateHz = 0, startMs = 0, endMs = 0, gaps, missingReadings } = summary;
  const gauges = columns.filter(({ role }) => role === 'strain').length;
  const parts = [
    format,
    `${counted(gauges, 'gauge')}${inUnits}`,
    `${counted(rows, 'row')} at ${Number(sampleRateHz.toPrecision(6))} Hz`,
    `${showDuration(endMs - startMs)}${summary.absoluteTime ? ` from ${showInstant(startMs)}` : ''}`,
    gaps > 0 && counted(gaps, 'gap'),
    missingReadings > 0 && counted(missingReadings, 'missing reading'),
  ];
  return `${file}: ${parts.filter(Boolean).join(', ')}`;
}

/** What the reader assumed, and which columns it left out, each said once for all the files. */
export function describeAssumptions(summaries: readonly FileSummary[]): string[] {
  const namesByReason = new Map<string, Set<string>>();
  for (const { name, reason } of summaries.flatMap((summary) => summary.ignoredColumns)) {
    namesByReason.set(reason, (namesByReason.get(reason) ?? new Set<string>()).add(name || '(unnamed)'));
  }
  const ignored = [...namesByReason].map(([reason, names]) => `Not read (${reason}): ${listNames([...names])}.`);
  return [...new Set(summaries.flatMap((summary) => summary.assumptions)), ...ignored];
}

/** The rows of a file that were not taken as they stand. */
export function describeSkips({ file, skipped }: FileSummary): string[] {
  return skipped.map(({ reason, count, example }) => `${file}: ${reason}: ${count}, the first at ${example}`);
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

export function showDuration(ms: number): string {
  const [size, unit] = ms >= 2 * DAY_MS ? [DAY_MS, 'days'] : ms >= 2 * HOUR_MS ? [HOUR_MS, 'h'] : [1000, 's'];
  return `${Number((ms / size).toFixed(1))} ${unit}`;
}
