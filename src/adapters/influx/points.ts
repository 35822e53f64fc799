import type { IPoint } from 'influx';
import { LIMITS } from '../../../streams/model/limits.js';
import type { Measurement } from '../../../streams/model/measurements/define.js';
import { MEASUREMENTS } from '../../../streams/model/measurements/index.js';
import type { HistoryRows } from '../../runtime/history.js';

export const STRUCTURE_TAG = 'structure';

const BY_NAME = new Map(MEASUREMENTS.map((measurement) => [measurement.name, measurement]));

export function measurementNamed(name: string): Measurement | undefined {
  return BY_NAME.get(name);
}

/**
 * The line protocol cannot hold a line break in a tag, and InfluxDB's versions disagree about a backslash. Those are
 * written as in a URL, and so is a "%" that could be taken for one of them.
 */
export function encodeTag(text: string): string {
  return text.replaceAll(/[\\\n]|%(?=5C|0A|25)/g, encodeURIComponent);
}

export function decodeTag(text: string): string {
  return text.replaceAll(/%(5C|0A|25)/g, decodeURIComponent);
}

/** Whole nanoseconds, as text, since a number cannot hold them. */
export function nanoseconds(timeMs: number): string {
  const wholeMs = Math.floor(timeMs);
  return String(BigInt(wholeMs) * 1_000_000n + BigInt(Math.round((timeMs - wholeMs) * 1e6)));
}

/** Only finite fields of the catalogue are written, and all as floats, so that no line can be refused for its form. */
export function toInfluxPoints({ structure, points }: HistoryRows): IPoint[] {
  return points.flatMap(({ measurement: name, tag, timeMs, fields }) => {
    const measurement = BY_NAME.get(name);
    if (!measurement || !(Math.abs(timeMs) < LIMITS.timeMs) || !structure) return [];
    const finite = Object.entries(fields).filter(
      ([field, value]) => Object.hasOwn(measurement.fields, field) && Number.isFinite(value),
    );
    if (finite.length === 0) return [];
    const tags: Record<string, string> = {};
    if (measurement.tag && tag) tags[measurement.tag] = encodeTag(tag);
    tags[STRUCTURE_TAG] = encodeTag(structure);
    return { measurement: name, tags, fields: Object.fromEntries(finite), timestamp: nanoseconds(timeMs) };
  });
}
