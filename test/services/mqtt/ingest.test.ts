import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { pino } from 'pino';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { freePort } from '../../../scripts/services/server.js';
import { type MqttStore, startMqttIngest } from '../../../src/adapters/mqtt/ingest.js';
import { mqttConfig } from '../../../src/config/mqtt.js';
import { encodeFrame } from '../../../streams/model/wire.js';
import { selfSigned } from '../../support/certificate.js';
import { withSamples } from '../../support/logger-files.js';
import { startMosquitto } from '../../support/mosquitto.js';
import { ADMIN_TOKEN, scratchFolder, startService, until } from '../../support/service.js';

const START_MS = Date.UTC(2024, 5, 1);
const second = (i: number) =>
  JSON.stringify({ startTime: new Date(START_MS + i * 1000), sampleRateHz: 2, channels: { SG01: [i, i] } });

let broker: Awaited<ReturnType<typeof startMosquitto>>;
const publish = (topic: string, payload: string | Buffer) => broker.publish(topic, payload);
const configFor = (clientId: string) => ({
  url: broker.url,
  clientId,
  topics: [
    { topic: `${clientId}/+/strain`, structure: '{1}' },
    { topic: `${clientId}/+/fog`, structure: '{1}', kind: 'pass' },
  ],
});

function connectIngest(config: object, store: Partial<MqttStore>) {
  const log: string[] = [];
  const ingest = startMqttIngest(
    mqttConfig.parse(config),
    store as MqttStore,
    pino({}, { write: (line) => log.push(line) }),
  );
  onTestFinished(() => ingest.stop());
  return { ...ingest, log };
}

async function startIngest(clientId: string, store: Partial<MqttStore>, config = {}) {
  const ingest = connectIngest({ ...configFor(clientId), ...config }, store);
  await until(ingest.isReady);
  return ingest;
}

const storingIn = (stored: number[]): Partial<MqttStore> => ({
  strain: async (_, frame) => void stored.push(frame.values[0]),
});

beforeAll(async () => {
  broker = await startMosquitto();
});
afterAll(() => broker.stop());

it('takes JSON and binary frames past bad messages, and what was published while the service was dead', async () => {
  const config = { mqtt: configFor('site') };
  let service = await startService({ config });
  onTestFinished(() => void service.stop());
  await until(() => service.output().includes('MQTT ingest is subscribed'));
  await publish('site/pier/strain', second(0));
  await publish('site/pier/strain', '{"startTime": "yesterday"}');
  await publish('site/not an id/strain', second(0));
  const frame = { startMs: START_MS + 1000, sampleRateHz: 2, channels: ['SG01'], values: Float64Array.of(1, 1) };
  await publish('site/pier/strain', Buffer.from(encodeFrame(frame)));
  await withSamples(service, 'pier', 4);
  expect(service.output()).toContain('MQTT message refused: startTime');
  const metrics = () => fetch(`${service.url}/metrics`, { headers: { authorization: `Bearer ${ADMIN_TOKEN}` } });
  await until(async () => (await (await metrics()).text()).includes('spanwatch_dead_letters_total{stage="mqtt"} 2'));

  const publishing = (async () => {
    for (let i = 2; i < 200; i++) await publish('site/pier/strain', second(i));
  })();
  await withSamples(service, 'pier', 10);
  await service.stop('SIGKILL');
  await publishing;
  await publish('site/pier/strain', second(200));
  service = await startService({ config, dataDir: service.dataDir });
  expect((await withSamples(service, 'pier', 402)).channels[0]).toMatchObject({ samples: 402, max: 200 });
});

it('acknowledges a message only once it is stored', async () => {
  let attempts = 0;
  const failing = await startIngest('held', { strain: () => Promise.reject(new Error(`disk full ${attempts++}`)) });
  await publish('held/pier/strain', second(7));
  await until(() => attempts >= 2);
  await failing.stop();

  const stored: number[] = [];
  await startIngest('held', storingIn(stored));
  await publish('held/pier/strain', second(8));
  await until(() => stored.includes(8));
  expect(stored).toEqual([7, 8]);
});

