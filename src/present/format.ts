import { utc } from '../../streams/model/text.js';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../streams/model/time.js';

/** Stands in a table for a value that is not known. */
export const NONE = '–';

const SECOND_MS = 1000;

const UNITS_OF_TIME = [
  [365.25 * DAY_MS, 'years'],
  [DAY_MS, 'days'],
  [HOUR_MS, 'h'],
  [MINUTE_MS, 'min'],
] as const;

const SMALLEST_PERCENT = 0.001;

const threeDigits = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });
const scientific = new Intl.NumberFormat('en', { maximumSignificantDigits: 2, notation: 'scientific' });
const whole = new Intl.NumberFormat('en', { maximumFractionDigits: 0 });

export type Maybe = number | null | undefined;

export function isKnown(value: Maybe): value is number {
  return Number.isFinite(value);
}

export function figure(value: Maybe, unit = ''): string {
  if (!isKnown(value)) return NONE;
  const size = Math.abs(value);
  const format = size >= 1000 ? whole : size > 0 && size < 1e-4 ? scientific : threeDigits;
  return format.format(value || 0).replace('E', 'e') + (unit && ` ${unit}`);
}

export function percent(share: Maybe): string {
  if (!isKnown(share)) return NONE;
  return share > 0 && share * 100 < SMALLEST_PERCENT ? `<${SMALLEST_PERCENT}%` : `${figure(share * 100)}%`;
}

/** To a tenth of a percent, which is finer than a gauge's response can be told. */
export function response(share: Maybe, sign: '+' | '±' = '+'): string {
  if (!isKnown(share)) return NONE;
  const rounded = Math.round(share * 1000) / 10;
  return `${rounded > 0 ? sign : ''}${rounded.toFixed(1)}%`;
}

export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${figure(count)} ${count === 1 ? noun : plural}`;
}

/** Times are in UTC everywhere, as they are in the text of an alert. */
export function instant(timeMs: Maybe): string {
  return isKnown(timeMs) ? utc(timeMs) : NONE;
}

export function duration(ms: number): string {
  const [size, unit] = UNITS_OF_TIME.find(([size]) => ms >= 2 * size) ?? [SECOND_MS, 's'];
  return `${Math.floor(ms / size)} ${unit}`;
}

/** Labels for a time axis, no finer than its ticks. */
export function timeTicks(ticksMs: number[]): string[] {
  const stepMs = ticksMs[1] - ticksMs[0];
  return ticksMs.map((tickMs) => {
    const [date, time] = new Date(tickMs).toISOString().split('T');
    if (stepMs >= DAY_MS) return date;
    if (stepMs < MINUTE_MS) return time.slice(0, 'hh:mm:ss'.length);
    return tickMs % DAY_MS === 0 ? date : time.slice(0, 'hh:mm'.length);
  });
}
