import { io } from 'socket.io-client';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { SIGNING_SECRET } from '../support/alerting.js';
import { frameOf } from '../support/frames.js';
import { type RunningService, startService, until } from '../support/service.js';

const ROLES = ['viewer', 'operator', 'ingest', 'admin'] as const;
const CALLERS = ['nobody', 'wrong token', ...ROLES];
const READERS = ['viewer', 'operator', 'admin'];

/** Who may call each route. It is written out here, and not read from the service, so that a new route fails the test. */
const ALLOWED: [callers: readonly string[], routes: string[]][] = [
  [CALLERS, ['GET /healthz', 'GET /readyz']],
  [ROLES, ['GET /me', 'GET /openapi.json']],
  [
    READERS,
    [
      'GET /metrics',
      'GET /structures',
      'GET /structures/{id}',
      'GET /structures/{id}/trace',
      'GET /structures/{id}/evidence',
      'GET /structures/{id}/fatigue.csv',
      'GET /structures/{id}/captures/{findingId}',
      'GET /structures/{id}/history',
      'GET /structures/{id}/settings',
      'GET /structures/{id}/maintenance',
      'GET /structures/{id}/picture',
      'GET /structures/{id}/report',
      'GET /alerts',
      'GET /alerts/{alertId}',
      'GET /deliveries',
      'GET /audit',
    ],
  ],
  [
    ['operator', 'admin'],
    [
      'POST /structures/{id}/baseline',
      'PATCH /structures/{id}/settings',
      'POST /structures/{id}/settings/rollback',
      'POST /structures/{id}/settings/preview',
      'POST /structures/{id}/maintenance',
      'DELETE /structures/{id}/maintenance/{windowId}',
      'PUT /structures/{id}/picture',
      'DELETE /structures/{id}/picture',
      'POST /alerts/{alertId}/acknowledge',
      'POST /alerts/{alertId}/close',
      'POST /alerts/{alertId}/shelve',
      'POST /alerts/{alertId}/unshelve',
      'POST /deliveries/{deliveryId}/replay',
    ],
  ],
  [
    ['ingest', 'admin'],
    [
      'POST /structures/{id}/strain',
      'POST /structures/{id}/passes',
      'POST /structures/{id}/uploads',
      'POST /structures/{id}/flush',
      'POST /structures/{id}/placements',
      'GET /structures/{id}/placements',
      'GET /structures/{id}/channels',
    ],
  ],
  [
    ['admin'],
    [
      'GET /tokens',
      'POST /tokens',
      'DELETE /tokens/{name}',
      'GET /targets',
      'POST /targets',
      'DELETE /targets/{targetId}',
      'POST /targets/{targetId}/test',
    ],
  ],
];
const ROUTES = ALLOWED.flatMap(([callers, routes]) => routes.map((route) => ({ route, callers })));

let service: RunningService;
const tokens = new Map([['wrong token', 'wrong']]);
/** Values for the parameters of a path, by structure. */
const ids: Record<string, Record<string, string>> = {};

async function raiseAlert(structure: string, channel: string, startMs = 0) {
  await service.sendFrame(structure, frameOf(startMs, 1, { [channel]: [0, 50, 100, 150, 100, 50, 0, -50, -20, 0] }));
  await service.post(`/structures/${structure}/flush`);
  return until(async () => (await service.get(`/alerts?structure=${structure}&channel=${channel}`)).alerts[0]?.id);
}

beforeAll(async () => {
  service = await startService({ config: { defaults: { strainLimitMicrostrain: 100 } } });
  for (const role of ROLES) {
    tokens.set(role, (await service.post('/tokens', { name: `any-${role}`, role })).token);
    tokens.set(
      `limited ${role}`,
      (await service.post('/tokens', { name: `one-${role}`, role, structures: ['mine'] })).token,
    );
  }
  await service.post('/targets', {
    id: 'ops',
    format: 'generic',
    url: `${service.url}/nowhere`,
    secret: SIGNING_SECRET,
  });
  for (const id of ['mine', 'theirs']) {
    const alertId = await raiseAlert(id, 'A');
    const deliveryId = await until(async () => (await service.get(`/deliveries?structure=${id}`)).deliveries[0]?.id);
    await service.call('PATCH', `/structures/${id}/settings`, { patch: { name: id } });
    ids[id] = { id, alertId, deliveryId, findingId: alertId };
  }
});
afterAll(() => service.stop());

