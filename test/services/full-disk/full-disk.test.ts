import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { createStrainSimulator } from '../../../src/simulate/strain/index.js';
import { encodeFrame } from '../../../streams/model/wire.js';
import { runStrain } from '../../support/pipeline.js';
import { startService, until } from '../../support/service.js';

// A limit on file size fails writes as a full disk does, and needs no mount.
test('a full disk refuses data clearly, corrupts nothing, and recovers when there is room', async () => {
  const service = await startService();
  const limitFiles = (bytes: string) => execFileSync('prlimit', [`--pid=${service.child.pid}`, `--fsize=${bytes}:`]);
  const rig = createStrainSimulator({ structure: 'rig', seed: 8 });
  const frames = Array.from({ length: 40 }, () => rig.next(20));
  const send = (index: number) => service.request('POST', '/structures/rig/strain', encodeFrame(frames[index]));

  limitFiles(String(2 ** 21));
  let next = 0;
  let reply = await send(next);
  while (reply.status === 200) reply = await send(++next);
  expect(next).toBeGreaterThan(0);
  expect(reply).toMatchObject({ status: 503, body: { error: expect.stringContaining('nothing was stored') } });
  expect((await service.request('GET', '/alerts')).status).toBe(200);

  limitFiles('unlimited');
  for (; next < frames.length; next++) expect((await send(next)).status).toBe(200);
  await service.post('/structures/rig/flush');
  await until(async () => (await fetch(`${service.url}/readyz`)).ok);
  expect((await service.get('/structures/rig')).channels).toEqual(runStrain(frames).report.channels);
  expect(await service.stop()).toBe(0);
});
