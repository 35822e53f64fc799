import { setImmediate as yieldToLoop } from 'node:timers/promises';
import type { Database, RootDatabase } from 'lmdb';
import type { Point } from '../../../streams/model/measurements/define.js';
import { DAY_MS } from '../../../streams/model/time.js';
import {
  aggregateOf,
  type History,
  type HistoryQuery,
  type HistoryRows,
  MAX_HISTORY_ROWS,
  tooManyRows,
} from '../../runtime/history.js';
import { openDatabase } from './folder.js';
import { writeDurably } from './write.js';

type SeriesKey = [structure: string, measurement: string, tag: string];
type Fields = Point['fields'];

const ROWS_PER_TURN = 5000;
const END_OF_TIME = Number.MAX_SAFE_INTEGER;

export class LmdbHistory implements History {
  private readonly root: RootDatabase;
  private readonly rows: Database<Fields, [...SeriesKey, number]>;
  /** The day of the row that last set off a clean-up, for each series. */
  private readonly prunedDay = new Map<string, number>();

  constructor(
    dataDir: string,
    private readonly historyDays: number,
  ) {
    this.root = openDatabase(dataDir, 'history');
    this.rows = this.root.openDB({ name: 'rows', encoding: 'msgpack' });
  }

  write(batches: HistoryRows[]): Promise<void> {
    return writeDurably(this.root, () => {
      for (const { structure, points } of batches) {
        for (const { measurement, tag = '', timeMs, fields } of points) {
          const series: SeriesKey = [structure, measurement, tag];
          const finite = Object.entries(fields).filter(([, value]) => Number.isFinite(value));
          if (finite.length > 0) this.rows.putSync([...series, timeMs], Object.fromEntries(finite));
          this.prune(series, timeMs);
        }
      }
    });
  }

  async query(query: HistoryQuery): Promise<Point[]> {
    const { structure, measurement, fromMs, toMs, stepMs } = query;
    const points: Point[] = [];
    let scanned = 0;
    for (const tag of query.tag === undefined ? this.tagsOf(structure, measurement) : [query.tag]) {
      const series: SeriesKey = [structure, measurement, tag];
      let counts = new Map<string, number>();
      let step: Point | undefined;
      for (const { key, value } of this.rows.getRange({ start: [...series, fromMs], end: [...series, toMs] })) {
        const timeMs = stepMs ? Math.floor(key[3] / stepMs) * stepMs : key[3];
        if (step?.timeMs !== timeMs) {
          step = { measurement, tag: tag || undefined, timeMs, fields: {} };
          counts = new Map();
          if (points.push(step) > MAX_HISTORY_ROWS) throw tooManyRows();
        }
        combine(step.fields, counts, value);
        if (++scanned % ROWS_PER_TURN === 0) await yieldToLoop();
      }
    }
    return points;
  }

  close(): Promise<void> {
    return this.root.close();
  }

  private tagsOf(structure: string, measurement: string): string[] {
    const tags: string[] = [];
    let start = [structure, measurement, '', -END_OF_TIME];
    for (;;) {
      const [key] = this.rows.getKeys({ start, limit: 1 });
      if (key?.[0] !== structure || key[1] !== measurement) return tags;
      tags.push(key[2]);
      start = [structure, measurement, key[2], END_OF_TIME];
    }
  }

  /** Retention counts back from a series' own rows, not from today, so that an old recording can be loaded and seen. */
  private prune(series: SeriesKey, timeMs: number): void {
    const name = series.join('\n');
    const day = Math.floor(timeMs / DAY_MS);
    if (this.prunedDay.get(name) === day) return;
    this.prunedDay.set(name, day);
    const range = { start: [...series, -END_OF_TIME], end: [...series, timeMs - this.historyDays * DAY_MS] };
    for (const key of [...this.rows.getKeys(range)]) this.rows.removeSync(key);
  }
}

function combine(into: Fields, counts: Map<string, number>, fields: Fields): void {
  for (const [field, value] of Object.entries(fields)) {
    const count = (counts.get(field) ?? 0) + 1;
    counts.set(field, count);
    const aggregate = aggregateOf(field);
    if (count === 1) into[field] = value;
    else if (aggregate === 'mean') into[field] += (value - into[field]) / count;
    else if (aggregate === 'sum') into[field] += value;
    else into[field] = Math[aggregate](into[field], value);
  }
}
