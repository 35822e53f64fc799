import { InputError } from '../../../../streams/model/input-error.js';
import { DAY_MS, HOUR_MS } from '../../../../streams/model/time.js';
import type { ReadOptions } from '../options.js';
import { excerpt } from '../summary.js';
import { isNumber, parseNumber } from '../table/cells.js';
import { isTimeName, unitOfKnownColumn } from '../table/headings.js';
import type { Column, Layout } from '../table/layout.js';
import { unitNamed } from '../table/units.js';
import { type Cadence, exactCadence, findCadence } from './cadence.js';
import { localToUtc } from './local-time.js';
import { type DateOrder, findDateOrder, MINUTES_AND_SECONDS, parseStamp, stampMs } from './stamps.js';

/** How a row's time is found. */
export interface Clock {
  /** The columns whose values, added up, give a row's time. None when only the rate is known. */
  columns: Column[];
  /** Set when those columns hold stamps, not numbers. */
  dateOrder?: DateOrder;
  absolute: boolean;
  /** True for local time in a zone that nobody named. */
  zoneUnknown: boolean;
  /** Set when rows are taken as evenly spaced, whatever their stamps say. */
  cadence?: Cadence;
  /** Takes the sum of the columns, for one row after another. NaN is a row with no time. */
  timeMs(sum: number): number;
  assumptions: string[];
}

/** Counts since 1970 reach this many seconds in 1985; a logger's own count does so only after 15 years. */
const EARLIEST_EPOCH_S = 5e8;
const SPREADSHEET_DAYS = { from: 32_874, to: 73_050, at1970: 25_569, longestStep: 9e-4 };
const SURE_TIME_NAME = /time|zeit|date|datum|^t$/i;
const MIDNIGHT = /[ T](0?0:00(:00(\.0+)?)?|12:00(:00)? AM)$/;
const DOUBTFUL_STAMPS: [RegExp, string][] = [
  [MINUTES_AND_SECONDS, 'as minutes and seconds, with the date and the hour lost'],
  [/^\d\d?:\d\d$/, 'as hours and minutes (--rate)'],
  [/^\d\d[-/]\d\d[-/]\d\d\b/, 'to have the year last (--date-order ymd)'],
];
const RATE_AGREEMENT = 0.01;

function numbersOf(column: Column, layout: Layout): Float64Array {
  return Float64Array.from(column.sample, (cell) => parseNumber(cell, layout.decimal)).filter(Number.isFinite);
}

function countSteps(values: Float64Array, sign: number): number {
  return values.filter((value, i) => Math.sign(value - values[i - 1]) === sign).length;
}

const mostlyFalls = (values: Float64Array): boolean => countSteps(values, -1) > countSteps(values, 1);
const mostlyRises = (values: Float64Array): boolean => countSteps(values, -1) <= countSteps(values, 1) / 10;
const alwaysRises = (values: Float64Array): boolean => countSteps(values, 1) === values.length - 1;

/** Every column that tells the time, in stamps or in numbers. */
export function findTimeColumns(layout: Layout, options: ReadOptions): Column[] {
  const { columns } = layout;
  if (options.timeColumn !== undefined) {
    const chosen = columns.filter((column) => [column.name, column.text].includes(options.timeColumn ?? ''));
    if (chosen.length === 0) throw new InputError(`no column is named ${excerpt(options.timeColumn)} (--time-column).`);
    return chosen;
  }
  const found = columns.filter((column) => {
    const quantity = unitNamed(column.unit)?.quantity;
    if (column.shape) return true;
    if (quantity !== 'time' && !(isTimeName(column) && (quantity ?? 'other') === 'other')) return false;
    // Names such as T_top and Sec 1 could be a gauge's too, and some loggers write µs for microstrain.
    return SURE_TIME_NAME.test(column.name) || mostlyRises(numbersOf(column, layout));
  });
  if (found.length > 0 || columns.length < 2) return found;
  const bareFirst = options.rate === undefined ? [columns[0]] : [];
  const likely = layout.named ? columns.filter(({ name }) => /time|zeit/i.test(name)) : bareFirst;
  return likely.filter((column) => alwaysRises(numbersOf(column, layout))).slice(0, 1);
}