async function call(route: string, caller: string, structure = 'mine') {
  const [method, template] = route.split(' ');
  const path = template.replace(/\{(\w+)\}/g, (_, name) => ids[structure][name] ?? 'unknown');
  const isOutsideApi = ['/healthz', '/readyz', '/metrics'].includes(path);
  const body = path.endsWith('/shelve') ? { durationS: 60 } : undefined;
  return service.request(method, isOutsideApi ? `/../..${path}` : path, body, tokens.get(caller) ?? null);
}

const verdict = ({ status }: { status: number }) =>
  status === 401 || status === 403 || status >= 500 ? status : 'let in';

test('the table holds exactly the routes of the OpenAPI document', async () => {
  const { paths } = await service.get('/openapi.json');
  const documented = Object.entries<object>(paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => `${method.toUpperCase()} ${path.replace('/api/v1', '')}`),
  );
  expect(documented.sort()).toEqual(ROUTES.map(({ route }) => route).sort());
});

test.each(ROUTES)('$route lets in only $callers', async ({ route, callers }) => {
  for (const caller of CALLERS) {
    const refusal = ROLES.some((role) => role === caller) ? 403 : 401;
    expect(verdict(await call(route, caller)), caller).toBe(callers.includes(caller) ? 'let in' : refusal);
  }
});

test.each(ROUTES)('$route gives a limited token nothing of another structure', async ({ route, callers }) => {
  for (const role of ROLES) {
    const allowed = callers.includes(role) && callers.length > 1;
    const [own, other] = [await call(route, `limited ${role}`), await call(route, `limited ${role}`, 'theirs')];
    expect(verdict(own), role).toBe(allowed ? 'let in' : 403);
    if (/\{(id|alertId|deliveryId)\}/.test(route)) expect(other.status, role).toBeOneOf([403, 404]);
    expect(JSON.stringify([own.body, other.body]), role).not.toContain('theirs');
  }
  expect(await service.get(`/alerts/${ids.theirs.alertId}`)).toMatchObject({ state: 'unacknowledged' });
});

function listen(auth: object) {
  const socket = io(service.url, { auth, forceNew: true, reconnection: false });
  onTestFinished(() => void socket.close());
  const heard = new Set<string>();
  socket.onAny((event, payload) => heard.add(`${event} ${payload.alert?.structure ?? payload.id ?? ''}`.trim()));
  const outcome = new Promise((resolve) => {
    socket.on('ready', () => resolve('let in'));
    socket.on('connect_error', () => resolve('refused'));
  });
  return { socket, heard, outcome };
}

test('socket events reach only those who may see them, live or replayed', async () => {
  const callers = [...CALLERS, ...ROLES.map((role) => `limited ${role}`)];
  const clients = callers.flatMap((caller) =>
    [undefined, ''].map((cursor) => ({ caller, ...listen({ token: tokens.get(caller), cursor }) })),
  );
  await Promise.all(clients.map(({ outcome }) => outcome));
  // A socket keeps its order, so whoever has heard of "mine" would by then have heard of "theirs".
  await raiseAlert('theirs', 'B', 10_000);
  await raiseAlert('mine', 'B', 10_000);
  for (const { caller, heard, outcome } of clients) {
    const mayView = READERS.includes(caller.replace('limited ', ''));
    expect(await outcome, caller).toBe(mayView ? 'let in' : 'refused');
    const structures = caller.startsWith('limited') ? ['mine'] : ['mine', 'theirs'];
    const events = mayView ? ['ready', ...structures.flatMap((id) => [`alert ${id}`, `status ${id}`])] : [];
    await expect.poll(() => heard, { message: caller, timeout: 30_000 }).toEqual(new Set(events));
  }
});

test('a limited token cannot join another room, and a revoked one is cut off', async () => {
  const { token } = await service.post('/tokens', { name: 'leaver', role: 'viewer', structures: ['mine'] });
  expect(await listen({ token, structures: ['mine', 'theirs'] }).outcome).toBe('refused');
  const { socket, outcome } = listen({ token });
  expect(await outcome).toBe('let in');
  await service.call('DELETE', '/tokens/leaver');
  await until(() => socket.disconnected);
  expect((await service.request('GET', '/alerts', undefined, token)).status).toBe(401);
});
