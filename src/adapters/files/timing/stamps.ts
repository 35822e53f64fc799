import { DateTime } from 'luxon';
import { InputError } from '../../../../streams/model/input-error.js';
import { HOUR_MS, MINUTE_MS } from '../../../../streams/model/time.js';
import { excerpt } from '../summary.js';

export type DateOrder = 'dmy' | 'mdy' | 'ymd';

const DATE = String.raw`\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|\d{1,2}[ /-][a-z]{3,9}[ /-]\d{2,4}|[a-z]{3,9} \d{1,2},? \d{4}`;
const TIME = String.raw`(?<hour>\d{1,2}):(?<minute>\d\d)(?::(?<second>\d\d?(?:[.,:]\d+)?))?`;
const ZONE = String.raw`(?<zone>Z|(?:UTC|GMT)?[+-]\d\d?(?::?\d\d)?|UTC|GMT)`;
const STAMP = new RegExp(`^(?:(?<date>${DATE})(?:$|[T_-]|,? +))?(?:${TIME} ?(?<half>[AP]M)? ?${ZONE}?)?$`, 'i');

/** What a spreadsheet saves of a stamp with fractions of a second, unless its format is changed. */
export const MINUTES_AND_SECONDS = /^\d\d:\d\d[.,]\d+$/;
/** Turns rarer spellings into those above, in this order. */
const RESPELLINGS: [RegExp, string][] = [
  [MINUTES_AND_SECONDS, '0:$&'],
  [/^'|^="|"$|^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +|日|(?<=\.) (?=\d)/gi, ''],
  [/\s+/g, ' '],
  [/[年月]/g, '-'],
  [/([ap])\.m\.$/i, '$1M'],
  [/^([a-z]{3} \d\d?) (\S+) (\d{4})$/i, '$1 $3 $2'],
  [/^((?:19|20)\d\d)([01]\d)([0-3]\d)(?:[T _]|(?=\d{6}$))/, '$1-$2-$3 '],
  [/^([\d/.-]{8,10})[T _](\d\d)[.-]?(\d\d)[.-]?(\d\d)/, '$1 $2:$3:$4'],
];
/** Spares the many cells that hold a reading from the longer patterns. */
const MAY_BE_A_STAMP = /[: /_a-df-z]|\d-\d|\.\d+\.|^\d{14}$/i;

const NAMED_MONTH_FORMATS = ['d MMM yyyy', 'd MMMM yyyy', 'd MMM yy', 'MMM d yyyy', 'MMMM d yyyy'];
const NUMERIC_FORMATS = { dmy: ['d M yyyy', 'd M yy'], mdy: ['M d yyyy', 'M d yy'], ymd: ['yy M d'] };
const YEAR_LAST = /^(\d{1,2})([-/.])(\d{1,2})[-/.]\d+/;

export interface StampShape {
  hasDate: boolean;
  hasTime: boolean;
  hasZone: boolean;
}

/** A date, a time of day or both. */
export interface Stamp {
  /** Since 1970, or since midnight when there is no date. In UTC if the stamp has a zone, else as its clock read. */
  minuteMs: number;
  secondMs: number;
  /** Where the seconds stand in the text. If there are none or they are not known, it is the empty stretch at its end. */
  secondsAt: [number, number];
}

function partsOf(stamp: string): Record<string, string | undefined> | undefined {
  return stamp === '' ? undefined : STAMP.exec(stamp)?.groups;
}

function respelled(cell: string): string {
  if (!MAY_BE_A_STAMP.test(cell) || STAMP.test(cell)) return cell;
  return RESPELLINGS.reduce((text, [spelling, usual]) => text.replace(spelling, usual), cell);
}

export function stampShape(cell: string): StampShape | undefined {
  const parts = partsOf(respelled(cell));
  return parts && { hasDate: !!parts.date, hasTime: !!parts.hour, hasZone: !!parts.zone };
}

/** The shape of a column's stamps, if it holds mostly stamps. Spreadsheets leave the time out at midnight. */
export function commonShape(cells: readonly string[]): StampShape | undefined {
  const filled = cells.filter((cell) => cell !== '');
  const stamps = filled
    .filter((cell) => MAY_BE_A_STAMP.test(cell))
    .map(respelled)
    .filter((cell) => STAMP.test(cell));
  if (stamps.length * 2 < filled.length) return undefined;
  return stampShape(stamps.find((stamp) => stamp.includes(':')) ?? stamps[0] ?? '');
}

/** Reading a date costs far more than reading a time, and the next stamp mostly has the same one. */
let lastDate = { date: '', order: '', ms: 0 };

export function parseStamp(cell: string, order: DateOrder): Stamp | undefined {
  const usual = respelled(cell);
  const parts = partsOf(usual);
  if (!parts) return undefined;
  const { date, hour = '0', minute = '0', second = '', half, zone } = parts;
  if (date && (date !== lastDate.date || order !== lastDate.order))
    lastDate = { date, order, ms: parseDate(date, order) };
  const dateMs = date ? lastDate.ms : 0;
  const hours = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hour);
  const secondMs = Number(second.replace(/[,:]/, '.')) * 1000;
  if (Number.isNaN(dateMs) || (date && hours > 24) || Number(minute) > 59 || secondMs >= 61_000) return undefined;
  const minuteMs = dateMs + hours * HOUR_MS + Number(minute) * MINUTE_MS - zoneOffsetMs(zone);
  if (usual !== cell) return { minuteMs: minuteMs + secondMs, secondMs: 0, secondsAt: [cell.length, cell.length] };
  const secondsFrom = second ? cell.indexOf(':') + ':00:'.length : cell.length;
  return { minuteMs, secondMs, secondsAt: [secondsFrom, secondsFrom + second.length] };
}

export function stampMs(stamp: Stamp | undefined): number {
  return stamp ? stamp.minuteMs + stamp.secondMs : Number.NaN;
}

function parseDate(date: string, order: DateOrder): number {
  const words = date.replace(/[-/., ]+/g, ' ');
  const numeric = /^\d{4}/.test(words) ? ['yyyy M d'] : NUMERIC_FORMATS[order];
  for (const format of /[a-z]/i.test(words) ? NAMED_MONTH_FORMATS : numeric) {
    const parsed = DateTime.fromFormat(words, format, { zone: 'utc', locale: 'en-US' });
    if (parsed.isValid) return parsed.toMillis();
  }
  return Number.NaN;
}

function zoneOffsetMs(zone = ''): number {
  const [, sign, hours = 0, minutes = 0] = /([+-])(\d\d?):?(\d\d)?$/.exec(zone) ?? [];
  return (sign === '-' ? -1 : 1) * (Number(hours) * HOUR_MS + Number(minutes) * MINUTE_MS);
}

/** Whether day or month comes first, going by a sample of stamps. Dates with dots always have the day first. */
export function findDateOrder(cells: readonly string[]): DateOrder {
  const dates = cells.map((cell) => YEAR_LAST.exec(respelled(cell))).filter((date) => date !== null);
  if (dates.some((date) => Number(date[3]) > 12)) return 'mdy';
  if (dates.length === 0 || dates.some((date) => Number(date[1]) > 12 || date[2] === '.')) return 'dmy';
  throw new InputError(
    `in the date ${excerpt(dates[0][0])}, either day or month could come first. Pass --date-order dmy or --date-order mdy.`,
  );
}