/** The columns that count time in numbers, unless there are dates, which are better. */
export function countingColumns(timeColumns: readonly Column[]): Column[] {
  if (stampColumns(timeColumns).some((column) => column.shape?.hasDate)) return [];
  return timeColumns.filter((column) => !column.shape && column.sample.some(isNumber));
}

function stampColumns(timeColumns: readonly Column[]): Column[] {
  const having = (date: boolean, time: boolean): Column[] =>
    timeColumns.filter((column) => column.shape?.hasDate === date && column.shape?.hasTime === time).slice(0, 1);
  const [both, dates, times] = [having(true, true), having(true, false), having(false, true)];
  // A spreadsheet's dates are often saved as midnights, beside a column of times.
  if (both.length > 0) return both[0].sample.every((cell) => MIDNIGHT.test(cell)) ? [...both, ...times] : both;
  return times.length > 0 || timeColumns.length === 1 ? [...dates, ...times] : [];
}

export function createClock(layout: Layout, timeColumns: readonly Column[], options: ReadOptions): Clock {
  const [counting] = countingColumns(timeColumns);
  const stamps = stampColumns(timeColumns);
  if (!counting && stamps.length === 0) return rateClock(layout, timeColumns, options);
  if (counting && stamps.length > 0 && /^dat(e|um)$/i.test(counting.name)) {
    throw new InputError(`the dates in ${excerpt(counting.text)} are bare numbers. Save them as 2024-01-31.`);
  }
  const create = (): Clock => (counting ? countingClock(layout, counting, options) : stampClock(stamps, options));

  const trial = create();
  const timesMs = sampleSums(trial, layout).map(trial.timeMs).filter(Number.isFinite);
  if (timesMs.length === 0) throw unreadableTime(trial.columns[0]);
  if (mostlyFalls(timesMs)) {
    throw new InputError(`the times in ${excerpt(trial.columns[0].text)} run backwards. Sort the rows oldest first.`);
  }
  const clock = create();
  if (options.rate === undefined) return clock;
  const stampedHz = 1000 / (findCadence(timesMs)?.periodMs ?? Number.NaN);
  if (Math.abs(stampedHz / options.rate - 1) <= RATE_AGREEMENT) return clock;
  clock.assumptions.push(`Rows are spaced at --rate ${options.rate}, although the time column says otherwise.`);
  return evenly(clock, timesMs[0], 1000 / options.rate);
}

function sampleSums({ columns, dateOrder }: Clock, layout: Layout): Float64Array {
  if (!dateOrder) return numbersOf(columns[0], layout);
  const parts = columns.map((column) => column.sample.map((cell) => stampMs(parseStamp(cell, dateOrder))));
  return Float64Array.from(parts[0], (part, row) => part + (parts[1]?.[row] ?? 0));
}

function evenly(clock: Clock, startMs: number, periodMs: number): Clock {
  let row = 0;
  const timeMs = (sum: number): number => (Number.isNaN(sum) ? sum : startMs + periodMs * row++);
  return { ...clock, cadence: exactCadence(periodMs), timeMs };
}

function rateClock(layout: Layout, timeColumns: readonly Column[], options: ReadOptions): Clock {
  const periodS = options.rate === undefined ? layout.periodS : 1 / options.rate;
  if (periodS === undefined || !(periodS > 0)) {
    if (timeColumns.length > 0) throw unreadableTime(timeColumns[0]);
    throw new InputError('it has no time column. Pass the sample rate with --rate, or name one with --time-column.');
  }
  const clock = fromOrigin(layout, [], 0, options);
  return evenly(clock, clock.timeMs(0), periodS * 1000);
}

function unreadableTime(column: Column): InputError {
  return new InputError(
    `${excerpt(column.sample[0])} in column ${excerpt(column.text)} cannot be read as a time. ` +
      'Write times as 2024-01-31 13:00:52.25 or in seconds, check --date-order, or pass --rate.',
  );
}

