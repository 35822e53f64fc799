import { DateTime } from 'luxon';
import { InputError } from '../../../../streams/model/input-error.js';
import { HOUR_MS, MINUTE_MS } from '../../../../streams/model/time.js';
import { showInstant } from '../summary.js';

const CLOCK_CHANGE_MONTHS = [3, 4, 9, 10, 11];
const LATEST_CLOCK_CHANGE_HOUR = 4;
const SUNDAY = 7;

/** Turns the readings of a local clock into instants, for stamps that come in order. */
export function localToUtc(zone: string): (localMs: number) => number {
  let minuteMs = Number.NaN;
  let offsetMs = 0;
  let previousMs = Number.NEGATIVE_INFINITY;
  return (localMs) => {
    const minute = Math.floor(localMs / MINUTE_MS) * MINUTE_MS;
    if (minute !== minuteMs && !Number.isNaN(minute)) {
      const instants = instantsOf(minute, zone);
      // An hour that the clocks repeat is its first occurrence until the stamps step back.
      const instant = instants.find((ms) => ms + MINUTE_MS > previousMs) ?? instants[instants.length - 1];
      minuteMs = minute;
      offsetMs = minute - instant;
      previousMs = instant + MINUTE_MS / 2;
    }
    return localMs - offsetMs;
  };
}

function instantsOf(localMs: number, zone: string): number[] {
  const local = DateTime.fromMillis(localMs, { zone: 'utc' }).setZone(zone, { keepLocalTime: true });
  if (local.isValid && local.toMillis() + local.offset * MINUTE_MS !== localMs) {
    throw new InputError(
      `${showLocal(localMs)} never happened in ${zone}, whose clocks went forward for daylight saving. ` +
        'If the logger keeps one offset all year, pass that, as in --timezone Etc/GMT-1 for UTC+1.',
    );
  }
  return local
    .getPossibleOffsets()
    .map((time) => time.toMillis())
    .sort((a, b) => a - b);
}

/** Refuses a step of one hour, in stamps with no zone, at a time of night and year when clocks are changed. */
export function refuseClockChange(expectedMs: number, foundMs: number, toleranceMs: number): void {
  if (Math.abs(Math.abs(foundMs - expectedMs) - HOUR_MS) > toleranceMs) return;
  const { month, hour, minute, weekday } = DateTime.fromMillis(foundMs + toleranceMs, { zone: 'utc' });
  const onTheHour = minute * MINUTE_MS <= 4 * toleranceMs;
  if (!CLOCK_CHANGE_MONTHS.includes(month) || hour > LATEST_CLOCK_CHANGE_HOUR || !onTheHour) return;
  // An hour forward is also what an outage looks like, so it has to fit the calendar more closely.
  if (foundMs > expectedMs && weekday !== SUNDAY) return;
  throw new InputError(
    `the time jumps by an hour, from ${showLocal(expectedMs)} to ${showLocal(foundMs)}, as at a daylight-saving ` +
      "change, and the stamps name no time zone. Pass the logger's, as in --timezone Europe/Berlin or --timezone UTC.",
  );
}

function showLocal(localMs: number): string {
  return showInstant(Math.round(localMs)).slice(0, 19).replace('T', ' ');
}
