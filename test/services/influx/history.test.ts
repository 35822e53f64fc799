import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { pino } from 'pino';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startInflux } from '../../../scripts/services/influx.js';
import { freePort, LOOPBACK } from '../../../scripts/services/server.js';
import { InfluxHistory } from '../../../src/adapters/influx/history.js';
import { LmdbHistory } from '../../../src/adapters/lmdb/history.js';
import type { InfluxConfig } from '../../../src/config/influx.js';
import { MAX_HISTORY_ROWS } from '../../../src/runtime/history.js';
import { LIMITS } from '../../../streams/model/limits.js';
import type { Point } from '../../../streams/model/measurements/define.js';
import { DAY_MS } from '../../../streams/model/time.js';
import { frameOf } from '../../support/frames.js';
import { scratchFolder, startService, until } from '../../support/service.js';

const START_MS = Date.parse('2020-03-01T00:00:00Z');
const HISTORY_DAYS = 100;
const ADMIN = { username: 'admin', password: 'secret' };
const ALL_TIME = { fromMs: -LIMITS.timeMs, toMs: LIMITS.timeMs };

let influx: Awaited<ReturnType<typeof startInflux>>;
let databases = 0;

beforeAll(async () => {
  influx = await startInflux({ dataDir: scratchFolder(), port: await freePort(), auth: true });
  await post('query', { q: "CREATE USER admin WITH PASSWORD 'secret' WITH ALL PRIVILEGES" });
});
afterAll(() => influx.server.stop('SIGKILL'));

async function post(path: string, query: Record<string, string>, body?: string) {
  const parameters = new URLSearchParams({ ...query, u: ADMIN.username, p: ADMIN.password });
  expect((await fetch(`${influx.url}/${path}?${parameters}`, { method: 'POST', body })).ok).toBe(true);
}

function open(config: Partial<InfluxConfig> = {}) {
  const target = { url: influx.url, database: `test-${databases++}`, ...ADMIN, ...config };
  const logged: string[] = [];
  const history = new InfluxHistory(target, HISTORY_DAYS, pino({}, { write: (line) => void logged.push(line) }));
  const write = (...points: Point[]) => history.write([{ structure: 'bridge', points }]);
  const read = (more = {}) => history.query({ structure: 'bridge', measurement: 'strain', ...ALL_TIME, ...more });
  return { history, write, read, logged, database: target.database };
}

const row = (second: number, fields: Point['fields'], tag = 'SG01'): Point => ({
  measurement: 'strain',
  tag,
  timeMs: START_MS + second * 1000,
  fields,
});

test('creates its database, and a rewrite changes nothing', async () => {
  const { write, read } = open();
  expect(await read()).toEqual([]);
  const rows = [row(0, { min: -1, max: 2.5 }), row(0.0125, { min: 1e-9, max: 1e21 })];
  await write(...rows);
  await write(...rows);
  expect(await read()).toEqual(rows);
});

/** Writes a year of rows ten days apart, long ago, beside one row of another structure. Gives the days that remain. */
async function daysKept({ history, write, read, logged }: ReturnType<typeof open>) {
  await history.write([{ structure: 'other', points: [row(0, { mean: 1 })] }]);
  for (let day = 0; day <= 360; day += 10) await write(row((day * DAY_MS) / 1000, { mean: day }));
  expect([await read({ structure: 'other' }), logged]).toEqual([[row(0, { mean: 1 })], []]);
  return 360 - (await read())[0].fields.mean;
}

test("deletes from its own database, counting back from each structure's newest row", async () => {
  await post('query', { q: `CREATE DATABASE spanwatch; ${readFileSync('deploy/influxdb.iql', 'utf8')}` });
  await post('query', { q: "CREATE USER writer WITH PASSWORD 'secret'; GRANT ALL ON spanwatch TO writer" });
  for (const config of [{}, { database: 'spanwatch', username: 'writer' }]) {
    const days = await daysKept(open(config));
    expect(days).toBeGreaterThanOrEqual(HISTORY_DAYS);
    expect(days).toBeLessThanOrEqual(HISTORY_DAYS + 30);
  }
});

test("deletes nothing from someone else's database", async () => {
  await post('query', { q: 'CREATE DATABASE archive' });
  expect(await daysKept(open({ database: 'archive' }))).toBe(360);
});

test('stores the other fields beside one that is not a number', async () => {
  const { write, read } = open();
  await write(row(0, { min: Number.NaN, max: 2, mean: null as never, peak: 1 / 0 }), row(1, { min: Number.NaN }));
  expect(await read()).toEqual([row(0, { max: 2 })]);
});

test('keeps one type for a field that is whole at first and fractional later', async () => {
  const { write, read } = open();
  await write(row(0, { mean: 3 }));
  await write(row(1, { mean: 3.25 }));
  expect(await read()).toEqual([row(0, { mean: 3 }), row(1, { mean: 3.25 })]);
});

test("leaves out a row that clashes with someone else's type, and goes on", async () => {
  const { write, read, logged, database } = open();
  await write(row(0, { mean: 1 }));
  await post('write', { db: database, precision: 'ms' }, `strain,structure=other max="text" ${START_MS}`);
  await write(row(1, { max: 2 }), row(2, { mean: 3 }));
  expect(await read()).toEqual([row(0, { mean: 1 }), row(2, { mean: 3 })]);
  expect(logged.join()).toContain('field type conflict');
});

