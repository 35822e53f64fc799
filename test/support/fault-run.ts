import { deepStrictEqual, equal } from 'node:assert';
import { setTimeout as sleep } from 'node:timers/promises';
import { createRandom } from '../../src/simulate/random.js';
import { encodeFrame } from '../../streams/model/wire.js';
import {
  createScenarioFleet,
  type Expected,
  endRecords,
  feed,
  isReady,
  listenForAlerts,
  postSurely,
  type Servers,
  settlesAs,
  settlesTo,
  WORKER_ROLES,
} from './fleet.js';
import type { Sending } from './fleet-scenario.js';
import { frameOf } from './frames.js';
import { readJson } from './kafka.js';
import { until } from './service.js';

const SESSION_TIMEOUT_MS = 3000;
const PROBE = 'probe';

export type Fault = 'kill' | 'join' | 'leave' | 'freeze' | 'restart-broker' | 'kill-broker' | 'stop-influx';

export interface FaultPlan {
  seed: number;
  /** They come in an order that the seed decides. */
  faults: Fault[];
  /** The longest wait before a fault. */
  spacingMs: number;
  influxDownMs: number;
}

/** Sends the scenario through three workers while faults strike, and fails unless the result is the expected one. */
export async function runWithFaults(servers: Servers, sendings: Sending[], expected: Expected, plan: FaultPlan) {
  const random = createRandom(plan.seed);
  const probeSettings = { [PROBE]: { strainLimitMicrostrain: 100 } };
  const fleet = createScenarioFleet(servers, { sessionTimeoutMs: SESSION_TIMEOUT_MS }, probeSettings);
  const api = await fleet.start('api');
  const heard = await listenForAlerts(api);
  const workers = await Promise.all([1, 2, 3].map(() => fleet.start(WORKER_ROLES)));
  const takeWorker = () => workers.splice(Math.floor(random.uniform() * workers.length), 1)[0];
  const join = async () => void workers.push(await fleet.start(WORKER_ROLES));
  const [broker] = servers.kafka.servers;

  const strike: Record<Fault, () => Promise<unknown>> = {
    join,
    kill: () => takeWorker().stop('SIGKILL').then(join),
    leave: async () => {
      if (workers.length === 1) await join();
      equal(await takeWorker().stop(), 0);
    },
    freeze: async () => {
      const frozen = takeWorker();
      frozen.child.kill('SIGSTOP');
      await sleep(2.5 * SESSION_TIMEOUT_MS);
      frozen.child.kill('SIGCONT');
      workers.push(frozen);
    },
    'restart-broker': () => broker.stop('SIGKILL').then(() => broker.start()),
    'kill-broker': () => broker.stop('SIGKILL'),
    'stop-influx': async () => {
      await servers.influx.server.stop('SIGKILL');
      await Promise.all([sleep(plan.influxDownMs), pageWithoutInflux()]);
      await servers.influx.server.start();
    },
  };

  async function pageWithoutInflux() {
    const overLimit = frameOf(Date.UTC(2025, 0), 1, { A: [0, 50, 100, 150, 100, 50, 0, -50, -20, 0] });
    await postSurely(api, `/structures/${PROBE}/strain`, encodeFrame(overLimit));
    await postSurely(api, `/structures/${PROBE}/flush`);
    await until(() => heard.pages.some(({ structure }) => structure === PROBE));
    for (const service of [api, ...workers]) await until(() => isReady(service));
  }

  try {
    const order = plan.faults.map((fault) => ({ fault, rank: random.uniform() })).sort((a, b) => a.rank - b.rank);
    const share = Math.ceil(sendings.length / order.length);
    for (const [index, { fault }] of order.entries()) {
      const waitMs = random.uniform() * plan.spacingMs;
      const fed = feed(api, sendings.slice(index * share, (index + 1) * share), waitMs + SESSION_TIMEOUT_MS);
      await Promise.all([fed, sleep(waitMs).then(strike[fault])]);
    }
    await endRecords(api);
    await settlesAs(api, expected);

    // A replica that starts now knows only what the topics hold.
    const latecomer = await fleet.start('api');
    await settlesAs(latecomer, expected);
    const ids: string[] = (await latecomer.get('/alerts')).alerts.map(({ id }) => id).sort();
    await settlesTo(async () => [...heard.pushed].sort(), ids);
    await settlesTo(async () => [...new Set(heard.pages.map(({ alertId }) => alertId))].sort(), ids);
    equal(new Set(heard.pages.map(({ deliveryId }) => deliveryId)).size, ids.length);
    deepStrictEqual(await readJson(servers.kafka.brokers.slice(-1), fleet.topic('dead-letters')), []);
    return {
      order: order.map(({ fault }) => fault),
      alerts: ids.length,
      repeatedPages: heard.pages.length - ids.length,
    };
  } catch (cause) {
    throw new Error(`The fault run failed. The processes said:\n${fleet.output().slice(-20_000)}`, { cause });
  } finally {
    heard.close();
    await fleet.stop();
  }
}
