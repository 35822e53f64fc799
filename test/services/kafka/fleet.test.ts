import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { createDeck, type Defect } from '../../../src/simulate/fog/index.js';
import { encodeFrame } from '../../../streams/model/wire.js';
import { runWithFaults } from '../../support/fault-run.js';
import {
  createFleet,
  createScenarioFleet,
  type Expected,
  endRecords,
  feed,
  isReady,
  listenForAlerts,
  metricOf,
  runEmbedded,
  type Servers,
  settlesAs,
  settlesTo,
  startServers,
  WORKER_ROLES,
} from '../../support/fleet.js';
import { analyzedOutcome, type Outcome, scenarioSendings, servedOutcome } from '../../support/fleet-scenario.js';
import { frameOf, payloadOf } from '../../support/frames.js';
import { kcat, readJson, scratchFile } from '../../support/kafka.js';
import { runCli, scratchFolder, startService, until } from '../../support/service.js';
import { createSite, holdingsOf, passPayloadOf } from '../../support/site.js';

const ALL_ROLES = `api,${WORKER_ROLES}`;
const sendings = scenarioSendings();

let servers: Servers;
let analyzed: Outcome;
let expected: Expected;

beforeAll(async () => {
  [servers, analyzed] = await Promise.all([startServers(), analyzedOutcome(sendings)]);
  expected = await runEmbedded(sendings, analyzed);
});
afterAll(() => servers.stop());

const alertIds = () => [
  ...Object.values(analyzed).flatMap(({ findings }) => Object.keys(findings)),
  ...expected.deck.alerts.map(({ id }) => id),
];

test('the scenario has damage, a faulty gauge, healthy structures and history', () => {
  const kinds = Object.entries(analyzed).map(([id, { findings }]) => [
    id,
    Object.values(findings).map(({ kind }) => kind),
  ]);
  expect(Object.fromEntries(kinds)).toMatchObject({ cracked: ['crack'], stuck: ['sensor-fault'], healthy: [] });
  expect(expected.deck.alerts).toMatchObject([{ finding: { kind: 'deflection' } }]);
  expect((expected.history as unknown[][]).flat().length).toBeGreaterThan(500);
});

test('one process, stopped half way, gives what analyze and the embedded mode give', async () => {
  const fleet = createScenarioFleet(servers);
  onTestFinished(async () => void (await fleet.stop()));
  const half = Math.floor(sendings.length / 2);
  const first = await fleet.start(ALL_ROLES);
  await feed(first, sendings.slice(0, half));
  await until(() => isReady(first));
  await servedOutcome(first);
  expect(await first.stop()).toBe(0);
  const second = await fleet.start(ALL_ROLES);
  await feed(second, sendings.slice(half));
  await endRecords(second);
  await settlesAs(second, expected);
  const [readings] = await metricOf(second, 'spanwatch_readings_total');
  expect(readings, 'the checkpoint spared a replay').toBe(
    sendings.slice(half).reduce((sum, { frame }) => sum + (frame?.values.length ?? 0), 0),
  );
});

test('three workers give the same, through either of two API replicas', async () => {
  const fleet = createScenarioFleet(servers);
  onTestFinished(async () => void (await fleet.stop()));
  const roles = ['api', 'api', WORKER_ROLES, WORKER_ROLES, WORKER_ROLES];
  const [one, other] = await Promise.all(roles.map((own) => fleet.start(own)));
  const heard = await listenForAlerts(other);
  onTestFinished(heard.close);
  await feed(one, sendings);
  await endRecords(one);
  await settlesAs(other, expected);
  await settlesTo(async () => [...heard.pushed].sort(), alertIds().sort());

  const [crack] = Object.keys(analyzed.cracked.findings);
  expect((await other.get(`/structures/cracked/captures/${crack}`)).series[0].channel).toBe('SG07');
  const { structure } = await one.get(`/alerts/${crack}`);
  await one.call('PATCH', `/structures/${structure}/settings`, { patch: { strainLimitMicrostrain: 900 } });
  await until(async () => (await other.get(`/audit?structure=${structure}`)).entries[0]?.action === 'settings.change');
  expect((await other.get(`/structures/${structure}`)).settings.strainLimitMicrostrain).toBe(900);
  expect(await other.post(`/alerts/${crack}/acknowledge`, {})).toMatchObject({ state: 'acknowledged' });
  await until(async () => (await one.get(`/alerts/${crack}`)).state === 'acknowledged');
});

