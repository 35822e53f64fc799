import { pathToFileURL } from 'node:url';
import { pino } from 'pino';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { LmdbLog } from '../../../src/adapters/lmdb/log.js';
import { openStagePool } from '../../../src/cli/stage-pool.js';
import { WORK_LIMITS } from '../../../src/runtime/watchdog.js';
import { scratchFolder, until } from '../../support/service.js';

const FAULTY_THREAD = pathToFileURL('test/support/faulty-thread.mjs');

beforeAll(() => void Object.assign(WORK_LIMITS, { stalledMs: 100, timeoutMs: 3000, closeMs: 100 }));

test('an embedded worker that hangs makes the process unready, and its successor gets the same batch', async () => {
  const log = new LmdbLog(scratchFolder(), 1, pino({ level: 'silent' }));
  const never = new Promise<void>(() => {});
  const taken: string[] = [];
  let starts = 0;
  await log.append([{ topic: 'fog', key: 'a', value: Uint8Array.of(1) }]);
  const reader = await log.consume('deflection', 'fog', async () =>
    starts++ === 0
      ? { process: () => never, close: () => never }
      : { process: async (records) => void taken.push(...records.map(({ key }) => key)), close: async () => {} },
  );
  onTestFinished(() => reader.stop().then(() => log.close()));
  await until(() => reader.problem() === 'deflection: its worker has stalled on a batch');
  await until(() => !reader.problem());
  expect([starts, taken]).toEqual([2, ['a']]);
});

test.each([
  ['hangs', 'snapshot', 'hung'],
  ['dies', 'fingerprints', 'out of memory'],
] as const)('a deflection thread that %s fails its runners, and a new one takes over', async (_, method, reason) => {
  const pool = openStagePool('deflection', FAULTY_THREAD);
  onTestFinished(() => pool.close());
  const [first, second] = [await pool.open(), await pool.open()];
  await expect(first[method]()).rejects.toThrow(reason);
  await expect(second.reports(0)).rejects.toThrow(reason);
  expect(await (await pool.open()).reports(0)).toEqual([]);
});

test('partitions are shared evenly among threads, and the death of one spares those of the other', async () => {
  const pool = openStagePool('strain', FAULTY_THREAD, 2);
  onTestFinished(() => pool.close());
  const runners = await Promise.all(Array.from({ length: 6 }, () => pool.open()));
  await expect(runners[0].fingerprints()).rejects.toThrow('out of memory');
  const outcomes = await Promise.allSettled(runners.map((runner) => runner.reports(0)));
  expect(outcomes.filter(({ status }) => status === 'fulfilled')).toHaveLength(3);
  expect(await (await pool.open()).reports(0)).toEqual([]);
});