test("keeps users' names as they are", async () => {
  const { write, read } = open();
  const tags = ['a b,c=d', 'ends\\', "it's \\' OR 1=1 --", '"µε" (3)', '100%5C', 'two\nlines', '/.*/', '$tag'];
  await write(...tags.map((tag) => row(0, { mean: 1 }, tag)));
  for (const tag of tags) expect(await read({ tag })).toEqual([row(0, { mean: 1 }, tag)]);
});

test('answers as the embedded store does', async () => {
  const { history } = open();
  const embedded = new LmdbHistory(scratchFolder(), 100_000);
  onTestFinished(() => embedded.close());
  const points = Array.from({ length: 240 }, (_, i): Point[] => [
    row(i * 60, { min: -1 - (i % 7), max: i % 11, mean: i % 2, samples: 10 }, `SG0${i % 3}`),
    { measurement: 'deflection', timeMs: START_MS + i * 60_000, fields: { peakResidualMm: i % 5 } },
  ]).flat();
  const rows = [
    { structure: 'bridge', points: [...points, { ...row(0, { max: 1 }), timeMs: -5e11 }] },
    { structure: 'other', points: [row(0, { max: 99 })] },
  ];
  await Promise.all([history, embedded].map((store) => store.write(rows)));
  const hour = { fromMs: START_MS + 3_600_000, toMs: START_MS + 7_200_000 };
  for (const measurement of ['strain', 'deflection']) {
    for (const more of [{}, hour, { ...hour, stepMs: 360_000 }, { stepMs: 604_800_000 }, { tag: 'SG01' }]) {
      const query = { structure: 'bridge', measurement, ...ALL_TIME, ...more };
      expect((await history.query(query)).map(roundMean)).toEqual((await embedded.query(query)).map(roundMean));
    }
  }
});

function roundMean(point: Point) {
  return { ...point, fields: { ...point.fields, mean: point.fields.mean?.toFixed(9) } };
}

test('refuses a query of too many rows, and answers it with a step', async () => {
  const { history, read } = open();
  const points = Array.from({ length: MAX_HISTORY_ROWS + 1 }, (_, i) => row(i, { samples: 1 }, `SG0${i % 2}`));
  await history.write([{ structure: 'bridge', points }]);
  await expect(read()).rejects.toThrow('give a longer step');
  const thinned = await read({ stepMs: 86_400_000 });
  expect(thinned.reduce((sum, { fields }) => sum + fields.samples, 0)).toBe(points.length);
});

test('fails, so as to be tried again, on a wrong password', async () => {
  await expect(open({ password: 'wrong' }).write(row(0, { mean: 1 }))).rejects.toThrow('401');
});

test('sends a token as the password, and finds the bad line when a whole batch is refused', async () => {
  // A stand-in for what InfluxDB 3 is documented to do.
  const stored: string[] = [];
  let refusal = 'parsing failed for write_lp endpoint';
  const server = createServer(async (request, response) => {
    const lines = Buffer.concat(await request.toArray()).toString();
    const [, password] = atob(request.headers.authorization?.slice('Basic '.length) ?? '').split(':');
    response.statusCode = password !== 'token' ? 401 : lines.includes('mean=13 ') ? 400 : 204;
    if (response.statusCode === 204) stored.push(...lines.split('\n'));
    response.end(response.statusCode === 400 ? refusal : '');
  });
  await once(server.listen(0, LOOPBACK), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://${LOOPBACK}:${(server.address() as AddressInfo).port}`;
  const { write } = open({ url, username: undefined, password: undefined, token: 'token' });
  await write(...Array.from({ length: 20 }, (_, i) => row(i, { mean: i })));
  expect(stored).toHaveLength(19);

  refusal = 'Client sent an HTTP request to an HTTPS server.';
  await expect(write(row(0, { mean: 13 }))).rejects.toThrow(refusal);
});

test('the embedded mode stays ready while InfluxDB is down, and fills it in afterwards', async () => {
  const { read, database } = open();
  await influx.server.stop();
  const env = { SPANWATCH_INFLUX_URL: influx.url, SPANWATCH_INFLUX_PASSWORD: ADMIN.password };
  const config = { influx: { database, username: ADMIN.username }, defaults: { strainLimitMicrostrain: 100 } };
  let service = await startService({ env, config });
  await service.sendFrame('bridge', frameOf(START_MS, 1, { A: [0, 50, 100, 150, 100, 50, 0, -50, -20, 0] }));
  await service.post('/structures/bridge/flush');
  await until(async () => (await service.get('/alerts')).alerts.length > 0);
  await until(() => service.output().includes('InfluxDB cannot be used'));
  expect((await fetch(`${service.url}/readyz`)).status).toBe(200);

  expect(await service.stop()).toBe(0);
  service = await startService({ env, config, dataDir: service.dataDir });
  await influx.server.start();
  await until(async () => (await read({ measurement: 'alert' })).length > 0);
  expect((await read()).reduce((sum, { fields }) => sum + fields.samples, 0)).toBe(10);
  await service.stop();
});
