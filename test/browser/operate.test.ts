import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { createDeck } from '../../src/simulate/fog/index.js';
import { createStrainSimulator } from '../../src/simulate/strain/index.js';
import { confirm, flawsOf, goTo, launchBrowser, linkTo, PHONE, press, sees, visit } from '../support/browser.js';
import { folderOf, frameCsv } from '../support/logger-files.js';
import { startReceiver } from '../support/receiver.js';
import { ADMIN_TOKEN, type RunningService, scratchFolder, startService, until } from '../support/service.js';

const MARKUP = '<img src=x onerror=alert(1)><b>"&amp;';
const RECORD_S = 1800;

let browser: Browser;
let service: RunningService;

beforeAll(async () => {
  [browser, service] = await Promise.all([launchBrowser(), startService()]);
});
afterAll(() => Promise.all([browser.close(), service.stop()]));

async function open(view: string, link = linkTo(service)) {
  const visited = await visit(browser, link);
  onTestFinished(() => visited.page.close());
  await goTo(visited.page, view);
  return visited;
}

/** Sends a healthy record and closes its baseline, then one that ends about now unless it is `ageMs` old. */
async function monitor(id: string, { cracked = false, ageMs = 0, to = service } = {}) {
  const startMs = Date.now() - ageMs - 2000 * RECORD_S;
  const simulator = createStrainSimulator({ structure: 'bridge', seed: 1, gaugeCount: 8, startMs });
  const send = async () => {
    const frame = simulator.next(RECORD_S);
    await to.sendFrame(id, { ...frame, channels: frame.channels.with(0, MARKUP) });
    await to.post(`/structures/${id}/flush`);
  };
  await send();
  await to.request('POST', `/structures/${id}/baseline`, { action: 'close' });
  if (cracked) simulator.inject({ type: 'gain', gauge: 'SG01', change: -0.4 });
  await send();
  await until(async () => (await to.get(`/structures/${id}`)).status === (cracked ? 'change' : 'no-change'));
}

test('asks for a token, and an empty service takes a dropped file', async () => {
  const { page } = await open('', service.url);
  expect(await flawsOf(page)).toEqual([]);
  await page.getByLabel('Token').fill('wrong');
  await page.keyboard.press('Enter');
  await sees(page, /accepts? that token/);
  await page.getByLabel('Token').fill(ADMIN_TOKEN);
  await page.keyboard.press('Enter');
  await sees(page, 'Send your first data');

  const session = await page.context().newCDPSession(page);
  const upload = async (name: string, content: string) => {
    const data = { items: [], files: [join(folderOf({ [name]: content }), name)], dragOperationsMask: 1 };
    const { x = 0, y = 0 } = (await page.getByLabel('Strain tables').boundingBox()) ?? {};
    for (const type of ['dragEnter', 'dragOver', 'drop'] as const) {
      await session.send('Input.dispatchDragEvent', { type, x: x + 200, y: y + 50, data });
    }
    await sees(page, name);
    await press(page, 'Upload');
  };
  await page.getByLabel('Structure id').fill('dropped');
  await upload('a.csv', 'not a table');
  await page.getByRole('alert').getByText('a.csv').waitFor();
  const simulator = createStrainSimulator({ structure: 'bridge', seed: 1, gaugeCount: 4, startMs: Date.now() });
  await upload('b.csv', frameCsv(simulator.next(60), 'dated'));
  await sees(page, /4 gauges.*1200 rows at 20 Hz/);
  await page.getByRole('link', { name: 'Open dropped' }).click();
  await page.getByRole('link', { name: /SG04 ?: Learning/ }).waitFor();
  await sees(page, /% learned/);
  for (const tab of ['cracks', 'fatigue', 'settings']) {
    await goTo(page, `structures/dropped/${tab}`);
    expect(await flawsOf(page), tab).toEqual([]);
  }
});

