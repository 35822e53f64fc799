import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { startInflux } from '../../../scripts/services/influx.js';
import { accepts, freePort, LOOPBACK, Server } from '../../../scripts/services/server.js';
import { createDeck } from '../../../src/simulate/fog/index.js';
import { CRANE_RATED_LOAD_KG, createStrainSimulator } from '../../../src/simulate/strain/index.js';
import { HOUR_MS } from '../../../streams/model/time.js';
import { frameOf } from '../../support/frames.js';
import { ROOT, readProjectFile } from '../../support/project.js';
import { type RunningService, scratchFolder, startService, until } from '../../support/service.js';
import { asPattern, expand, queriesOf } from './queries.js';

const START_MS = Math.floor(Date.now() / HOUR_MS - 5) * HOUR_MS;
/** Far enough apart to be in different shards. */
const SILENT_MS = [60, 30].map((days) => START_MS - days * 24 * HOUR_MS);
const VIEWER_TOKEN = 'test-viewer-token';
const ODD_GAUGE = `it's "SG/1" (a|b)`;

const CRANE = {
  loadChannel: 'HOOK',
  temperatureChannels: ['AIR'],
  fatigue: { category: 71 },
  crane: { ratedLoadKg: CRANE_RATED_LOAD_KG, design: { cyclesClass: 'U5', spectrumClass: 'Qp3' } },
};

let influx: Awaited<ReturnType<typeof startInflux>>;
let service: RunningService;

/** Four hours of a simulated crane with passes, two gauges that go over their limit, and a logger long silent. */
async function fillHistory() {
  const crane = createStrainSimulator({
    structure: 'crane',
    seed: 1,
    gaugeCount: 8,
    startMs: START_MS,
    loadChannel: 'HOOK',
  });
  for (let step = 0; step < 24; step++) {
    const frame = crane.next(600);
    const air = Array(frame.values.length / frame.channels.length).fill(12);
    await service.sendFrame('crane', {
      ...frame,
      channels: [...frame.channels, 'AIR'],
      values: Float64Array.from([...frame.values, ...air]),
    });
  }
  const deck = createDeck({ spacingM: 0.005 });
  for (let pass = 0; pass < 6; pass++) {
    const { timeMs, deflectionMm, ...rest } = deck.pass({ timeMs: START_MS + pass * 600_000, temperatureC: 15 });
    await service.post('/structures/crane/passes', {
      ...rest,
      time: new Date(timeMs).toISOString(),
      deflectionMm: [...deflectionMm],
    });
  }
  const swings = (seed: number) => Array.from({ length: 1800 }, (_, index) => 200 * Math.sin(index / seed));
  await service.sendFrame('over', frameOf(START_MS, 10, { [ODD_GAUGE]: swings(7), B: swings(9) }));
  await service.post('/structures/over/flush');
  for (const startMs of SILENT_MS) await service.sendFrame('silent', frameOf(startMs, 30, { A: swings(7) }));
  await service.post('/structures/silent/flush');
  const limitAlerts = async () =>
    (await service.get('/alerts')).alerts.filter(({ kind }: { kind: string }) => kind === 'strain-limit');
  await until(async () => (await limitAlerts()).length === 2);
  await service.post(`/alerts/${(await limitAlerts())[0].id}/close`, { comment: 'A test load' });
}

beforeAll(async () => {
  influx = await startInflux({ dataDir: scratchFolder(), port: await freePort() });
  service = await startService({
    config: { influx: { url: influx.url }, structures: { crane: CRANE, over: { strainLimitMicrostrain: 100 } } },
    env: { SPANWATCH_VIEWER_TOKEN: VIEWER_TOKEN },
  });
  await service.post('/targets', { id: 'down', format: 'slack', url: `${service.url}/api/v1/no-such-route` });
  await fillHistory();
});
afterAll(() => Promise.all([service.stop('SIGKILL'), influx.server.stop('SIGKILL')]));