/** A clock for a local date and time, in milliseconds as the logger's clock read. */
function localClock(columns: Column[], localMs: (sum: number) => number, { timezone }: ReadOptions): Clock {
  if (timezone === undefined) {
    const assumptions = ['Times name no zone, and are taken as UTC (--timezone).'];
    return { columns, absolute: true, zoneUnknown: true, timeMs: localMs, assumptions };
  }
  const toUtc = localToUtc(timezone);
  return plainClock(columns, true, (sum) => toUtc(localMs(sum)));
}

function plainClock(columns: Column[], absolute: boolean, timeMs: (sum: number) => number): Clock {
  return { columns, absolute, zoneUnknown: false, timeMs, assumptions: [] };
}

function fromOrigin({ origin }: Layout, columns: Column[], msPerCount: number, options: ReadOptions): Clock {
  const order = origin ? (options.dateOrder ?? findDateOrder([origin])) : 'dmy';
  const localMs = stampMs(parseStamp(origin ?? '', order));
  if (Number.isNaN(localMs)) return plainClock(columns, false, (sum) => sum * msPerCount);
  const clock = localClock(columns, () => localMs, options);
  const originMs = clock.timeMs(0);
  return { ...clock, zoneUnknown: false, timeMs: (sum) => originMs + sum * msPerCount };
}

function countingClock(layout: Layout, column: Column, options: ReadOptions): Clock {
  const counts = numbersOf(column, layout);
  const typical = counts.toSorted()[counts.length >> 1];
  const unit = unitNamed(unitOfKnownColumn(column));
  const stated = unit?.quantity === 'time' ? unit.scale : undefined;
  const epochScale = (stated ? [stated] : [1e-6, 1e-3, 1, 1e3]).find((ms) => typical * ms >= EARLIEST_EPOCH_S * 1000);
  if (epochScale) return plainClock([column], true, (sum) => sum * epochScale);

  const { from, to, at1970, longestStep } = SPREADSHEET_DAYS;
  const stepIsOfDays = (findCadence(counts)?.periodMs ?? 1) < longestStep || /dat[eu]/i.test(column.name);
  if (!stated && typical > from && typical < to && stepIsOfDays) {
    const clock = localClock([column], (days) => Math.round((days - at1970) * DAY_MS), options);
    clock.assumptions.push(`${excerpt(column.text)} holds a spreadsheet's day numbers.`);
    return clock;
  }
  const clock = fromOrigin(layout, [column], stated ?? 1000, options);
  if (!stated) clock.assumptions.push(`${excerpt(column.text)} gives no unit, and is taken as seconds.`);
  return clock;
}

function stampClock(columns: Column[], options: ReadOptions): Clock {
  const [{ text, sample, shape }] = columns;
  const dateOrder = options.dateOrder ?? findDateOrder(sample);
  const lacksHours = sample.some((cell) => MINUTES_AND_SECONDS.test(cell));
  const clock = !shape?.hasDate
    ? plainClock(columns, false, unwrapping(lacksHours ? HOUR_MS : DAY_MS))
    : columns.some((column) => column.shape?.hasZone)
      ? plainClock(columns, true, (sum) => sum)
      : localClock(columns, (sum) => sum, options);
  const [, guess] = DOUBTFUL_STAMPS.find(([spelling]) => spelling.test(sample[0])) ?? [];
  if (guess && !options.dateOrder) clock.assumptions.push(`The stamps in ${excerpt(text)} are taken ${guess}.`);
  return { ...clock, dateOrder };
}

/** For a clock that starts again after each day, or each hour. */
function unwrapping(turnMs: number): (shownMs: number) => number {
  let passedMs = 0;
  let previousMs = 0;
  return (shownMs) => {
    if (shownMs < previousMs - turnMs / 2) passedMs += turnMs;
    if (!Number.isNaN(shownMs)) previousMs = shownMs;
    return passedMs + shownMs;
  };
}
