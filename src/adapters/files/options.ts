import { normalizeEncoding } from '@exodus/bytes/encoding.js';
import { IANAZone } from 'luxon';
import { z } from 'zod';
import { InputError } from '../../../streams/model/input-error.js';
import { LIMITS } from '../../../streams/model/limits.js';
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
  dateOrder: z.enum(['dmy', 'mdy']).optional(),
  decimal: z.enum(['point', 'comma']).optional(),
  encoding: z
    .string()
    .refine((label) => (normalizeEncoding(label) ?? 'replacement') !== 'replacement', 'use a name such as windows-1252')
    .optional(),
});

export interface ReadOptions extends z.output<typeof readingFlags> {
  loadChannel?: string;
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
