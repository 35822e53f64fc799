import { LIMITS } from '../../../streams/model/limits.js';
import type { Measurement, Point } from '../../../streams/model/measurements/define.js';
import { aggregateOf, type HistoryQuery, MAX_HISTORY_ROWS } from '../../runtime/history.js';
import { decodeTag, encodeTag, nanoseconds, STRUCTURE_TAG } from './points.js';

export interface Statement {
  text: string;
  /** Users' text goes only here. */
  placeholders: Record<string, string>;
}

export interface Series {
  tags?: Record<string, string>;
  columns: string[];
  /** The time in microseconds, then the fields. */
  values: [number, ...(number | null)[]][];
}

/** The InfluxQL for a query. */
export function statementFor(measurement: Measurement, query: HistoryQuery): Statement {
  const { structure, tag, fromMs, toMs, stepMs } = query;
  const time = (ms: number): string => nanoseconds(Math.max(-LIMITS.timeMs, Math.min(ms, LIMITS.timeMs)));
  const columns = Object.keys(measurement.fields).map((field) =>
    stepMs ? `${aggregateOf(field)}("${field}") AS "${field}"` : `"${field}"`,
  );
  const conditions = [`"${STRUCTURE_TAG}" = $structure`, `time >= ${time(fromMs)}`, `time < ${time(toMs)}`];
  const groups = stepMs ? [`time(${nanoseconds(stepMs)}ns)`] : [];
  if (measurement.tag) groups.push(`"${measurement.tag}"`);
  if (measurement.tag && tag !== undefined) conditions.push(`"${measurement.tag}" = $tag`);
  const clauses = [
    `SELECT ${columns.join(', ')} FROM "${measurement.name}" WHERE ${conditions.join(' AND ')}`,
    groups.length > 0 ? `GROUP BY ${groups.join(', ')}` : [],
    stepMs ? 'fill(none)' : [],
    `LIMIT ${MAX_HISTORY_ROWS + 1}`,
  ];
  return {
    text: clauses.flat().join(' '),
    placeholders: { structure: encodeTag(structure), tag: encodeTag(tag ?? '') },
  };
}

/** Counts the rows that a query would give, once for each field. */
export function countFor(measurement: Measurement, query: HistoryQuery): Statement {
  const { text, placeholders } = statementFor(measurement, query);
  return { text: `SELECT count(*) FROM (${text})`, placeholders };
}

export function pointsOf(measurement: Measurement, { tags, columns, values }: Series): Point[] {
  const tag = decodeTag(tags?.[measurement.tag ?? ''] ?? '') || undefined;
  return values.map(([timeUs, ...row]) => ({
    measurement: measurement.name,
    tag,
    timeMs: timeUs / 1000,
    fields: Object.fromEntries(row.flatMap((value, index) => (value === null ? [] : [[columns[index + 1], value]]))),
  }));
}
