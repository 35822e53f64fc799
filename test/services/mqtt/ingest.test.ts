import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { connectAsync, type MqttClient } from 'mqtt';
import { pino } from 'pino';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { freePort } from '../../../scripts/services/server.js';
import { startMqttIngest } from '../../../src/adapters/mqtt/ingest.js';
import { mqttConfig } from '../../../src/config/mqtt.js';
import type { Ingest } from '../../../src/runtime/ingest.js';
import { encodeFrame } from '../../../streams/model/wire.js';
import { folderOf, withSamples } from '../../support/logger-files.js';
import { startService, until } from '../../support/service.js';
import { findProgram } from '../../support/tools.js';

const START_MS = Date.UTC(2024, 5, 1);
const second = (i: number) =>
  JSON.stringify({ startTime: new Date(START_MS + i * 1000), sampleRateHz: 2, channels: { SG01: [i, i] } });

let port: number;
let broker: ReturnType<typeof spawn>;
let logger: MqttClient;
const publish = (topic: string, payload: string | Buffer) => logger.publishAsync(topic, payload, { qos: 1 });
const configFor = (clientId: string) => ({
  url: `mqtt://127.0.0.1:${port}`,
  clientId,
  topics: [
    { topic: `${clientId}/+/strain`, structure: '{1}' },
    { topic: `${clientId}/+/fog`, structure: '{1}', kind: 'pass' },
  ],
});

async function startBroker() {
  const folder = folderOf({ conf: `listener ${port} 127.0.0.1\nallow_anonymous true\n` });
  broker = spawn(findProgram('mosquitto') ?? 'mosquitto', ['-c', join(folder, 'conf')], { stdio: 'ignore' });
  logger = await until(() =>
    connectAsync(`mqtt://127.0.0.1:${port}`, { reconnectPeriod: 0 }, false).catch(() => undefined),
  );
}

async function stopBroker() {
  await logger.endAsync();
  broker.kill();
  await once(broker, 'exit');
}

async function startIngest(clientId: string, store: Partial<Ingest>) {
  const ingest = startMqttIngest(mqttConfig.parse(configFor(clientId)), store as Ingest, pino({ level: 'silent' }));
  onTestFinished(() => ingest.stop());
  await until(ingest.isReady);
  return ingest;
}

beforeAll(async () => {
  port = await freePort();
  await startBroker();
});
afterAll(stopBroker);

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
  await startIngest('held', { strain: async (_, frame) => void stored.push(frame.values[0]) });
  await publish('held/pier/strain', second(8));
  await until(() => stored.includes(8));
  expect(stored).toEqual([7, 8]);
});

it('subscribes again to a broker that has restarted, and takes passes', async () => {
  const passes: unknown[] = [];
  const ingest = await startIngest('fog', { pass: async (id, pass) => void passes.push([id, ...pass.deflectionMm]) });
  await stopBroker();
  await until(() => !ingest.isReady());
  await startBroker();
  await until(ingest.isReady);
  await publish('fog/deck/fog', JSON.stringify({ time: new Date(START_MS), spacingM: 1, deflectionMm: [1, 2] }));
  await until(() => passes.length > 0);
  expect(passes).toEqual([['deck', 1, 2]]);
});