it('stores several messages at once, and acknowledges none past one that is not stored', async () => {
  await (await startIngest('batch', {})).stop();
  for (let i = 0; i < 5; i++) await publish('batch/pier/strain', second(i));
  const attempted: number[] = [];
  const failing = await startIngest('batch', {
    strain: async (_, { values: [value] }) => {
      attempted.push(value);
      if (value === 2) throw new Error('disk full');
    },
  });
  await until(() => attempted.filter((value) => value === 2).length > 1);
  await failing.stop();

  const stored: number[] = [];
  await startIngest('batch', storingIn(stored));
  await until(() => stored.includes(4));
  expect(stored).toEqual([2, 3, 4]);
});

it('works over TLS with a password, and gives that password to no broker that it cannot verify', async () => {
  const folder = scratchFolder();
  const [own, other] = await Promise.all([selfSigned(folder, 'broker'), selfSigned(folder, 'other')]);
  const [port, passwords] = [await freePort(), join(folder, 'passwords')];
  execFileSync('mosquitto_passwd', ['-c', '-b', passwords, 'spanwatch', 'secret']);
  const tls = [`listener ${port} 127.0.0.1`, `certfile ${own.certFile}`, `keyfile ${own.keyFile}`];
  const secure = await startMosquitto([...tls, `password_file ${passwords}`]);
  onTestFinished(secure.stop);
  const config = { url: `mqtts://127.0.0.1:${port}`, username: 'spanwatch', password: 'secret', caFile: own.certFile };

  for (const [fault, message] of [
    [{ caFile: other.certFile }, 'self-signed certificate'],
    [{ caFile: undefined }, 'self-signed certificate'],
    [{ password: 'wrong' }, 'Not authorized'],
  ] as const) {
    const refused = connectIngest({ ...configFor('refused'), ...config, ...fault }, {});
    await until(() => refused.log.join().includes(message));
    expect(refused.isReady()).toBe(false);
    await refused.stop();
  }

  const stored: number[] = [];
  await startIngest('tls', storingIn(stored), config);
  for (let i = 0; i < 50; i++) await secure.publish('tls/pier/strain', second(i));
  await until(() => stored.includes(49));
  expect(stored).toEqual([...Array(50).keys()]);
});

it.each(['ws', 'wss'])('works over %s, and acknowledges what it stored', async (scheme) => {
  const [port, own] = await Promise.all([freePort(), selfSigned(scratchFolder(), 'broker')]);
  const tls = scheme === 'wss' ? [`certfile ${own.certFile}`, `keyfile ${own.keyFile}`] : [];
  const web = await startMosquitto([`listener ${port} 127.0.0.1`, 'protocol websockets', 'socket_domain ipv4', ...tls]);
  onTestFinished(web.stop);
  const stored: number[] = [];
  await startIngest(scheme, storingIn(stored), { url: `${scheme}://127.0.0.1:${port}`, caFile: own.certFile });
  // The broker keeps only 20 messages in flight.
  for (let i = 0; i < 50; i++) await web.publish(`${scheme}/pier/strain`, second(i));
  await until(() => stored.includes(49));
  expect(stored).toEqual([...Array(50).keys()]);
});

it('subscribes again to a broker that has restarted, and takes passes', async () => {
  const passes: unknown[] = [];
  const ingest = await startIngest('fog', { pass: async (id, pass) => void passes.push([id, ...pass.deflectionMm]) });
  await broker.stop();
  await until(() => !ingest.isReady());
  broker = await startMosquitto([], broker.port);
  await until(ingest.isReady);
  await publish('fog/deck/fog', JSON.stringify({ time: new Date(START_MS), spacingM: 1, deflectionMm: [1, 2] }));
  await until(() => passes.length > 0);
  expect(passes).toEqual([['deck', 1, 2]]);
});
