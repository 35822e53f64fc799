import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pino } from 'pino';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { LmdbLog } from '../../src/adapters/lmdb/log.js';
import { parseConfig } from '../../src/config/load.js';
import { importArchive } from '../../src/runtime/backup/import.js';
import { Views } from '../../src/runtime/views/index.js';
import { type RunningService, runCli, scratchFolder, startService } from '../support/service.js';
import { createSite, holdingsOf } from '../support/site.js';

const site = createSite();
const file = join(scratchFolder(), 'site.backup');
let original: RunningService;
let viewerToken: string;

beforeAll(async () => {
  original = await startService();
  viewerToken = await site.firstPart(original);
  await runCli(['backup', '--data-dir', original.dataDir, file]);
});
afterAll(() => original.stop());

test('a restored service holds the same, and goes on to find the same', async () => {
  expect(statSync(file).mode & 0o077).toBe(0);
  const dataDir = scratchFolder();
  await runCli(['restore', '--data-dir', dataDir, file]);
  const restored = await startService({ dataDir });
  const before = await holdingsOf(original);
  expect(before).toMatchObject({ status: 'change', captured: 200, alerts: { length: 2 } });
  await expect.poll(() => holdingsOf(restored), { timeout: 30_000 }).toEqual(before);
  const pad = before.alerts.find(({ finding }) => finding.kind === 'deflection');
  expect((await restored.get(`/structures/site/captures/${pad.id}`)).pass.deflectionMm).toHaveLength(1500);
  expect((await restored.request('GET', '/alerts', undefined, viewerToken)).status).toBe(200);

  await Promise.all([original, restored].map(site.secondPart));
  await expect.poll(() => holdingsOf(restored), { timeout: 30_000 }).toEqual(await holdingsOf(original));
  await restored.stop();
  await expect(runCli(['restore', '--data-dir', dataDir, file])).rejects.toThrow(/holds data already/);
});

test('a service refuses to start on a restore that was cut short', async () => {
  const dataDir = scratchFolder();
  const log = new LmdbLog(dataDir, 1, pino({ enabled: false }));
  const append = log.append.bind(log);
  log.append = (records) => (records.length > 1 ? Promise.reject(new Error('disk full')) : append(records));
  await expect(importArchive(file, log, new Views(parseConfig({})))).rejects.toThrow('disk full');
  await log.close();
  await expect(startService({ dataDir })).rejects.toThrow('A restore into this service has not finished');
});

test.each([
  ['cut short', (bytes: Buffer) => bytes.subarray(0, bytes.length - 100)],
  ['not a backup', () => Buffer.from('Time,SG01\n')],
])('a file that is %s is refused before anything is written', async (_, spoil) => {
  const spoilt = join(scratchFolder(), 'spoilt');
  writeFileSync(spoilt, spoil(readFileSync(file)));
  const dataDir = scratchFolder();
  await expect(runCli(['restore', '--data-dir', dataDir, spoilt])).rejects.toThrow(/is not a whole Spanwatch backup/);
  expect((await runCli(['restore', '--data-dir', dataDir, file])).stdout).toContain('Restored');
});
