import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { createDeck } from '../../src/simulate/fog/index.js';
import { createStrainSimulator } from '../../src/simulate/strain/index.js';
import { analyzeJson, folderOf, frameCsv, passCsv, sendFiles, table, withSamples } from '../support/logger-files.js';
import {
  ADMIN_TOKEN,
  BIN,
  type RunningService,
  runCli,
  scratchFolder,
  startService,
  until,
} from '../support/service.js';

const START = '2024-06-01T00:00:00.000Z';
const HEADER = 'time,SG01,SG02\n';
const undatedRow = (i: number) => `${(i / 10).toFixed(1)},${i}.00,1.00\n`;
const datedRow = (i: number) => `${new Date(Date.parse(START) + i * 100).toISOString()},${i}.00,1.00\n`;
const rows = (from: number, to: number, row = datedRow) =>
  Array.from({ length: to - from }, (_, i) => row(from + i)).join('');

let service: RunningService;
beforeAll(async () => {
  service = await startService({ config: { structures: { crane: { temperatureChannels: ['Air'] } } } });
});
afterAll(() => service.stop());

describe('send', () => {
  it('raises the alert that analyze finds, under the same id', async () => {
    const simulator = createStrainSimulator({ structure: 'rig', seed: 5, gaugeCount: 8, sampleRateHz: 20, startMs: 0 });
    simulator.inject({ type: 'gain', gauge: 'SG03', change: -0.2, atS: 130 });
    const [baseline, record] = [60, 90].map((seconds) =>
      folderOf(
        Object.fromEntries(['1.csv', '2.csv'].map((name) => [name, frameCsv(simulator.next(seconds), 'from zero')])),
      ),
    );
    await sendFiles(service, 'rig', '--start', START, baseline);
    await service.post('/structures/rig/baseline', { action: 'close' });
    await sendFiles(service, 'rig', record);
    const alert = await until(async () => (await service.get('/alerts')).alerts[0]);
    const { findings } = await analyzeJson('--structure', 'rig', '--start', START, '--baseline', baseline, record);
    expect(findings).toMatchObject([{ id: alert.id, channel: 'SG03' }]);
  });

  it('knows a file again by its content, under any name or gzipped', async () => {
    const content = HEADER + rows(0, 100, undatedRow);
    await sendFiles(service, 'again', folderOf({ 'a.csv': content }));
    await sendFiles(
      service,
      'again',
      folderOf({ 'b.csv.gz': gzipSync(content), 'c.csv': HEADER + rows(0, 1, undatedRow) }),
    );
    const { channels, strain } = await withSamples(service, 'again', 101);
    expect([channels[0].samples, strain.readings.repeated]).toEqual([101, 200]);
  });

  it('counts once the rows of a file with no dates that is sent again after it has grown', async () => {
    const upTo = (count: number) => HEADER + rows(0, count, undatedRow);
    const other = `${upTo(1)}0.1,7.00,7.00\n`;
    await sendFiles(service, 'grown', folderOf({ 'a.csv': upTo(100) }));
    const later = folderOf({ 'a.csv': upTo(150), 'b.csv': other });
    await sendFiles(service, 'grown', later);
    await sendFiles(service, 'grown', later);
    await expect(sendFiles(service, 'grown', folderOf({ 'a.csv': upTo(200) }))).rejects.toThrow('it has grown');
    expect((await service.get('/structures/grown')).channels[0]).toMatchObject({ samples: 152, max: 149 });
  });

  it('sends passes, each once', async () => {
    const deck = createDeck({ seed: 2 });
    const [first, second] = [1, 2].map((timeMs) => passCsv(deck.pass({ timeMs })));
    await sendFiles(service, 'deck', folderOf({ '1.csv': first, '1 again.csv': first, '2.csv': second }));
    const { deflection } = await until(async () => {
      const { body } = await service.request('GET', '/structures/deck');
      return body.deflection?.passes >= 2 && body;
    });
    expect(deflection).toMatchObject({ passes: 2, badPasses: 0 });
  });

  it("carries the channels that the service's settings name", async () => {
    const { stdout } = await sendFiles(
      service,
      'crane',
      folderOf({ 'a.csv': 'time,SG01,Air (°C),Sag (mm)\n0,1,2,3\n' }),
    );
    expect(stdout).toContain('Sag');
    expect(stdout).not.toContain('Air');
  });

  it('fails with a message for a wrong token, and sends nothing if any file is bad', async () => {
    const good = { 'a.csv': HEADER + rows(0, 10) };
    const args = ['send', '--url', service.url, '--structure', 'bad', '--token', 'wrong', folderOf(good)];
    await expect(runCli(args)).rejects.toThrow(/401.*SPANWATCH_TOKEN/);
    await expect(sendFiles(service, 'bad', folderOf({ ...good, 'b.csv': 'SG01\n1\n' }))).rejects.toThrow('--rate');
    expect((await service.request('GET', '/structures/bad')).status).toBe(404);
  });
});

