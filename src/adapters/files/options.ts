import { normalizeEncoding } from '@exodus/bytes/encoding.js';
import { DateTime, IANAZone } from 'luxon';
import { z } from 'zod';
import { InputError } from '../../../streams/model/input-error.js';
import { LIMITS } from '../../../streams/model/limits.js';
import type { StructureSettings } from '../../../streams/model/settings/index.js';
import { unitNamed } from './table/units.js';

/** The reading flags of `analyze`, `send` and `init`, which are also the query of an upload. */
export const readingFlags = z.object({
  channels: z.string().min(1).max(4096).optional(),
  unit: z
    .string()
    .refine((unit) => unitNamed(unit)?.quantity === 'strain', 'use a unit of strain, such as ue, um/m, mm/m or m/m')
    .optional(),
  rate: z.coerce.number('use a number of hertz').positive().max(LIMITS.sampleRateHz).optional(),
  timeColumn: z.string().optional(),
  timezone: z.string().refine(IANAZone.isValidZone, 'use an IANA zone, such as Europe/Berlin or UTC').optional(),
  dateOrder: z.enum(['dmy', 'mdy', 'ymd']).optional(),
  decimal: z.enum(['point', 'comma']).optional(),
  encoding: z
    .string()
    .refine((label) => (normalizeEncoding(label) ?? 'replacement') !== 'replacement', 'use a name such as windows-1252')
    .optional(),
});

export interface ReadOptions extends z.output<typeof readingFlags> {
  loadChannel?: string;
  /** What one unit of the load channel is to stand for. A load column that states its unit is converted to it. */
  kgPerLoadUnit?: number;
  temperatureChannels?: readonly string[];
  /** Which time column to read the gauges of, in a file with several. The first is 0. */
  clockIndex?: number;
}

export function parseReadingFlags(flags: object): ReadOptions {
  const parsed = readingFlags.safeParse(flags);
  if (parsed.success) return parsed.data;
  const [{ path, message }] = parsed.error.issues;
  const key = String(path[0]);
  const flag = key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
  throw new InputError(`--${flag} ${Reflect.get(flags, key)}: ${message}.`, key);
}

export type Companions = Pick<StructureSettings, 'loadChannel' | 'temperatureChannels' | 'crane'>;

/** Adds the load and temperature channels that a structure's settings name. */
export function withCompanions(options: ReadOptions, settings: Companions): ReadOptions {
  const { loadChannel, temperatureChannels, crane } = settings;
  return { ...options, loadChannel, temperatureChannels, kgPerLoadUnit: crane?.kgPerLoadUnit };
}

/** The instant that `--start` gives. With no zone of its own it is in `timezone`, or else UTC. */
export function parseStart(start: string | undefined, { timezone = 'utc' }: ReadOptions): number | undefined {
  if (start === undefined) return undefined;
  const time = DateTime.fromISO(start.replace(' ', 'T'), { zone: timezone });
  if (time.isValid && /^\d{4}-/.test(start)) return time.toMillis();
  throw new InputError(`--start ${start}: give an ISO 8601 time, such as 2026-05-01T12:00:00Z.`, 'start');
}
