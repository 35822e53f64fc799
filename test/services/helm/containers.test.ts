import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startInflux } from '../../../scripts/services/influx.js';
import { startKafka } from '../../../scripts/services/kafka.js';
import { freePort, LOOPBACK } from '../../../scripts/services/server.js';
import { ROLES } from '../../../src/config/schema.js';
import { createStrainSimulator } from '../../../src/simulate/strain/index.js';
import { payloadOf } from '../../support/frames.js';
import { PASSWORD, startGuardedKafka } from '../../support/kafka-secure.js';
import { startReceiver } from '../../support/receiver.js';
import { scratchFolder, until } from '../../support/service.js';
import { render } from './chart.js';
import { composeConfig, newSecrets } from './compose.js';
import { startContainer } from './container.js';
import { buildImages, type Image } from './images.js';
import { startPod } from './pods.js';

const BUILD_TIMEOUT_MS = 600_000;
const ENV = newSecrets();
const SECRET = {
  'admin-token': ENV.SPANWATCH_TOKEN,
  'viewer-token': ENV.SPANWATCH_VIEWER_TOKEN,
  'operator-token': ENV.SPANWATCH_OPERATOR_TOKEN,
  'node-red-password': ENV.NODE_RED_PASSWORD,
  'influx-password': ENV.INFLUX_WRITER_PASSWORD,
  'kafka-password': PASSWORD,
};

let images: Record<string, Image>;
let influx: Awaited<ReturnType<typeof startInflux>>;

beforeAll(async () => {
  images = await buildImages();
  influx = await startInflux({ dataDir: scratchFolder(), port: await freePort(), auth: true });
  // The users that InfluxDB's image makes of Compose's variables.
  for (const q of [
    `CREATE USER admin WITH PASSWORD '${ENV.INFLUX_ADMIN_PASSWORD}' WITH ALL PRIVILEGES`,
    `CREATE DATABASE spanwatch; CREATE USER spanwatch WITH PASSWORD '${ENV.INFLUX_WRITER_PASSWORD}'; GRANT ALL ON spanwatch TO spanwatch`,
  ]) {
    const query = new URLSearchParams({ q, u: 'admin', p: ENV.INFLUX_ADMIN_PASSWORD });
    expect((await fetch(`${influx.url}/query?${query}`, { method: 'POST' })).status).toBe(200);
  }
}, BUILD_TIMEOUT_MS);
afterAll(() => influx.server.stop('SIGKILL'));

function request(url: string, token: string, body?: object) {
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
  return fetch(url, { method: body ? 'POST' : 'GET', headers, body: JSON.stringify(body) });
}

/** Sends a simulated crack, and waits for its webhook and its history. */
async function expectAlert(url: string, structure: string) {
  const call = async (path: string, body?: object) => {
    const reply = await request(`${url}/api/v1${path}`, ENV.SPANWATCH_TOKEN, body);
    const answer = await reply.json();
    expect(answer.error, path).toBeUndefined();
    return answer;
  };
  const receiver = await startReceiver();
  const secret = `whsec_${randomBytes(32).toString('base64')}`;
  await call('/targets', { id: 'hook', format: 'generic', url: receiver.url, secret, routing: { kinds: ['crack'] } });
  const events = [{ type: 'gain', gauge: 'SG07', change: -0.2, atS: 480 } as const];
  const rig = createStrainSimulator({ structure: 'rig', seed: 3, sampleRateHz: 20, events });
  for (let minute = 0; minute < 10; minute++) await call(`/structures/${structure}/strain`, payloadOf(rig.next(60)));

  const { body } = await until(() => receiver.requests[0]);
  expect(JSON.parse(body).data.alert).toMatchObject({ structure, kind: 'crack', channel: 'SG07' });
  const period = 'from=2025-01-01T00:00:00Z&to=2025-01-02T00:00:00Z';
  await until(async () => (await call(`/structures/${structure}/history?measurement=strain&${period}`)).points.length);
  expect(await (await fetch(url)).text()).toContain('<script');
}

/** The example flow's alerts node connects with the operator's token, and the editor asks for the password. */
async function expectNodeRed(url: string) {
  expect((await fetch(`${url}/flows`)).status).toBe(401);
  const login = { client_id: 'node-red-admin', grant_type: 'password', scope: '*', username: 'admin' };
  const body = new URLSearchParams({ ...login, password: ENV.NODE_RED_PASSWORD });
  const { access_token } = await (await fetch(`${url}/auth/token`, { method: 'POST', body })).json();
  const context = async () => (await request(`${url}/context/node/routing-alerts`, access_token)).text();
  await until(async () => (await context()).includes('cursor'));
}

