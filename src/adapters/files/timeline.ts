import { RECORD_GAP_MS } from '../../../streams/model/strain.js';
import type { ReadHooks } from './merge.js';
import { carriesOn, endOf, type FileRecord, groupRecords, readRecord } from './records.js';
import type { Recorded } from './summary.js';
import type { Source } from './survey.js';

/** Where a record was put. */
export interface Placed {
  record: FileRecord;
  startMs: number;
  /** Its first sample. That is later than `startMs` if the rows before it were refused. */
  firstMs?: number;
  endMs: number;
  periodMs: number;
  /** True when its own time carries on from the record before it. */
  carriesOn: boolean;
}

/**
 * Decides when a record starts. `nextMs` is the place after all that was read so far, and is undefined for the first
 * record; it is `binding` when the record's own time puts it there.
 */
export type Placer = (record: FileRecord, next: { nextMs?: number; binding: boolean }) => number | Promise<number>;

/** Lays records end to end on one time axis. */
export class Timeline {
  readonly placed: Placed[] = [];
  private endMs: number | undefined;

  constructor(private readonly place: Placer) {}

  async *read(sources: readonly Source[], hooks: ReadHooks): AsyncGenerator<Recorded> {
    for (const record of groupRecords(sources)) {
      const carriedMs = this.carriedStart(record);
      const nextMs = carriedMs ?? (this.endMs === undefined ? undefined : this.endMs + RECORD_GAP_MS);
      const startMs = await this.place(record, { nextMs, binding: carriedMs !== undefined });
      const placed: Placed = { record, startMs, endMs: startMs, periodMs: 0, carriesOn: startMs === carriedMs };
      this.placed.push(placed);
      for await (const item of readRecord(record, startMs - record.startMs, hooks)) {
        placed.endMs = Math.max(placed.firstMs === undefined ? -Infinity : placed.endMs, endOf(item));
        if (item.type === 'frame') {
          placed.firstMs ??= item.frame.startMs;
          placed.periodMs = 1000 / item.frame.sampleRateHz;
        }
        yield item;
      }
      this.endMs = Math.max(this.endMs ?? placed.endMs, placed.endMs);
    }
  }

  private carriedStart(record: FileRecord): number | undefined {
    const last = this.placed.at(-1);
    if (!last || last.record.sources[0].absoluteTime !== record.sources[0].absoluteTime) return undefined;
    const shiftMs = last.startMs - last.record.startMs;
    const own = { startMs: last.record.startMs, endMs: last.endMs - shiftMs, periodMs: last.periodMs };
    return carriesOn(record, own) ? Math.max(record.startMs + shiftMs, last.endMs) : undefined;
  }
}