describe('InfluxDB, filled by the pipeline', () => {
  const queries = queriesOf('influxdb');
  const textOf = (name: string) => queries.find((query) => query.name === name)?.text ?? '';

  async function select(text: string, structure = '.*', channel = '.*') {
    const q = expand(text, {
      timeFilter: `time >= ${START_MS}ms and time <= ${Date.now()}ms`,
      __interval: '20m',
      'structure:regex': structure,
      'channel:regex': channel,
    });
    const reply = await (
      await fetch(`${influx.url}/query?${new URLSearchParams({ db: 'spanwatch', epoch: 'ms', q })}`)
    ).json();
    expect(reply.error ?? reply.results[0].error).toBeUndefined();
    return (reply.results[0].series ?? []) as { tags: object; columns: string[]; values: unknown[][] }[];
  }

  test.each(queries)('has values in every column of $name', async ({ text }) => {
    const emptyColumns = async () => {
      const series = await select(text);
      const rows = series.flatMap(({ values }) => values);
      return series[0]?.columns.filter((_, column) => rows.every((row) => row[column] === null));
    };
    await expect.poll(emptyColumns, { timeout: 30_000 }).toEqual([]);
  });

  test("shows nothing of another structure's, except in the list of structures", async () => {
    for (const { name, text } of queries.filter(({ name }) => !name.endsWith(': structure'))) {
      expect(await select(text, 'another'), name).toEqual([]);
    }
  });

  test('keeps a structure in view that fell silent before the time range', async () => {
    for (const name of ['fleet.json: Newest strain data', 'structure.json: Newest sound readings']) {
      const times = async () => (await select(textOf(name), 'silent'))[0]?.values.map(([timeMs]) => timeMs);
      await expect.poll(times, { timeout: 30_000 }).toEqual([SILENT_MS[1]]);
    }
  });

  test('still shows an open alert when another of its kind has been closed', async () => {
    const { alerts } = await service.get('/alerts');
    const open = alerts.filter(
      (alert: Record<string, unknown>) => alert.structure === 'over' && alert.open && alert.category === 'structural',
    );
    expect(open).toHaveLength(1);
    const [{ columns, values }] = await select(textOf('fleet.json: Open alerts'), 'over');
    expect(values[0][columns.indexOf('Structural')]).toBe(1);
  });

  test("gives the fleet the worst gauge's life used, and the time of the newest data", async () => {
    const gauges = await select(textOf('fatigue.json: Life at each gauge'), 'crane');
    const [life] = await select(textOf('fleet.json: Fatigue life used'), 'crane');
    expect(life.values[0][1]).toBe(Math.max(...gauges.map(({ values }) => Number(values[0][1]))));
    const [newest] = await select(textOf('fleet.json: Newest strain data'), 'crane');
    expect(newest.values[0][0]).toBe(START_MS + 4 * HOUR_MS - 60_000);
  });

  test('picks a gauge whose name has quotes and slashes', async () => {
    const series = await select(textOf('structure.json: Mean strain'), 'over', asPattern(ODD_GAUGE));
    expect(series.map(({ tags }) => tags)).toEqual([{ channel: ODD_GAUGE }]);
  });
});

describe("Prometheus, scraping the service with Compose's config", () => {
  let prometheus: Server;
  let url: string;
  beforeAll(async () => {
    const folder = scratchFolder();
    const [configFile, tokenFile] = [join(folder, 'config.yaml'), join(folder, 'token')];
    const [scrape] = parse(readProjectFile('deploy/prometheus.yaml')).scrape_configs;
    scrape.authorization.credentials_file = tokenFile;
    scrape.static_configs = [{ targets: [new URL(service.url).host] }];
    const config = {
      global: { scrape_interval: '2s', evaluation_interval: '1s' },
      rule_files: [join(ROOT, 'helm/files/rules.yaml')],
      scrape_configs: [scrape],
    };
    writeFileSync(tokenFile, VIEWER_TOKEN);
    writeFileSync(configFile, JSON.stringify(config));
    const port = await freePort();
    url = `http://${LOOPBACK}:${port}/api/v1`;
    prometheus = new Server({
      command: 'prometheus',
      args: [
        `--config.file=${configFile}`,
        `--storage.tsdb.path=${folder}/data`,
        `--web.listen-address=${LOOPBACK}:${port}`,
      ],
      port,
      logFile: join(folder, 'log'),
      isReady: async (log) => log.includes('ready to receive') && accepts(port),
    });
    await prometheus.start();
  });
  afterAll(() => prometheus.stop('SIGKILL'));

  test.each(queriesOf('prometheus'))('has series for $name', async ({ text }) => {
    const expanded = expand(text, { job: 'spanwatch', __rate_interval: '1m' });
    const query = expanded.replace(/^label_values\((.+), (\w+)\)$/, 'count by ($2) ($1{$2!=""})');
    const reply = async () => (await fetch(`${url}/query?${new URLSearchParams({ query })}`)).json();
    await expect.poll(reply, { timeout: 60_000 }).toHaveProperty('data.result.0.value');
  });
});