test("the Dockerfile's image runs as it is, and keeps its data in /data", async () => {
  expect([images.spanwatch.user, images['node-red'].user]).toEqual(['1000:1000', '1000:1000']);
  expect(existsSync(join(images.spanwatch.root, 'app/node_modules/typescript'))).toBe(false);
  const { root, url } = await startContainer({ image: images.spanwatch, env: {}, port: 8080, readyPath: '/readyz' });
  const token = readFileSync(join(root, 'data/admin-token'), 'utf8').trim();
  expect((await request(`${url}/api/v1/structures`, token)).status).toBe(200);
});

test("the chart's pod for each role raises an alert, through Kafka with TLS and SASL", async () => {
  const kafka = await startGuardedKafka();
  onTestFinished(kafka.stop);
  const chart = await render('kafka', {
    kafka: { brokers: kafka.doors.sasl, partitions: 2, tls: { caSecret: 'ca' }, sasl: { username: 'owner' } },
    influx: { url: influx.url, username: 'spanwatch' },
    monitoring: { serviceMonitor: { enabled: true } },
  });
  const secrets = { spanwatch: SECRET, ca: { 'ca.crt': readFileSync(kafka.caFile, 'utf8') } };
  const pods = await Promise.all(ROLES.map((role) => startPod(chart, `spanwatch-${role}`, images.spanwatch, secrets)));
  await expectAlert(pods[ROLES.indexOf('api')].url, 'chart');

  const { path, authorization } = chart.all('ServiceMonitor')[0].spec.endpoints[0];
  const token = SECRET[authorization.credentials.key as keyof typeof SECRET];
  for (const { url } of pods) expect(await (await request(url + path, token)).text()).toContain('spanwatch_ready');
});

test("the chart's single node raises an alert, keeps it on its volume, and serves Node-RED", async () => {
  const chart = await render('single-node', { nodeRed: { enabled: true } });
  const secrets = { spanwatch: SECRET };
  const { url, root, server } = await startPod(chart, 'spanwatch-embedded', images.spanwatch, secrets);
  await expectAlert(url, 'single');
  await server.stop();
  expect(existsSync(join(root, 'data/log.mdb'))).toBe(true);
  await server.start();
  const { alerts } = await (await request(`${url}/api/v1/alerts`, ENV.SPANWATCH_TOKEN)).json();
  expect(alerts).toMatchObject([{ structure: 'single', kind: 'crack' }]);

  const hosts = { 'http://spanwatch:8080': url };
  await expectNodeRed((await startPod(chart, 'spanwatch-node-red', images['node-red'], secrets, hosts)).url);
});

test("Compose's service raises an alert, on a broker with Compose's settings", async () => {
  const { services } = await composeConfig(ENV);
  const [port, controllerPort] = [await freePort(), await freePort()];
  const hosts: Record<string, string> = {
    'kafka:9092': `${LOOPBACK}:${port}`,
    '127.0.0.1:9093': `${LOOPBACK}:${controllerPort}`,
    'influxdb:8086': new URL(influx.url).host,
  };
  const resolved = (host: string) => hosts[host] ?? expect.unreachable(`${host} is no service of Compose`);
  const envOf = (service: string) =>
    Object.entries<string>(services[service].environment).map(([name, value]) => [
      name,
      value.replaceAll(/[\w.-]+:\d+/g, resolved),
    ]);
  const settings = envOf('kafka').map(([name, value]) => [name.toLowerCase().split('_').slice(1).join('.'), value]);
  const kafka = await startKafka({ dataDir: scratchFolder(), ports: [port], properties: Object.fromEntries(settings) });
  onTestFinished(() => kafka.stop('SIGKILL'));

  const start = (service: string, readyPath: string) => {
    const { build, command, volumes, ports } = services[service];
    const binds: { source: string; target: string }[] = volumes.filter(({ type }: { type: string }) => type === 'bind');
    const files = Object.fromEntries(binds.map(({ source, target }) => [target, readFileSync(source, 'utf8')]));
    const env = Object.fromEntries(envOf(service));
    return startContainer({
      image: images[build.target],
      args: command ?? undefined,
      env,
      files,
      port: ports[0].target,
      readyPath,
    });
  };
  const { url } = await start('spanwatch', '/readyz');
  await expectAlert(url, 'compose');
  hosts['spanwatch:8080'] = new URL(url).host;
  await expectNodeRed((await start('node-red', '/')).url);
});
