import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { Ledger } from '../../src/adapters/files/follow/ledger.js';
import { runCli, scratchFolder, startService } from '../support/service.js';
import { createSite, holdingsOf } from '../support/site.js';

const FIXTURES = 'test/fixtures';

async function expectWholeAndWorking(dataDir: string) {
  const service = await startService({ dataDir });
  await expect
    .poll(() => holdingsOf(service), { timeout: 30_000 })
    .toMatchObject({
      status: 'change',
      channels: Array(8).fill({ samples: 6200 }),
      strain: { crack: { baseline: { phase: 'closed' } }, fatigue: { lifeUsed: expect.any(Number) } },
      settings: { fatigue: { category: 71 } },
      alerts: { length: 2 },
      audit: { length: 3 },
      history: { length: 10 },
      captured: 200,
    });
  const alerts = await createSite().secondPart(service);
  const subjects = alerts.map(({ channel, positionM }) => channel ?? `${Math.round(2 * positionM) / 2} m`);
  expect(subjects.sort()).toEqual(['1.5 m', '4 m', 'SG03', 'SG06']);
  expect(alerts.filter(({ state }) => state === 'acknowledged')).toHaveLength(1);
  expect((await service.get('/structures/site')).channels[0].samples).toBe(9300);
  await service.stop();
}

describe.each(readdirSync(FIXTURES).filter((name) => name.startsWith('formats-')))('what %s stored', (name) => {
  test('opens as a data folder', async () => {
    const dataDir = scratchFolder();
    for (const file of ['log.mdb', 'history.mdb']) {
      writeFileSync(join(dataDir, file), gunzipSync(readFileSync(join(FIXTURES, name, `${file}.gz`))));
    }
    await expectWholeAndWorking(dataDir);
  });

  test('opens as the place that send had reached', async () => {
    const stored = readFileSync(join(FIXTURES, name, 'send-ledger.json'), 'utf8');
    const path = join(scratchFolder(), 'ledger.json');
    writeFileSync(path, stored);
    await (await Ledger.open(path)).save();
    expect(JSON.parse(readFileSync(path, 'utf8')).entries).toMatchObject(JSON.parse(stored).entries);
  });

  test('opens as a backup', async () => {
    const dataDir = scratchFolder();
    await runCli(['restore', '--data-dir', dataDir, join(FIXTURES, name, 'site.backup')]);
    await expectWholeAndWorking(dataDir);
  });
});