test("takes other people's messages from kcat, and sets bad ones aside with the reason", async () => {
  const fleet = createFleet(servers);
  onTestFinished(async () => void (await fleet.stop()));
  const service = await fleet.start(ALL_ROLES);
  const { brokers } = servers.kafka;
  const produce = (topic: string, args: string[], input?: string) =>
    kcat(brokers, ['-P', '-t', fleet.topic(topic), ...args], input);
  const frame = (second: number) => frameOf(Date.UTC(2025, 0, 1, 0, 0, second), 2, { A: [1, 5], B: [2, -3] });
  const json = (second: number) => JSON.stringify({ ...payloadOf(frame(second)), version: 7 });
  const ids = ['north', 'south', 'east', 'west'];
  for (const id of ids) {
    await produce('strain', ['-k', id, '-z', 'lz4'], [json(0), 'not JSON', json(1)].join('\n'));
    await produce('strain', ['-k', id, scratchFile(encodeFrame(frame(2)))]);
    await service.sendFrame(id, frame(3));
  }
  await produce('strain', [], json(0));
  await produce('strain', ['-k', 'north'], '{"startTime":"yesterday","sampleRateHz":1,"channels":{"A":[1]}}');
  await produce('strain', ['-k', 'north', '-H', 'spanwatch-chunk=x/1/1'], '{}');

  const samples = async (id: string) => (await service.get(`/structures/${id}`)).channels[0]?.samples;
  await settlesTo(() => Promise.all(ids.map(samples)), [8, 8, 8, 8]);
  const letters = await until(async () => {
    const found = await readJson(brokers, fleet.topic('dead-letters'));
    return found.length >= 7 && found;
  });
  expect(letters.filter(({ valueBase64 }) => atob(valueBase64) === 'not JSON')).toHaveLength(4);
  await settlesTo(() => metricOf(service, 'spanwatch_dead_letters_total'), [7]);
  const reasons = letters.map(({ reason }) => reason).join('\n');
  for (const reason of ['is not a structure id', 'startTime: give', 'INDEX counted from 0']) {
    expect(reasons).toContain(reason);
  }
});

test('takes 400 m passes by HTTP, and from kcat whole or in chunks', async () => {
  const fleet = createFleet(servers, {}, { defaults: { deflection: { baselinePasses: 2 } } });
  onTestFinished(async () => void (await fleet.stop()));
  const service = await fleet.start(ALL_ROLES);
  const deck = createDeck({ spanM: 400 });
  const pass = (hour: number, defects: Defect[] = []) =>
    passPayloadOf(deck.pass({ timeMs: Date.UTC(2025, 0, 1, hour), defects }));
  const produce = (...args: string[]) =>
    kcat(servers.kafka.brokers, ['-P', '-t', fleet.topic('fog'), '-k', 'viaduct', ...args]);

  expect(await service.post('/structures/viaduct/passes', pass(0))).toEqual({ points: 270_270 });
  await produce('-X', 'message.max.bytes=67108864', scratchFile(JSON.stringify(pass(1))));
  const padded = JSON.stringify(pass(2, [{ kind: 'pad', positionM: 123, sizeMm: 4 }]));
  const chunks = padded.match(/.{1,900000}/g) ?? [];
  for (const [index, chunk] of chunks.entries()) {
    await produce('-H', `spanwatch-chunk=third/${index}/${chunks.length}`, scratchFile(chunk));
  }
  const alert = await until(async () => (await service.get('/alerts')).alerts[0], 150_000);
  expect(alert).toMatchObject({ kind: 'deflection', positionM: expect.closeTo(123, 0) });
});

test('takes over from the embedded mode through a backup, and is backed up in turn', async () => {
  const site = createSite();
  const fleet = createFleet(servers);
  onTestFinished(async () => void (await fleet.stop()));
  const config = scratchFile(JSON.stringify(fleet.config), 'config.json');
  const [there, back] = ['there', 'back'].map((name) => join(scratchFolder(), name));
  const embedded = await startService();
  await site.firstPart(embedded);
  await runCli(['backup', '--data-dir', embedded.dataDir, there]);
  await runCli(['restore', '--config', config, there]);
  const moved = await fleet.start(ALL_ROLES);
  await settlesTo(() => holdingsOf(moved), await holdingsOf(embedded));

  await Promise.all([embedded, moved].map(site.secondPart));
  const holdings = await holdingsOf(embedded);
  await embedded.stop();
  await settlesTo(() => holdingsOf(moved), holdings);
  const dataDir = scratchFolder();
  await runCli(['backup', '--config', config, back]);
  await runCli(['restore', '--data-dir', dataDir, back]);
  const returned = await startService({ dataDir });
  await settlesTo(() => holdingsOf(returned), holdings).finally(returned.stop);
});

test('loses nothing and counts nothing twice through a short run of faults', async () => {
  const faults = ['kill', 'kill', 'kill', 'leave', 'join', 'freeze', 'restart-broker', 'stop-influx'] as const;
  const plan = { seed: 1, faults: [...faults], spacingMs: 4000, influxDownMs: 5000 };
  const { alerts } = await runWithFaults(servers, sendings, expected, plan);
  expect(alerts).toBe(alertIds().length + 1);
}, 480_000);
