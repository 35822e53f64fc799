import { pino } from 'pino';
import { expect, test } from 'vitest';
import { openDatabase } from '../../../src/adapters/lmdb/folder.js';
import { LmdbHistory } from '../../../src/adapters/lmdb/history.js';
import { LmdbLog } from '../../../src/adapters/lmdb/log.js';
import type { Lease, Topic } from '../../../src/runtime/log.js';
import { DAY_MS } from '../../../streams/model/time.js';
import { scratchFolder } from '../../support/service.js';

const logger = pino({ level: 'silent' });
const value = Uint8Array.of(1);

async function keysIn(log: LmdbLog, topic: Topic) {
  const keys: string[] = [];
  await (await log.follow(topic, ({ key }) => keys.push(key))).stop();
  return keys;
}

test('input is kept until every group has checkpointed past it', async () => {
  const log = new LmdbLog(scratchFolder(), 10, logger);
  await log.append(['a', 'b', 'c'].map((key) => ({ topic: 'results', key, value })));
  const leases: Lease[] = [];
  for (const group of ['quick', 'slow']) {
    const reader = await log.consume(group, 'results', async (lease) => {
      leases.push(lease);
      return { process: async () => {}, close: async () => {} };
    });
    await reader.stop();
  }
  await leases[0].commit({ offset: 3, states: new Map() });
  expect(await keysIn(log, 'results')).toEqual(['a', 'b', 'c']);
  await leases[1].commit({ offset: 2, states: new Map() });
  expect(await keysIn(log, 'results')).toEqual(['c']);
  await log.close();
});

test('records expire by their topic, and compacted ones only when replaced or removed', async () => {
  const log = new LmdbLog(scratchFolder(), 100, logger);
  const topics = ['audit', 'dead-letters', 'settings', 'alerts'] as const;
  await log.append([...topics, 'alerts' as const].map((topic) => ({ topic, key: 'kept', value })));
  await log.append([value, null].map((bytes) => ({ topic: 'alerts', key: 'removed', value: bytes })));
  const countsAfter = async (days: number) => {
    await log.expire(Date.now() + days * DAY_MS);
    return Promise.all(topics.map(async (topic) => (await keysIn(log, topic)).length));
  };
  expect(await countsAfter(31)).toEqual([1, 0, 1, 1]);
  expect(await countsAfter(101)).toEqual([0, 0, 1, 1]);
  await log.close();
});

test('history keeps its last days, thins without losing peaks, and stores the fields beside a NaN', async () => {
  const history = new LmdbHistory(scratchFolder(), 10);
  const row = (day: number) => ({
    measurement: 'strain',
    tag: 'A',
    timeMs: day * DAY_MS,
    fields: { max: day, mean: day, min: NaN },
  });
  await history.write([{ structure: 's', points: Array.from({ length: 30 }, (_, day) => row(day)) }]);
  const rows = await history.query({
    structure: 's',
    measurement: 'strain',
    fromMs: 0,
    toMs: 99 * DAY_MS,
    stepMs: 10 * DAY_MS,
  });
  expect(rows.map(({ fields }) => fields)).toEqual([
    { max: 19, mean: 19 },
    { max: 29, mean: 24.5 },
  ]);
  await history.close();
});

test('a data folder from a later release is refused', async () => {
  const folder = scratchFolder();
  const root = openDatabase(folder, 'log');
  root.openDB({ name: 'meta' }).putSync('version', 2);
  await root.close();
  expect(() => new LmdbLog(folder, 1, logger)).toThrow(/format version 2.*Upgrade Spanwatch/);
});
