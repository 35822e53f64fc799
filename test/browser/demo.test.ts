import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import type { DemoState } from '../../src/simulate/demo-state.js';
import { DESKTOP, flawsOf, goTo, launchBrowser, PHONE, press, sees, visit } from '../support/browser.js';
import { type RunningService, startService, until } from '../support/service.js';

const PROMISED_MS = 120_000;

let browser: Browser;
let demo: RunningService;

beforeAll(async () => {
  [browser, demo] = await Promise.all([launchBrowser(), startService({ command: 'demo' })]);
});
afterAll(() => Promise.all([browser.close(), demo.stop()]));

async function open(device?: typeof DESKTOP | typeof PHONE) {
  const visited = await visit(browser, demo.link, device);
  onTestFinished(() => visited.page.close());
  return visited;
}

async function injected(type: string) {
  return until(async () => ((await demo.get('/demo')) as DemoState).injected.find((one) => one.type === type));
}

test('the printed link shows simulated structures, and alerts that name the damaged gauge and place', async () => {
  const { page, errors } = await open();
  await Promise.all([sees(page, /^Possible crack at/, PROMISED_MS), sees(page, /^Local rise of/, PROMISED_MS)]);
  expect(page.url()).toBe(`${demo.url}/#/`);

  const [crack, pad] = [await injected('crack'), await injected('pad')];
  expect(await page.getByRole('link', { name: /^Possible crack/ }).allInnerTexts()).toEqual([
    expect.stringContaining(`at ${crack.channel} `),
  ]);
  const defect = await page.getByRole('link', { name: /^Local rise/ }).innerText();
  expect(Math.abs(Number(/at ([\d.]+) m/.exec(defect)?.[1]) - Number(pad.positionM))).toBeLessThan(0.25);

  await page.getByRole('row', { name: /bridge Simulated Change 2 open/ }).waitFor();
  expect(await page.getByRole('rowheader').allInnerTexts()).toEqual([
    expect.stringMatching(/bridge Simulated/),
    expect.stringMatching(/crane.* Simulated/),
  ]);
  expect(errors).toEqual([]);
});

test('strain streams without a reload, and history zooms', async () => {
  const { page } = await open();
  await goTo(page, 'structures/crane');
  const live = page.getByRole('img', { name: /^The latest strain/ }).locator('canvas');
  const drawn = () => live.evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL());
  const first = await drawn();
  await until(async () => (await drawn()) !== first);

  const stepOfNextQuery = async () =>
    Number(new URL((await page.waitForRequest(/\/history/)).url()).searchParams.get('stepMs'));
  const wholeStepMs = await stepOfNextQuery();
  const history = page.getByRole('img', { name: /^Highest, mean and lowest/ });
  await history.hover({ position: { x: 200, y: 80 } });
  await page.mouse.down();
  await history.hover({ position: { x: 260, y: 80 } });
  await page.mouse.up();
  await until(async () => (await stepOfNextQuery()) < wholeStepMs / 4);
});

test('the evidence is one click from an alert, and any pair has an address', async () => {
  const { page } = await open();
  const { channel } = await injected('crack');
  const alert = page.getByRole('listitem').filter({ hasText: 'Possible crack' });
  await alert.getByRole('link', { name: 'Evidence' }).click();
  await page.getByRole('img', { name: `${channel} against virtual partner` }).waitFor();
  await sees(page, 'Decision line');

  const matrix = page.getByRole('img', { name: /^Matrix/ });
  const { width = 0 } = (await matrix.boundingBox()) ?? {};
  await matrix.click({ position: { x: width / 2, y: 60 } });
  await page.waitForURL(/gauge=SG01&partner=SG1\d/);
  await page.reload();
  await page.getByRole('img', { name: /^SG01 against SG1\d/ }).waitFor();
});

test.each([
  ['desktop in the light', DESKTOP],
  ['phone in the dark', PHONE],
])('every view is accessible and free of errors on a %s', async (_, device) => {
  const { page, errors } = await open(device);
  const { id } = await until(async () => (await demo.get('/alerts?kind=crack')).alerts[0]);
  const views = {
    '': 'Structures, worst first',
    'structures/bridge/overview': "Strain about each gauge's median (µε)",
    'structures/bridge/cracks': 'Decision line',
    'structures/bridge/deflection': 'CNN score for a defect (%)',
    'structures/bridge/alerts': 'Cleared and closed',
    'structures/bridge/settings': 'Crack accuracy (%)',
    'structures/crane/fatigue': 'Load (% of rated)',
    [`alerts/${id}`]: 'Timeline',
    alerts: 'Audit log',
    add: 'From a logger',
  };
  for (const [view, landmark] of Object.entries(views)) {
    await goTo(page, view);
    await sees(page, landmark);
    expect(await flawsOf(page), view).toEqual([]);
  }
  expect(errors).toEqual([]);
});

test('a button injects a gauge fault, which the drawing then shows', async () => {
  const { page } = await open();
  await goTo(page, 'structures/crane');
  await press(page, 'Inject a gauge fault');
  const { channel } = await injected('fault');
  await page.getByRole('link', { name: `${channel}: Fault: stuck` }).waitFor();
});
