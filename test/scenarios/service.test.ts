import { once } from 'node:events';
import { statSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { io } from 'socket.io-client';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { createRandom } from '../../src/simulate/random.js';
import { createStrainSimulator } from '../../src/simulate/strain/index.js';
import { findingId } from '../../streams/model/findings/index.js';
import { frameOf, payloadOf } from '../support/frames.js';
import { runStrain } from '../support/pipeline.js';
import { ADMIN_TOKEN, type RunningService, runCli, startService, until } from '../support/service.js';

const START_MS = Date.parse('2020-03-01T00:00:00Z');

function crackedRig(frameS: number) {
  const events = [{ type: 'gain', gauge: 'SG07', change: -0.2, atS: 480 } as const];
  const rig = createStrainSimulator({ structure: 'rig', seed: 3, sampleRateHz: 20, startMs: START_MS, events });
  return Array.from({ length: 600 / frameS }, () => rig.next(frameS));
}

describe('a running service', () => {
  let service: RunningService;
  beforeAll(async () => {
    service = await startService();
  });
  afterAll(async () => expect(await service.stop()).toBe(0));

  const good = { startTime: '2020-03-01T00:00:00Z', sampleRateHz: 10, channels: { A: [1, null, 3], B: [4, 5, 6] } };

  test('needs a token for everything but health', async () => {
    expect((await service.request('GET', '/alerts', undefined, null)).status).toBe(401);
    expect((await service.request('POST', '/structures/a/strain', good, 'wrong')).status).toBe(401);
    expect((await service.request('GET', '/no-such-route', undefined, null)).status).toBe(401);
    const statusOf = async (path: string) => (await fetch(service.url + path)).status;
    expect(await Promise.all(['/healthz', '/readyz', '/metrics'].map(statusOf))).toEqual([200, 200, 401]);
    expect(service.url).toMatch(/^http:\/\/127\.0\.0\.1:/);
  });

  test('counts valid readings at once, and repeats once', async () => {
    await service.post('/structures/first/strain', good);
    await service.post('/structures/first/strain', good);
    expect(await service.get('/structures/first')).toMatchObject({
      status: 'unknown',
      channels: [
        { name: 'A', samples: 2, min: 1, max: 3 },
        { name: 'B', samples: 3, min: 4, max: 6 },
      ],
    });
  });

  const pass = { time: good.startTime, spacingM: 0.01, deflectionMm: [0, 1, 2] };
  const inTwoDays = new Date(Date.now() + 2 * 86_400_000).toISOString();
  const tooMany = Object.fromEntries(Array.from({ length: 300 }, (_, index) => [`G${index}`, [1]]));
  test.each([
    ['strain', { ...good, startTime: 'yesterday' }, 'startTime'],
    ['strain', { ...good, startTime: '2020-03-01T00:00:00' }, 'startTime'],
    ['strain', { ...good, startTime: inTwoDays }, 'startTime'],
    ['strain', { ...good, sampleRateHz: 0 }, 'sampleRateHz'],
    ['strain', { ...good, sampleRateHz: 1e9 }, 'sampleRateHz'],
    ['strain', { ...good, channels: {} }, 'channels'],
    ['strain', { ...good, channels: { A: [] } }, 'channels'],
    ['strain', { ...good, channels: tooMany }, 'channels'],
    ['strain', { ...good, channels: { 'A\nB': [1] } }, 'channels'],
    ['strain', { ...good, channels: { A: 5 } }, 'channels.A'],
    ['strain', { ...good, channels: { A: [1, '2'] } }, 'channels.A'],
    ['strain', { ...good, channels: { A: [1, 2], B: [1] } }, 'channels.B'],
    ['strain', '{"startTime":', 'body'],
    ['strain', '['.repeat(1e6), 'body'],
    ['strain', undefined, 'startTime'],
    ['strain', new Uint8Array(40), 'body'],
    ['passes', { ...pass, time: inTwoDays }, 'time'],
    ['passes', { ...pass, spacingM: -1 }, 'spacingM'],
    ['passes', { ...pass, spacingM: undefined }, 'spacingM'],
    ['passes', { ...pass, deflectionMm: [] }, 'deflectionMm'],
    ['passes', { ...pass, deflectionMm: [1, 'x'] }, 'deflectionMm'],
  ])('refuses bad %s input (case %#), names the field, and creates nothing', async (route, body, field) => {
    const reply = await service.request('POST', `/structures/refused/${route}`, body);
    expect(reply).toMatchObject({ status: 400, body: { field, error: expect.stringContaining(field) } });
    expect((await service.request('GET', '/structures/refused')).status).toBe(404);
  });

  test('pushes a crack alert, keeps its raw data, and replays it to a client that was away', async () => {
    const listen = (cursor?: string) => {
      const socket = io(service.url, { auth: { token: ADMIN_TOKEN, structures: ['rig'], cursor }, forceNew: true });
      const alerts: { id: string; kind: string; channel: string }[] = [];
      socket.on('alert', ({ alert }) => alerts.push(alert));
      return new Promise<{ alerts: typeof alerts; cursor: string; close(): void }>((resolve) =>
        socket.on('ready', (ready) => resolve({ alerts, ...ready, close: () => socket.close() })),
      );
    };
    const live = await listen();
    for (const frame of crackedRig(30)) await service.post('/structures/rig/strain', payloadOf(frame));
    const alert = await until(() => live.alerts[0]);
    expect(alert).toMatchObject({ kind: 'crack', channel: 'SG07' });

    const returned = await listen(live.cursor);
    expect(returned.alerts.map(({ id }) => id)).toContain(alert.id);
    live.close();
    returned.close();

    const { series } = await service.get(`/structures/rig/captures/${alert.id}`);
    expect(series[0].channel).toBe('SG07');
    expect(series[0].values.length).toBeGreaterThan(100);
    expect((await service.get('/structures/rig')).status).toBe('change');
    expect((await service.request('POST', '/structures/rig/baseline', { action: 'redo' })).status).toBe(409);

    const period = 'from=2020-03-01T00:00:00Z&to=2020-03-02T00:00:00Z&stepMs=3600000';
    const history = () => service.get(`/structures/rig/history?measurement=strain&tag=SG01&${period}`);
    await until(async () => (await history()).points[0]?.fields.samples === 12_000);
  });

  test('applies a threshold without a restart, audits it once, and rolls it back', async () => {
    const limit = { patch: { strainLimitMicrostrain: 100 }, comment: 'load test' };
    const send = (second: number) =>
      service.sendFrame(
        'tuned',
        frameOf(START_MS + second * 1000, 1, { A: [0, 50, 100, 150, 100, 50, 0, -50, -20, 0] }),
      );
    await send(0);
    await service.post('/structures/tuned/flush');
    await Promise.all([1, 2].map(() => service.call('PATCH', '/structures/tuned/settings', limit)));
    await send(10);
    const alert = await until(async () =>
      (await service.get('/alerts')).alerts.find(({ structure }) => structure === 'tuned'),
    );
    expect(alert).toMatchObject({ kind: 'strain-limit', atMs: START_MS + 13_000 });

    const invalid = await service.request('PATCH', '/structures/tuned/settings', { patch: { crack: { accuracy: 7 } } });
    expect(invalid).toMatchObject({ status: 400, body: { field: 'crack.accuracy' } });
    const { settings } = await service.post('/structures/tuned/settings/rollback', { revision: 0 });
    expect(settings.strainLimitMicrostrain).toBeUndefined();
    expect((await service.get('/audit?structure=tuned')).entries).toMatchObject([
      { action: 'settings.rollback', before: limit.patch, after: {} },
      { action: 'settings.change', by: 'admin', comment: 'load test', before: {}, after: limit.patch },
    ]);
  });

  test('will not share its data folder', async () => {
    const second = runCli(['serve', '--port', '0', '--data-dir', service.dataDir]);
    await expect(second).rejects.toMatchObject({ stderr: expect.stringContaining('is in use by process') });
  });
});

test('generates a private admin token, and keeps it', async () => {
  const first = await startService({ env: { SPANWATCH_TOKEN: '' } });
  const token = first.link.split('#token=')[1];
  await first.stop();
  const second = await startService({ env: { SPANWATCH_TOKEN: '' }, dataDir: first.dataDir });
  expect((await second.request('GET', '/alerts', undefined, token)).status).toBe(200);
  expect(statSync(join(first.dataDir, 'admin-token')).mode & 0o077).toBe(0);
  await second.stop();
});

test('loses nothing acknowledged and counts nothing twice, when killed at any moment', async () => {
  const frames = crackedRig(2);
  const expected = runStrain(frames, {}, 'rig');
  const random = createRandom(11);
  let service = await startService();
  let acknowledged = 0;
  while (acknowledged < frames.length) {
    const killAfter = acknowledged + 30 + random.uniform() * 50;
    let killed: Promise<unknown> | undefined;
    try {
      for (; acknowledged < frames.length; acknowledged++) {
        if (acknowledged > killAfter) killed ??= sleep(random.uniform() * 10).then(() => service.stop('SIGKILL'));
        await service.sendFrame('rig', frames[acknowledged]);
      }
    } catch (error) {
      if (!killed) throw error;
    }
    await (killed ?? service.stop('SIGKILL'));
    service = await startService({ dataDir: service.dataDir });
    await until(
      async () => (await service.request('GET', '/structures/rig')).body.channels?.[0]?.samples >= acknowledged * 40,
    );
    // A clean stop in between, so that some restarts begin from a checkpoint.
    if (random.uniform() < 0.5) continue;
    await service.stop();
    service = await startService({ dataDir: service.dataDir });
  }
  await service.post('/structures/rig/flush');
  expect((await service.get('/structures/rig')).channels).toEqual(expected.report.channels);
  const alerts = await until(async () => {
    const list = (await service.get('/alerts')).alerts;
    return list.length > 0 && list;
  });
  expect(alerts.map(({ id }) => id)).toEqual([findingId('rig', expected.findings[0])]);
  await service.stop();
});

test("the demo stays away from a real service's Kafka, InfluxDB and broker", async () => {
  let connections = 0;
  const real = createServer((socket) => socket.destroy(void connections++));
  await once(real.listen(0, '127.0.0.1'), 'listening');
  const address = `127.0.0.1:${(real.address() as AddressInfo).port}`;
  const demo = await startService({
    command: 'demo',
    config: { mqtt: { url: `mqtt://${address}`, topics: [{ topic: 'a', structure: 'a' }] } },
    env: { SPANWATCH_KAFKA_BROKERS: address, SPANWATCH_INFLUX_URL: `http://${address}` },
  });
  await until(async () => (await demo.get('/structures')).structures.length > 0);
  await demo.stop('SIGKILL');
  real.close();
  expect(connections).toBe(0);
});
