import { deepStrictEqual } from 'node:assert';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { io } from 'socket.io-client';
import { startInflux } from '../../scripts/services/influx.js';
import { type KafkaOptions, startKafka } from '../../scripts/services/kafka.js';
import { freePort, LOOPBACK } from '../../scripts/services/server.js';
import {
  SCENARIO_DEFAULTS,
  SCENARIO_IDS,
  type Sending,
  servedDeck,
  servedHistory,
  servedOutcome,
} from './fleet-scenario.js';
import { freshConfig, type KafkaInput } from './kafka.js';
import { ADMIN_TOKEN, type RunningService, scratchFolder, startService, until } from './service.js';

export const WORKER_ROLES = 'strain,fog,alerting,writer';
const SETTLE_MS = 120_000;

export type Servers = Awaited<ReturnType<typeof startServers>>;

/** Kafka and InfluxDB on free ports. */
export async function startServers(brokerCount = 1, properties?: KafkaOptions['properties']) {
  const dataDir = scratchFolder();
  const [port, ...ports] = await Promise.all(Array.from({ length: brokerCount + 1 }, freePort));
  const [kafka, influx] = await Promise.all([
    startKafka({ dataDir, ports, properties }),
    startInflux({ dataDir, port }),
  ]);
  return { kafka, influx, dataDir, stop: () => Promise.all([kafka.stop('SIGKILL'), influx.server.stop('SIGKILL')]) };
}

export async function isReady(service: RunningService) {
  return (await fetch(`${service.url}/readyz`)).ok;
}

/** Each named metric, summed over its labels. */
export async function metricOf(service: RunningService, ...names: string[]) {
  const reply = await fetch(`${service.url}/metrics`, { headers: { authorization: `Bearer ${ADMIN_TOKEN}` } });
  const text = await reply.text();
  const valuesOf = (name: string) => [...text.matchAll(new RegExp(`^${name}(?:{.*})? (\\S+)$`, 'gm'))];
  return names.map((name) => valuesOf(name).reduce((sum, [, value]) => sum + Number(value), 0));
}

/** Spanwatch processes that share topics and a database of their own. */
export function createFleet({ kafka: { brokers }, influx }: Servers, more: KafkaInput = {}, settings: object = {}) {
  const kafka = freshConfig(brokers, more);
  const config = { kafka, influx: { url: influx.url, database: kafka.topicPrefix }, ...settings };
  const started: RunningService[] = [];
  return {
    kafka,
    config,
    topic: (name: string) => `${kafka.topicPrefix}.${name}`,
    async start(roles: string, env?: Record<string, string>, program?: string[]) {
      const service = await startService({ config, args: ['--roles', roles], env, program });
      started.push(service);
      return service;
    },
    output: () => started.map((service) => service.output()).join(''),
    stop: () => Promise.all(started.map((service) => service.stop('SIGKILL'))),
  };
}

export function createScenarioFleet(servers: Servers, more: KafkaInput = {}, structures = {}) {
  return createFleet(servers, { partitions: 4, ...more }, { defaults: SCENARIO_DEFAULTS, structures });
}

/** Posts as a logger does: again after anything but a 2xx. */
export async function postSurely(api: RunningService, path: string, body?: unknown) {
  await until(async () => {
    const reply = await api.request('POST', path, body);
    if (reply.status >= 400 && reply.status < 500) throw new Error(`${path}: ${JSON.stringify(reply.body)}`);
    return reply.status < 300;
  }, SETTLE_MS);
}

/** Sends each structure's frames in order, spread over a time. */
export async function feed(api: RunningService, sendings: Sending[], overMs = 0) {
  await Promise.all(
    [...new Set(sendings.map(({ structure }) => structure))].map(async (id) => {
      const own = sendings.filter(({ structure }) => structure === id);
      for (const { route, body } of own) {
        const posted = postSurely(api, `/structures/${id}/${route}`, body);
        await Promise.all([posted, sleep(overMs / own.length)]);
      }
    }),
  );
}

export async function endRecords(api: RunningService) {
  for (const id of SCENARIO_IDS) await postSurely(api, `/structures/${id}/flush`);
}

/** Polls until the value equals the expected one, and fails with their difference if it never does. */
export async function settlesTo(look: () => Promise<unknown>, expected: unknown) {
  const deadlineMs = Date.now() + SETTLE_MS;
  for (;;) {
    try {
      return deepStrictEqual(await look(), expected);
    } catch (error) {
      if (Date.now() > deadlineMs) throw error;
    }
    await sleep(500);
  }
}

export interface Expected {
  outcome: unknown;
  deck: Awaited<ReturnType<typeof servedDeck>>;
  history: unknown;
}

export async function settlesAs(api: RunningService, { outcome, deck, history }: Expected) {
  await settlesTo(() => servedOutcome(api), outcome);
  await settlesTo(() => servedDeck(api), deck);
  await settlesTo(() => servedHistory(api), history);
}

/** Runs the scenario in the embedded mode, checks its outcome, and gives all that Kafka must match. */
export async function runEmbedded(sendings: Sending[], outcome: unknown): Promise<Expected> {
  const service = await startService({ config: { defaults: SCENARIO_DEFAULTS } });
  await feed(service, sendings);
  await endRecords(service);
  await settlesTo(() => servedOutcome(service), outcome);
  await until(async () => (await servedDeck(service)).alerts.length > 0);
  await settlesTo(() => metricOf(service, 'spanwatch_lag_messages'), [0]);
  const [deck, history] = [await servedDeck(service), await servedHistory(service)];
  await service.stop();
  return { outcome, deck, history };
}

/** Hears of alerts in both ways that people do: by webhook and by socket.io. */
export async function listenForAlerts(api: RunningService) {
  const pages: { alertId: string; deliveryId: string; structure: string }[] = [];
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray().catch(() => [])).toString();
    response.end();
    if (!request.complete) return;
    const { type, data } = JSON.parse(body);
    const deliveryId = String(request.headers['webhook-id']);
    if (type === 'alert.opened') pages.push({ alertId: data.alert.id, deliveryId, structure: data.alert.structure });
  });
  await once(server.listen(0, LOOPBACK), 'listening');
  const url = `http://${LOOPBACK}:${(server.address() as AddressInfo).port}`;
  await api.post('/targets', { id: 'hook', format: 'generic', url, secret: `whsec_${'A'.repeat(32)}` });

  const pushed = new Set<string>();
  const socket = io(api.url, { auth: { token: ADMIN_TOKEN, cursor: '' }, forceNew: true });
  socket.on('alert', ({ alert }) => pushed.add(alert.id));
  const close = () => {
    socket.close();
    server.close().closeAllConnections();
  };
  return { pages, pushed, close };
}
