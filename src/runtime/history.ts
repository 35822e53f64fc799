import { InputError } from '../../streams/model/input-error.js';
import type { Point } from '../../streams/model/measurements/define.js';
import type { Lease, LogRecord, PartitionWorker } from './log.js';
import { decodeJson } from './records.js';

export interface HistoryRows {
  structure: string;
  points: Point[];
}

export interface HistoryQuery {
  structure: string;
  measurement: string;
  tag?: string;
  fromMs: number;
  /** Not included. */
  toMs: number;
  /** Combines the rows of each step since 1970 into one, by `aggregateOf`. */
  stepMs?: number;
}

/** Where history is kept, in LMDB or in InfluxDB. */
export interface History {
  /** Writing the same rows again is harmless. It throws only if trying again could help. */
  write(rows: HistoryRows[]): Promise<void>;
  /** Each tag's rows in time order, at most `MAX_HISTORY_ROWS` in all; past that it throws `tooManyRows()`. */
  query(query: HistoryQuery): Promise<Point[]>;
  close(): Promise<void>;
}

export const MAX_HISTORY_ROWS = 500_000;

export function tooManyRows(): InputError {
  return new InputError(
    `stepMs: over ${MAX_HISTORY_ROWS} rows match; give a longer step or a shorter period`,
    'stepMs',
  );
}

/** Peaks must survive thinning, so only fields that are not extremes or counts are averaged. */
export function aggregateOf(field: string): 'min' | 'max' | 'sum' | 'mean' {
  if (field === 'min') return 'min';
  if (field === 'samples') return 'sum';
  return /^(max|peak|accuracy|score|open|lifeUsed|periodUsed|damage|cycles|lifts|defectMm)/.test(field)
    ? 'max'
    : 'mean';
}

const COMMIT_EVERY_MS = 5000;

/** Copies the results topic into a history store, at its own pace. */
export class HistoryWriter implements PartitionWorker {
  private nextOffset?: number;
  private commitTimer?: NodeJS.Timeout;

  constructor(
    private readonly lease: Lease,
    private readonly history: History,
    private readonly onUnreadable: (record: LogRecord, error: unknown) => Promise<void>,
  ) {}

  async process(records: LogRecord[]): Promise<void> {
    if (records.length === 0) return;
    const rows: HistoryRows[] = [];
    for (const record of records) {
      try {
        if (record.fault) throw new InputError(record.fault);
        rows.push({ structure: record.key, points: [...decodeJson<{ points: Point[] }>(record.value).points] });
      } catch (error) {
        await this.onUnreadable(record, error);
      }
    }
    await this.history.write(rows);
    this.nextOffset = records[records.length - 1].offset + 1;
    // A commit that fails only means that some rows are written again.
    this.commitTimer ??= setTimeout(() => this.commit().catch(() => undefined), COMMIT_EVERY_MS);
  }

  async close(stillOwned: boolean): Promise<void> {
    clearTimeout(this.commitTimer);
    if (stillOwned) await this.commit();
  }

  private async commit(): Promise<void> {
    this.commitTimer = undefined;
    if (this.nextOffset !== undefined) await this.lease.commit({ offset: this.nextOffset, states: new Map() });
  }
}
