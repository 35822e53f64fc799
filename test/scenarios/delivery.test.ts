import { chmodSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { Webhook } from 'standardwebhooks';
import { describe, expect, onTestFinished, test } from 'vitest';
import type { Alert } from '../../streams/alerts/alert.js';
import type { Delivery } from '../../streams/alerts/delivery.js';
import { HOUR_MS } from '../../streams/model/time.js';
import { SIGNING_SECRET } from '../support/alerting.js';
import { frameOf } from '../support/frames.js';
import { type Received, startReceiver } from '../support/receiver.js';
import {
  type RunningService,
  runCli,
  type ServiceOptions,
  scratchFolder,
  startService,
  until,
} from '../support/service.js';

const START_MS = Date.parse('2020-03-01T00:00:00Z');
const SECRET_PATH = '/hooks/path-is-a-secret';

async function start(settings: object = {}, options: ServiceOptions = {}) {
  const service = await startService({
    config: { defaults: { strainLimitMicrostrain: 100, ...settings } },
    ...options,
  });
  onTestFinished(async () => void (await service.stop('SIGKILL')));
  return service;
}

/** Ten seconds in which each gauge rises to its peak, at the fourth second, and falls back. */
async function load(service: RunningService, peaks: Record<string, number>, startMs = START_MS) {
  const shape = [0, 0.3, 0.6, 1, 0.6, 0.3, 0, -0.2, -0.1, 0];
  const channels = Object.entries(peaks).map(([name, peak]) => [name, shape.map((share) => share * peak)]);
  await service.sendFrame('bridge', frameOf(startMs, 1, Object.fromEntries(channels)));
  await service.post('/structures/bridge/flush');
}

const addHook = (service: RunningService, id: string, url: string) =>
  service.post('/targets', { id, format: 'generic', url: url + SECRET_PATH, secret: SIGNING_SECRET });

const alertsOf = async (service: RunningService, query = ''): Promise<Alert[]> =>
  (await service.get(`/alerts?${query}`)).alerts;
const deliveriesOf = async (service: RunningService, query = ''): Promise<Delivery[]> =>
  (await service.get(`/deliveries?${query}`)).deliveries;

function verified({ body, headers }: Received) {
  const payload = new Webhook(SIGNING_SECRET).verify(body, headers as Record<string, string>);
  const { type, data } = payload as { type: string; data: { alert?: Alert } };
  return { id: headers['webhook-id'], type, alert: data.alert };
}

test('every alert arrives under one id, through failures, a hang, a 429 and two kills', async () => {
  const healthy = await startReceiver();
  const troubled = await startReceiver((response) => response.writeHead(500).end());
  const nextRequest = (count = troubled.requests.length) => until(() => troubled.requests[count]);
  const first = await start();
  await addHook(first, 'troubled', troubled.url);
  await addHook(first, 'healthy', healthy.url);
  await load(first, { A: 150, B: 150, C: 50, D: 50 });
  await until(async () => (await deliveriesOf(first, 'target=troubled')).some(({ attempts }) => attempts.length > 0));

  troubled.respond = () => {};
  await nextRequest();
  await load(first, { A: 50, B: 50, C: 150, D: 50 }, START_MS + 10_000);
  await until(async () => (await deliveriesOf(first, 'target=healthy&status=delivered')).length === 3);
  await first.stop('SIGKILL');

  troubled.respond = (response) => response.writeHead(429, { 'retry-after': 2 }).end();
  const before = troubled.requests.length;
  const second = await start({}, { dataDir: first.dataDir });
  const [throttled, retried] = [await nextRequest(before), await nextRequest(before + 1)];
  expect(retried.atMs - throttled.atMs).toBeGreaterThanOrEqual(2000);
  await second.stop('SIGKILL');

  const accepted: Received[] = [];
  troubled.respond = (response, request) => response.end(() => accepted.push(request));
  const third = await start({}, { dataDir: first.dataDir });
  await until(async () => (await deliveriesOf(third, 'status=delivered')).length === 6);

  const alertIds = (await alertsOf(third)).map(({ id }) => id).sort();
  const alertsIn = (requests: Received[]) => requests.map((request) => verified(request).alert?.id).sort();
  expect(alertIds).toHaveLength(3);
  expect(alertsIn(accepted)).toEqual(alertIds);
  expect(alertsIn(healthy.requests)).toEqual(alertIds);
  expect(new Set(troubled.requests.map((request) => verified(request).id)).size).toBe(3);

  const shown = await Promise.all(
    ['/targets', '/audit', '/deliveries', '/alerts', '/structures/bridge/report', '/../../metrics'].map(third.get),
  );
  const everything = JSON.stringify(shown) + [first, second, third].map((service) => service.output()).join();
  expect(everything).toContain('HTTP 429');
  for (const secret of [SIGNING_SECRET, SECRET_PATH]) expect(everything).not.toContain(secret);
});

test('only the owner can read stored secrets, and a backup holds none that was replaced', async () => {
  const dataDir = scratchFolder();
  chmodSync(dataDir, 0o755);
  writeFileSync(join(dataDir, 'log.mdb'), '', { mode: 0o644 });
  const service = await start({}, { dataDir });
  for (const name of ['replaced', 'current']) await addHook(service, 'ops', `http://127.0.0.1:1/${name}-key`);
  await addHook(service, 'old', 'http://127.0.0.1:1/removed-key');
  await service.call('DELETE', '/targets/old');
  const backup = join(dataDir, 'backup');
  await runCli(['backup', '--data-dir', dataDir, backup]);
  const readable = readdirSync(dataDir).filter((file) => statSync(join(dataDir, file)).mode & 0o077);
  expect(readable.filter((file) => !file.endsWith('-lock'))).toEqual([]);
  expect(String(gunzipSync(readFileSync(backup))).match(/\w+-key/g)).toEqual(['current-key']);
});

test.each(['SIGKILL', 'SIGTERM'] as const)(
  'a %s during an alert gives no second page, and its closing is still sent',
  async (signal) => {
    const { url, requests } = await startReceiver();
    const first = await start();
    await addHook(first, 'ops', url);
    await load(first, { A: 150 });
    await until(async () => (await deliveriesOf(first, 'status=delivered')).length === 1);
    await first.stop(signal);

    const second = await start({}, { dataDir: first.dataDir });
    const [alert] = await alertsOf(second, 'open=true');
    expect(await second.post(`/alerts/${alert.id}/close`, { comment: 'a test load' })).toMatchObject({
      state: 'closed',
    });
    await until(async () => (await deliveriesOf(second, 'status=delivered')).length === 2);
    expect(requests.map((request) => verified(request).type)).toEqual(['alert.opened', 'alert.closed']);
  },
);

test('a link that drops adds one alert, which clears with the data while the structural one stays', async () => {
  const { url, requests } = await startReceiver();
  const service = await start({ silentAfterS: 10 });
  await addHook(service, 'ops', url);
  await load(service, { A: 150, B: 50, C: 50 });
  await until(() => requests.length === 2);
  // A notice can arrive a moment before the list shows its alert.
  const open = () => expect.poll(() => alertsOf(service, 'open=true'), { timeout: 60_000 });
  await open().toMatchObject([{ kind: 'silent-logger' }, { kind: 'strain-limit' }]);
  await service.call('PATCH', '/structures/bridge/settings', {
    patch: { silentAfterS: 7200, strainLimitMicrostrain: 900 },
  });
  await load(service, { A: 50, B: 50, C: 50 }, START_MS + HOUR_MS);
  await until(() => requests.length === 3);
  expect(verified(requests[2])).toMatchObject({ type: 'alert.returned', alert: { kind: 'silent-logger' } });
  await open().toMatchObject([{ kind: 'strain-limit', state: 'unacknowledged' }]);
});

test('an alert can be acknowledged before the replica has read it', async () => {
  const [first, second] = await Promise.all([start(), start()]);
  await load(first, { A: 150 });
  const { id } = await until(async () => (await alertsOf(first))[0]);
  // The same readings give the same id, so the second service can be asked about an alert that is still on its way.
  await load(second, { A: 50 }, START_MS - 10_000);
  const acknowledged = second.request('POST', `/alerts/${id}/acknowledge`);
  await load(second, { A: 150 });
  expect(await acknowledged).toMatchObject({ status: 200, body: { id, state: 'acknowledged' } });
});

test('hourly uploads give sample times and no silence alarm, and can be previewed under another limit', async () => {
  const service = await start();
  for (const [hour, peak] of [80, 20, 150].entries())
    await load(service, { A: peak, B: 70 }, START_MS + hour * HOUR_MS);
  const preview = (patch: object) => service.post('/structures/bridge/settings/preview', { patch });
  await until(async () => (await preview({})).current.length > 0);
  const alerts = await until(async () => (await alertsOf(service)).at(0) && alertsOf(service));
  expect(alerts).toMatchObject([{ kind: 'strain-limit', atMs: START_MS + 2 * HOUR_MS + 3000 }]);

  const patch = {
    strainLimitMicrostrain: 60,
    gauges: { B: { strainLimitMicrostrain: 75 } },
    crack: { minChange: 0.1 },
  };
  expect(await preview(patch)).toMatchObject({
    current: [{ kind: 'strain-limit', channel: 'A', occurrences: 1, worst: 150, limit: 100 }],
    proposed: [{ kind: 'strain-limit', channel: 'A', occurrences: 2, worst: 150, limit: 60 }],
    notPreviewed: ['crack.minChange'],
  });
  expect((await service.get('/structures/bridge/settings')).revision).toBe(0);
});

describe('an operator', () => {
  test('holds an alert with a window, shelves it, acknowledges it and replays it, all in the audit log', async () => {
    const { url, requests } = await startReceiver();
    const service = await start();
    await addHook(service, 'ops', url);
    await load(service, { A: 50 });
    const window = { to: new Date(Date.now() + HOUR_MS), kinds: ['strain-limit'], comment: 'proof load' };
    const { id: windowId } = await service.post('/structures/bridge/maintenance', window);
    expect((await service.get('/structures/bridge/maintenance')).windows).toMatchObject([
      { id: windowId, by: 'admin' },
    ]);
    await load(service, { A: 150 }, START_MS + 10_000);
    const { id } = await until(async () => (await alertsOf(service, 'state=out-of-service'))[0]);
    expect(await deliveriesOf(service)).toEqual([]);
    await service.call('DELETE', `/structures/bridge/maintenance/${windowId}`);

    const act = async (action: string, body?: object) => (await service.post(`/alerts/${id}/${action}`, body)).state;
    expect(await act('shelve', { durationS: 600 })).toBe('shelved');
    expect(await act('acknowledge')).toBe('shelved');
    expect(await act('unshelve')).toBe('acknowledged');
    expect(await act('acknowledge')).toBe('acknowledged');
    expect((await service.request('POST', `/alerts/${id}/unshelve`)).status).toBe(409);

    await until(async () => (await deliveriesOf(service, `alert=${id}&status=delivered`)).length === 3);
    const [latest] = await deliveriesOf(service);
    await service.post(`/deliveries/${latest.id}/replay`);
    await until(() => requests.length === 4);
    expect(requests.map((request) => verified(request).type.slice(6))).toEqual([
      'opened',
      'shelved',
      'acknowledged',
      'acknowledged',
    ]);
    expect(verified(requests[3]).id).toBe(latest.id);

    const { entries } = await service.get('/audit?structure=bridge');
    expect(
      entries
        .filter(({ refused }) => !refused)
        .map(({ action }) => action)
        .reverse()
        .join(' '),
    ).toBe('start-maintenance end-maintenance shelve acknowledge unshelve replay-delivery');
  });

  test('tests a target before there is any structure, and edits it without knowing its secret', async () => {
    const receiver = await startReceiver((response) => response.writeHead(503).end());
    const service = await start();
    const shown = await addHook(service, 'ops', receiver.url);
    expect(await service.post('/targets/ops/test')).toMatchObject({
      status: 'failed',
      attempts: [{ detail: 'HTTP 503' }],
    });
    receiver.respond = (response) => response.end();
    await service.post('/targets', { ...shown, routing: { severities: ['critical'] } });
    expect(await service.post('/targets/ops/test')).toMatchObject({ status: 'delivered' });
    expect([verified(receiver.requests[1]).type, receiver.requests[1].path]).toEqual(['test', SECRET_PATH]);
    expect((await service.get('/structures')).structures).toEqual([]);

    const weak = await service.request('POST', '/targets', { ...shown, secret: 'hunter2' });
    expect(weak).toMatchObject({ status: 400, body: { field: 'secret' } });
    expect(weak.body.error).not.toContain('hunter2');
  });
});
