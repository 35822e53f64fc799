import { z } from 'zod';
import { passFromGyro } from '../deflection/gyro.js';
import { InputError } from './input-error.js';
import { LIMITS } from './limits.js';
import type { Pass } from './pass.js';
import type { StrainFrame } from './strain.js';
import { checkChannelNames, checkFrame } from './wire.js';

/** An instant with its zone. Digits past the millisecond count, since fast loggers need them. */
export const instant = z.iso.datetime({
  offset: true,
  error: 'give an ISO 8601 time with its zone, such as 2026-05-01T12:00:00Z',
});

export function instantMs(text: string): number {
  return Date.parse(text) + Number(`0.${/\.\d{3}(\d+)/.exec(text)?.[1] ?? 0}`);
}

/** Its items are checked while they are copied, which is many times faster than a schema for each. */
const list = (description: string, type: string[]): z.ZodType<unknown[]> =>
  z
    .unknown()
    .refine(Array.isArray, 'give a list of numbers')
    .meta({ type: 'array', items: { type }, description }) as z.ZodType<unknown[]>;

export const strainPayload = z.object({
  startTime: instant.describe('The time of the first sample.'),
  sampleRateHz: z.number().positive(),
  channels: z.record(z.string(), list('Microstrain, or null for a missing reading.', ['number', 'null'])),
});

export const passPayload = z.object({
  time: instant.describe('When the pass was made.'),
  spacingM: z.number().positive().optional().describe('The distance between points, where it is even.'),
  positionM: list("Each point's position, in place of spacingM.", ['number']).optional(),
  deflectionMm: list('The profile. Up is positive.', ['number']).optional(),
  gyroRateDegS: list('In place of a profile: the rate of pitch, nose up positive.', ['number']).optional(),
  odometerM: list('The distance run at each gyro sample.', ['number']).optional(),
  sampleRateHz: z.number().positive().optional().describe('The rate of the gyro samples.'),
  temperatureC: z.number().min(-90).max(100).nullish(),
  source: z.string().max(255).optional().describe('The file that the pass came from.'),
});

/** Parses by a schema, and throws an error that names the first field at fault. */
export function parseInput<Schema extends z.ZodType>(schema: Schema, input: unknown, whole = 'body'): z.output<Schema> {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const path = issue.code === 'unrecognized_keys' ? [...issue.path, issue.keys[0]] : issue.path;
  const field = path.join('.') || whole;
  throw new InputError(`${field}: ${issue.message}`, field);
}

export function frameFromPayload(payload: z.output<typeof strainPayload>): StrainFrame {
  const channels = checkChannelNames(Object.keys(payload.channels));
  const samples = payload.channels[channels[0]].length;
  for (const channel of channels) {
    const { length } = payload.channels[channel];
    if (length === samples) continue;
    const field = `channels.${channel}`;
    throw new InputError(`${field}: ${length} readings, but ${channels[0]} has ${samples}; pad with null`, field);
  }
  const values = new Float64Array(samples * channels.length);
  for (const [index, channel] of channels.entries()) {
    copyNumbers(payload.channels[channel], values.subarray(index * samples), `channels.${channel}`, true);
  }
  return checkFrame({ startMs: instantMs(payload.startTime), sampleRateHz: payload.sampleRateHz, channels, values });
}

type PassPayload = z.output<typeof passPayload>;

export function passFromPayload(payload: PassPayload): Pass {
  const { time, temperatureC, source } = payload;
  return checkPass({ timeMs: instantMs(time), ...profileOf(payload), temperatureC: temperatureC ?? undefined, source });
}

function profileOf(payload: PassPayload): Pick<Pass, 'spacingM' | 'positionM' | 'deflectionMm'> {
  const numbers = (field: 'positionM' | 'deflectionMm' | 'gyroRateDegS' | 'odometerM'): Float64Array => {
    const items = payload[field];
    if (!items) throw new InputError(`${field}: give a list of numbers`, field);
    return copyNumbers(items, new Float64Array(items.length), field, false);
  };
  const { spacingM = 0, positionM, deflectionMm, gyroRateDegS, sampleRateHz } = payload;
  if (gyroRateDegS && !deflectionMm) {
    return passFromGyro({ gyroRateDegS: numbers('gyroRateDegS'), odometerM: numbers('odometerM'), sampleRateHz });
  }
  if (!spacingM && !positionM) throw new InputError('spacingM: give it, or positionM', 'spacingM');
  return { spacingM, positionM: positionM && numbers('positionM'), deflectionMm: numbers('deflectionMm') };
}

export function checkPass(pass: Pass): Pass {
  const points = pass.deflectionMm.length;
  if (points < 2 || points > LIMITS.passPoints) {
    throw new InputError(`deflectionMm: ${points} points; a pass has 2 to ${LIMITS.passPoints}`, 'deflectionMm');
  }
  if (pass.positionM && pass.positionM.length !== points) {
    throw new InputError(`positionM: ${pass.positionM.length} points, but deflectionMm has ${points}`, 'positionM');
  }
  if (!(Math.abs(pass.timeMs) < LIMITS.timeMs)) throw new InputError(`time: ${pass.timeMs} is not a time`, 'time');
  return pass;
}

/** Refuses data stamped more than a day after `nowMs`. */
export function checkNotAhead(field: string, timeMs: number, nowMs: number): void {
  if (timeMs <= nowMs + LIMITS.futureMs) return;
  const hours = Math.round((timeMs - nowMs) / 3_600_000);
  throw new InputError(`${field}: the data reaches ${hours} hours ahead of now; check the logger's clock`, field);
}

function copyNumbers(items: unknown[], into: Float64Array, field: string, nullable: boolean): Float64Array {
  for (let i = 0; i < items.length; i++) {
    const item = items[i];
    if (typeof item === 'number' && Number.isFinite(item)) into[i] = item;
    else if (item === null && nullable) into[i] = Number.NaN;
    else {
      const found = typeof item === 'object' && item !== null ? 'this' : JSON.stringify(item).slice(0, 40);
      throw new InputError(`${field}.${i}: ${found} is not a finite number${nullable ? ' or null' : ''}`, field);
    }
  }
  return into;
}
