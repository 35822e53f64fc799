import { frameEndMs } from '../../../streams/model/strain.js';
import { DAY_MS } from '../../../streams/model/time.js';
import { mergeByTime, openSource, type ReadHooks } from './merge.js';
import type { Recording } from './read.js';
import type { Recorded } from './summary.js';
import type { Source } from './survey.js';

/** Files that share one time axis, and are read as one. */
export interface FileRecord {
  sources: Source[];
  /** The first sample's time, by the files' own clock. */
  startMs: number;
  /** False when that clock says nothing about where the record belongs, so that it has to be placed. */
  absoluteTime: boolean;
}

/** A file whose own time goes on this soon after the last one's is the same recording. */
const LONGEST_PAUSE_MS = DAY_MS;

/**
 * Files with dates make one record, whichever logger wrote them. Any other file is a record of its own, and so is one
 * that starts at the same instant as an earlier file with other readings: its logger's clock has restarted.
 * Passes come last.
 */
export function groupRecords(sources: readonly Source[]): FileRecord[] {
  const records: FileRecord[] = [];
  let dated: FileRecord | undefined;
  for (const source of sources.toSorted((a, b) => Number(a.kind === 'pass') - Number(b.kind === 'pass'))) {
    const restarts = source.absoluteTime && dated?.sources.some((earlier) => isRestartOf(earlier, source));
    const sameFile = source.options.clockIndex ? records.at(-1) : undefined;
    const record = source.absoluteTime ? (restarts ? undefined : dated) : sameFile;
    if (record) {
      record.sources.push(source);
      record.startMs = Math.min(record.startMs, source.startMs);
      continue;
    }
    records.push({ sources: [source], startMs: source.startMs, absoluteTime: source.absoluteTime && !restarts });
    if (source.absoluteTime) dated = records.at(-1);
  }
  return records;
}

export function isRestartOf(earlier: Source, source: Source): boolean {
  if (earlier.startMs !== source.startMs) return false;
  return source.channels.some((channel, c) => {
    const known = earlier.opening[earlier.channels.indexOf(channel)] ?? [];
    return source.opening[c].some((value, i) => i < known.length && !Object.is(value, known[i]));
  });
}

/** Whether a record's own time carries on from an earlier one's, which ran from `startMs` to `endMs`. */
export function carriesOn(
  record: { startMs: number },
  earlier: { startMs: number; endMs: number; periodMs: number },
): boolean {
  const pauseMs = record.startMs - earlier.endMs;
  return record.startMs > earlier.startMs && pauseMs > -earlier.periodMs / 2 && pauseMs < LONGEST_PAUSE_MS;
}

/** A record's frames or its pass, moved in time by `shiftMs`. */
export async function* readRecord(record: FileRecord, shiftMs: number, hooks: ReadHooks): AsyncGenerator<Recorded> {
  const [first] = record.sources;
  const open = (source: Source): Recording => openSource(source, hooks);
  if (first.kind === 'pass') for await (const item of open(first).items) yield shifted(item, shiftMs);
  else for await (const frame of mergeByTime(record.sources, open)) yield shifted({ type: 'frame', frame }, shiftMs);
}

export function shifted(item: Recorded, shiftMs: number): Recorded {
  if (item.type === 'pass') return { ...item, pass: { ...item.pass, timeMs: item.pass.timeMs + shiftMs } };
  return { ...item, frame: { ...item.frame, startMs: item.frame.startMs + shiftMs } };
}

export function endOf(item: Recorded): number {
  return item.type === 'pass' ? item.pass.timeMs : frameEndMs(item.frame);
}
