import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { DASHBOARD_FILES, JSON_FOLDER } from '../../../dashboards/src/index.js';
import { MEASUREMENTS } from '../../../streams/model/measurements/index.js';

test('the JSON is what `npm run dashboards` writes', () => {
  const stored = readdirSync(JSON_FOLDER).map(
    (name) => [name, readFileSync(new URL(name, JSON_FOLDER), 'utf8')] as const,
  );
  expect(new Map(stored)).toEqual(DASHBOARD_FILES);
});

test('every stored measurement is shown', () => {
  const shown = [...DASHBOARD_FILES.values()].join().match(/(?<=FROM \\")\w+/g);
  expect(new Set(shown)).toEqual(new Set(MEASUREMENTS.map(({ name }) => name)));
});