describe('upload', () => {
  const upload = (query: string, body: string | Buffer) =>
    fetch(`${service.url}/api/v1/structures/uploaded/uploads?${query}`, {
      method: 'POST',
      headers: { authorization: `Bearer ${ADMIN_TOKEN}` },
      body,
    });

  it('reads a file as send does, and names what is wrong with one', async () => {
    const content = table('SG01', 50, String);
    const refused = await upload('name=a.csv', content);
    expect([refused.status, await refused.json()]).toMatchObject([
      400,
      { error: expect.stringMatching(/^a.csv.*--rate/) },
    ]);
    const taken = await upload('name=a.csv&rate=10&unit=mm/m', gzipSync(content));
    expect(await taken.json()).toMatchObject({ files: [{ rows: 50, sampleRateHz: 10 }] });
    expect((await withSamples(service, 'uploaded', 50)).channels[0]).toMatchObject({ samples: 50, max: 49_000 });
  });
});

describe('send --follow', () => {
  function follow(url: string, structure: string, path: string, dataDir = scratchFolder()) {
    const args = ['send', '--follow', '--url', url, '--token', ADMIN_TOKEN, '--data-dir', dataDir];
    const child = spawn(process.execPath, [BIN, ...args, '--structure', structure, path]);
    const exited = once(child, 'close');
    onTestFinished(() => void child.kill('SIGKILL'));
    let log = '';
    child.stderr.on('data', (chunk) => (log += chunk));
    const stop = async (signal: NodeJS.Signals) => child.kill(signal) && (await exited)[0];
    return { dataDir, stop, said: (text: string) => until(() => log.includes(text)) };
  }

  async function expectExactly(on: RunningService, structure: string, samples: number, max = samples - 1) {
    const { channels, strain } = await withSamples(on, structure, samples);
    expect(channels[0]).toMatchObject({ samples, max });
    return strain;
  }

  it('picks up a line once it is whole, and follows a file that is renamed, or emptied in place', async () => {
    const path = join(folderOf({ 'log.csv': HEADER + rows(0, 50) + datedRow(50).slice(0, -5) }), 'log.csv');
    const follower = follow(service.url, 'rotated', path);
    await expectExactly(service, 'rotated', 50);
    appendFileSync(path, datedRow(50).slice(-5));
    await expectExactly(service, 'rotated', 51);
    appendFileSync(path, rows(51, 60));
    renameSync(path, `${path}.1`);
    writeFileSync(path, HEADER + rows(60, 100));
    await expectExactly(service, 'rotated', 100);
    writeFileSync(path, HEADER + rows(100, 200));
    expect((await expectExactly(service, 'rotated', 200)).readings.repeated).toBe(0);
    expect(await follower.stop('SIGTERM')).toBe(0);
  });

  it('watches a folder past a bad file, and resumes undated files where it stopped', async () => {
    const folder = folderOf({ '0.csv': 'SG01\n1\n2\n', '1.csv': HEADER + rows(0, 50, undatedRow) });
    const first = follow(service.url, 'resumed', folder);
    await expectExactly(service, 'resumed', 50);
    await first.said('--rate');
    await first.stop('SIGTERM');

    appendFileSync(join(folder, '1.csv'), rows(50, 80, undatedRow));
    const second = follow(service.url, 'resumed', folder, first.dataDir);
    await expectExactly(service, 'resumed', 80);
    writeFileSync(join(folder, '2.csv.gz'), gzipSync(HEADER + rows(0, 40, undatedRow).replaceAll(',1.00', ',2.00')));
    expect((await expectExactly(service, 'resumed', 120, 79)).readings.repeated).toBe(0);
    await second.stop('SIGKILL');

    appendFileSync(join(folder, '3.csv'), HEADER + rows(0, 20, undatedRow).replaceAll(',1.00', ',3.00'));
    follow(service.url, 'resumed', folder, first.dataDir);
    await expectExactly(service, 'resumed', 140, 79);
  });

  it('rides out a service that is down, and fills one that has lost its data', async () => {
    let own = await startService();
    onTestFinished(() => void own.stop('SIGKILL'));
    const { port, dataDir, url } = own;
    const folder = folderOf({ '1.csv': HEADER + rows(0, 50) });
    const follower = follow(url, 'outage', folder);
    await expectExactly(own, 'outage', 50);
    await own.stop('SIGKILL');
    appendFileSync(join(folder, '1.csv'), rows(50, 70));
    await follower.said('Trying again');
    writeFileSync(join(folder, '2.csv'), HEADER + rows(70, 100));
    own = await startService({ port, dataDir });
    await expectExactly(own, 'outage', 100);

    await Promise.all([follower.stop('SIGTERM'), own.stop()]);
    own = await startService({ port });
    follow(url, 'outage', folder, follower.dataDir);
    await expectExactly(own, 'outage', 100);
  });
});