test('an alert is acknowledged, shelved and closed, and markup stays text on the page and in the report', async () => {
  const receiver = await startReceiver();
  await service.post('/targets', { id: 'duty-room', format: 'slack', url: receiver.url });
  const { page, errors } = await open('');
  await monitor('marked', { cracked: true });
  await service.call('PATCH', '/structures/marked/settings', { patch: { name: `Name ${MARKUP}` } });
  const strayElements = () => page.locator('main img, main b').count();

  await page.getByRole('link', { name: `Possible crack at ${MARKUP}` }).click();
  await page.getByRole('row', { name: /duty-room Delivered opened/ }).waitFor();
  await page.getByRole('button', { name: 'Acknowledge' }).press('Enter');
  await page.keyboard.type(`Seen ${MARKUP}`);
  expect(await flawsOf(page)).toEqual([]);
  for (const key of ['Tab', 'Tab', 'Enter']) await page.keyboard.press(key);
  await sees(page, 'Acknowledged by admin');
  await sees(page, `Seen ${MARKUP}`);
  await confirm(page, 'Shelve', 'Climber booked');
  await sees(page, 'Shelved until');
  expect(await strayElements()).toBe(0);

  for (const [tab, text] of [
    ['overview', `History of ${MARKUP}`],
    ['cracks', `${MARKUP} (µε RMS)`],
    ['fatigue', 'Largest range'],
    ['alerts', `Seen ${MARKUP}`],
  ]) {
    await goTo(page, `structures/marked/${tab}`);
    await sees(page, text);
    expect(await strayElements(), tab).toBe(0);
  }

  const [download] = await Promise.all([page.waitForEvent('download'), press(page, 'Download report')]);
  const path = join(scratchFolder(), download.suggestedFilename());
  await download.saveAs(path);
  const report = await visit(browser, pathToFileURL(path).href, PHONE);
  for (const text of [`Name ${MARKUP}`, `Seen ${MARKUP}`, 'Acknowledged by admin', 'Decision line', 'Version 1']) {
    await sees(report.page, text);
  }
  expect(await report.page.locator('img, b, script').count()).toBe(0);
  expect([...(await flawsOf(report.page)), ...report.errors]).toEqual([]);
  await report.page.close();

  await page.getByRole('link', { name: /^Possible crack/ }).click();
  await confirm(page, 'Close alert', 'Gauge debonded');
  await sees(page, 'Closed by admin');
  expect((await service.get('/alerts?structure=marked')).alerts).toMatchObject([{ state: 'closed' }]);
  expect(errors).toEqual([]);
});

test('a threshold is previewed, applied and rolled back, and a baseline extended and redone', async () => {
  await monitor('tuned');
  const { page } = await open('structures/tuned/settings');
  const settings = async () => (await service.get('/structures/tuned/settings')).settings;

  await page.getByLabel('Crack accuracy').fill('20');
  await press(page, 'Preview');
  await page.getByRole('alert').getByText('crack.accuracy').waitFor();
  await page.getByLabel('Crack accuracy').fill('85');
  await page.getByLabel('Strain limit').fill('0.001');
  await press(page, 'Preview');
  await sees(page, 'would have raised 8 alerts, against 0');
  expect(await settings()).toMatchObject({ crack: { accuracy: 0.7 } });

  await confirm(page, 'Apply', 'After the review');
  await page.getByRole('row', { name: /After the review In force/ }).waitFor();
  expect(await settings()).toMatchObject({ crack: { accuracy: 0.85 }, strainLimitMicrostrain: 0.001 });
  await confirm(page, 'Restore revision 0', 'Too tight');
  await until(async () => (await page.getByLabel('Crack accuracy').inputValue()) === '70');

  await press(page, 'Extend strain baseline');
  await page.getByLabel('From (UTC)').fill('2020-01-01T00:00');
  await page.getByLabel('To (UTC)').fill(new Date(Date.now() + 3_600_000).toISOString().slice(0, 16));
  await page.keyboard.press('Enter');
  await page.getByRole('definition').getByText('2', { exact: true }).waitFor();

  await confirm(page, 'Redo strain baseline', 'Repaired');
  await sees(page, '% learned');
  expect((await service.get('/structures/tuned')).strain.crack.baseline).toMatchObject({
    version: 3,
    phase: 'learning',
  });
});

