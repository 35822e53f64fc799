import { InvalidArgumentError } from 'commander';
import { GAUGE_FAULTS } from '../../streams/model/screened.js';
import type { SimulatedEvent } from '../simulate/strain/index.js';
import type { SurveyPad } from '../simulate/survey.js';

const SECONDS_IN: Record<string, number> = { '': 1, s: 1, m: 60, h: 3600, d: 86_400 };
const LONGEST_S = 366 * SECONDS_IN.d;
/** `NAME[:VALUE][@TIME[+TIME]]` */
const EVENT = /^(?<name>[^:@]+)(?::(?<value>[^@]+))?(?:@(?<at>[^+]+)(?:\+(?<length>.+))?)?$/;

export function numberBetween(least: number, most: number): (text: string) => number {
  return (text) => {
    const value = text.trim() === '' ? Number.NaN : Number(text);
    if (value >= least && value <= most) return value;
    throw new InvalidArgumentError(`Use a number from ${least} to ${most}.`);
  };
}

export function wholeBetween(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text)) return numberBetween(least, most)(text);
    throw new InvalidArgumentError(`Use a whole number from ${least} to ${most}.`);
  };
}

export function seconds(text: string): number {
  const [, amount, unit] = /^(\d+(?:\.\d+)?)([smhd]?)$/.exec(text) ?? [];
  const total = Number(amount) * SECONDS_IN[unit];
  if (total <= LONGEST_S) return total;
  throw new InvalidArgumentError('Use a time of up to a year, such as 90s, 10m, 2h or 30d.');
}

/** Lets a flag be given several times. */
export function repeated<Item>(parse: (text: string) => Item): (text: string, earlier?: Item[]) => Item[] {
  return (text, earlier = []) => [...earlier, parse(text)];
}

function eventParts(text: string, example: string): { name: string; value: string; atS: number; lengthS?: number } {
  const { name, value = '', at = '0', length } = EVENT.exec(text)?.groups ?? {};
  if (!name || (value !== '') !== example.includes(':')) throw new InvalidArgumentError(`Write it as in ${example}.`);
  return { name, value, atS: seconds(at), lengthS: length === undefined ? undefined : seconds(length) };
}

export function crackEvent(text: string): SimulatedEvent {
  const { name, value, atS, lengthS } = eventParts(text, 'SG07:-0.1@90m');
  return { type: 'crack', gauge: name, change: numberBetween(-1, 10)(value), atS, growS: lengthS };
}

export function severEvent(text: string): SimulatedEvent {
  const { name, atS, lengthS } = eventParts(text, 'SG07@90m');
  if (lengthS !== undefined) throw new InvalidArgumentError('A severed member stays so. Leave out the part from "+".');
  return { type: 'sever', member: name, atS };
}

export function faultEvent(text: string): SimulatedEvent {
  const { name, value, atS, lengthS } = eventParts(text, 'SG12:stuck@5m+10m');
  const fault = GAUGE_FAULTS.find((known) => known === value);
  if (!fault) throw new InvalidArgumentError(`The fault must be one of ${GAUGE_FAULTS.join(', ')}.`);
  return { type: 'fault', gauge: name, fault, atS, durationS: lengthS };
}

export function padEvent(text: string): SurveyPad {
  const { name, value, at = '1', length } = EVENT.exec(text)?.groups ?? {};
  if (!value || length) throw new InvalidArgumentError('Write it as in 4.85:2@17.');
  return {
    positionM: numberBetween(0, 2000)(name),
    sizeMm: numberBetween(-1000, 1000)(value),
    fromPass: wholeBetween(1, 10_000)(at),
  };
}
