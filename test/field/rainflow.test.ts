import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { exactCount } from '../support/fatigue.js';
import { fieldData } from '../support/tools.js';

const read = (name: string) => readFileSync(join(fieldData, 'rainflow', name), 'utf8');

it.each(['TEST_CASE_1', 'TEST_CASE_2'])('gives the published counts of %s', (name) => {
  const published = JSON.parse(read('expected.json'))[name];
  expect(exactCount(published.series)).toEqual(published.counts_range_count);
});

it('gives the ASTM counts of the 10,001-point series', () => {
  const readings = read('long_series.csv').trim().split('\n').map(Number);
  expect(exactCount(readings)).toEqual(JSON.parse(read('long_series_astm.json')).counts_range_count);
});