test('a structure with passes alone opens on its deflection', async () => {
  const deck = createDeck({ seed: 1, spacingM: 0.01 });
  const { spacingM, deflectionMm } = deck.pass({ timeMs: 1 });
  await service.post('/structures/deck/passes', {
    time: new Date().toISOString(),
    spacingM,
    deflectionMm: [...deflectionMm],
  });
  const { page, errors } = await open('structures/deck');
  await sees(page, 'Learning: 1 of 5 passes');
  await goTo(page, 'structures/deck/settings');
  await confirm(page, 'Close deflection baseline', 'One will do');
  await sees(page, 'Version 1, from 1 pass');
  expect(await service.get('/structures/deck/report')).not.toMatch(/NaN|undefined|1970/);
  expect([...(await flawsOf(page)), ...errors]).toEqual([]);
});

test("gauges are placed on the owner's picture", async () => {
  await monitor('pictured');
  const { page, errors } = await open('structures/pictured/settings');
  await page
    .getByLabel('Image file')
    .setInputFiles({ name: 'a.png', mimeType: 'image/png', buffer: await page.screenshot() });
  const picture = page.getByRole('img', { name: 'The structure' });
  const { width = 0, height = 0 } = (await picture.boundingBox()) ?? {};
  await picture.click({ position: { x: width / 4, y: height / 2 } });
  await press(page, 'Save picture');
  await sees(page, 'Remove picture');
  const stored = (await service.get('/structures/pictured/picture')).picture;
  expect(stored.places).toEqual([{ channel: MARKUP, right: expect.closeTo(0.25, 1), down: expect.closeTo(0.5, 1) }]);

  await goTo(page, 'structures/pictured');
  await page
    .locator('svg:has(image)')
    .getByRole('link', { name: `${MARKUP}: No change` })
    .waitFor();
  expect([...(await flawsOf(page)), ...errors]).toEqual([]);

  const svg = { ...stored, dataUrl: `data:image/svg+xml;base64,${btoa('<svg/>')}` };
  expect(await service.request('PUT', '/structures/pictured/picture', svg)).toMatchObject({ status: 400 });
  await service.call('DELETE', '/structures/pictured/picture');
  expect(await service.get('/structures/pictured/picture')).toEqual({});
});

test('a viewer is offered no actions, and is signed out when the token is revoked', async () => {
  await monitor('watched', { cracked: true });
  const { token } = await service.post('/tokens', { name: 'guest', role: 'viewer' });
  const { page } = await open('structures/watched/settings', linkTo(service, token));
  const offersOnlyReading = async () =>
    expect(await page.getByRole('button').allInnerTexts()).toEqual(['Sign out', 'Download report']);
  expect(await page.getByLabel('Crack accuracy').isEditable()).toBe(false);
  await offersOnlyReading();
  await goTo(page, 'structures/watched/alerts');
  await sees(page, 'Possible crack');
  await offersOnlyReading();
  await service.call('DELETE', '/tokens/guest');
  await page.getByLabel('Token').waitFor();
});

test('old data and a lost connection never look healthy, and the page comes back by itself', async () => {
  let own = await startService();
  onTestFinished(() => void own.stop());
  await monitor('fresh', { to: own });
  await monitor('old', { to: own, ageMs: 3 * 86_400_000 });
  const { page } = await open('', linkTo(own));
  await page.getByRole('row', { name: /^fresh No change/ }).waitFor();
  await page.getByRole('row', { name: /^old Stale.*3 days ago/ }).waitFor();
  expect(await page.getByRole('rowheader').allInnerTexts()).toEqual(['old', 'fresh']);

  expect(await own.get('/structures/old/report')).toMatch(/Unknown.*too old/);

  await own.stop('SIGKILL');
  await page.getByRole('alert').getByText('Connection lost').waitFor();
  await page.getByRole('row', { name: /^fresh Unknown/ }).waitFor();

  own = await startService({ dataDir: own.dataDir, port: own.port });
  await monitor('later', { to: own, cracked: true });
  await page.getByRole('row', { name: /^later Change 1 open/ }).waitFor();
  await page.getByRole('row', { name: /^fresh No change/ }).waitFor();
  expect(await page.getByText('Connection lost').count()).toBe(0);

  await page.getByLabel('Find a structure').fill('OL');
  await until(async () => String(await page.getByRole('rowheader').allInnerTexts()) === 'old');
});
