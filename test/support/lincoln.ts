import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { folderOf } from './logger-files.js';
import { fieldData } from './tools.js';

export const SCALED_GAUGE = 'B7030_18A';

export const filesIn = (folder: string, pattern: RegExp) =>
  readdirSync(join(fieldData, folder))
    .filter((name) => pattern.test(name))
    .map((name) => join(fieldData, folder, name));
export const linesOf = (path: string) => readFileSync(path, 'latin1').trimEnd().split('\n');

export const fastRuns = () => filesIn('lincoln-bridge', /_(25|50)MPH/);
export const slowRuns = () => filesIn('lincoln-bridge', /_5MPH/);

/** A folder of the Lincoln bridge's slow runs, with one gauge scaled by 0.7. */
export function injectedSlowRuns() {
  const scaled = slowRuns().map((path, i) => {
    const [names, ...rows] = linesOf(path).map((line) => line.split(','));
    const index = names.indexOf(SCALED_GAUGE);
    const lines = [names, ...rows.map((row) => row.with(index, String(0.7 * Number(row[index]))))];
    return [`${i}.csv`, `${lines.join('\n')}\n`];
  });
  return folderOf(Object.fromEntries(scaled));
}
