import { pino } from 'pino';
import { expect, onTestFinished, test } from 'vitest';
import { LmdbLog } from '../../../src/adapters/lmdb/log.js';
import { scratchFolder } from '../../support/service.js';

test('bulk strain waits for its worker, and live frames pass it', async () => {
  const log = new LmdbLog(scratchFolder(), 1, pino({ level: 'silent' }));
  let resume = () => {};
  const paused = new Promise<void>((resolve) => (resume = resolve));
  const reader = await log.consume('strain', 'strain', async () => ({ process: () => paused, close: async () => {} }));
  onTestFinished(() => reader.stop().then(() => log.close()));
  const offsetOf = async (bytes: number) =>
    (await log.append([{ topic: 'strain', key: 'a', value: new Uint8Array(bytes) }]))[0].offset;
  await offsetOf(2 ** 25);
  const bulk = offsetOf(2 ** 20);
  expect(await offsetOf(10_000)).toBe(1);
  resume();
  expect(await bulk).toBe(2);
});
