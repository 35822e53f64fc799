// In a table such as `time,sensor,value`, taking the values for one gauge would turn their differences into cycles.
import { InputError } from '../../../../streams/model/input-error.js';
import { excerpt } from '../summary.js';
import { isMissing, isNumber } from './cells.js';
import type { Column } from './layout.js';

const SENSOR_LABEL = /^(sensor|channel|gauge|gage|tag|variable|_?field|series)([ _]?(id|name))?$/i;

/**
 * Refuses a table whose first rows belong to several gauges. If they name only one, the others may follow it, and the
 * function returned takes each row's time to refuse the table when that starts over.
 */
export function watchLabels(columns: readonly Column[]): ((timeMs: number) => void) | undefined {
  const labelled = columns.filter((column) => labelsIn(column) > 0);
  const mixed = labelled.find((column) => labelsIn(column) > 1);
  if (mixed) refuse('its rows belong', mixed);
  if (labelled.length === 0) return undefined;
  let firstMs: number | undefined;
  let latestMs = Number.NEGATIVE_INFINITY;
  return (timeMs) => {
    firstMs ??= timeMs;
    latestMs = Math.max(latestMs, timeMs);
    const startsOver = Math.abs(timeMs - firstMs) < (latestMs - firstMs) / 2;
    if (startsOver) refuse('its time starts over, so its rows seem to belong', labelled[0]);
  };
}

function labelsIn({ name, sample }: Column): number {
  const match = SENSOR_LABEL.exec(name);
  if (!match) return 0;
  const isId = match[2] !== undefined;
  return new Set(sample.filter((cell) => !isMissing(cell) && (isId || !isNumber(cell)))).size;
}

function refuse(finding: string, { text }: Column): never {
  throw new InputError(
    `${finding} to different gauges, by the column ${excerpt(text)}. Give each gauge a column of its own.`,
  );
}
