// How the page fares with 64 live gauges for ten minutes, and with 500 structures. An argument sets the minutes.
import { setTimeout as sleep } from 'node:timers/promises';
import type { CDPSession, Page } from 'playwright-core';
import { createStrainSimulator } from '../../src/simulate/strain/index.js';
import { printTable } from '../support/bench.js';
import { goTo, launchBrowser, linkTo, sees, visit } from '../support/browser.js';
import { startService } from '../support/service.js';

const MINUTES = Number(process.argv[2] ?? 10);
const STRUCTURES = 500;
const REPORTING_EACH_SECOND = 50;
const BASELINE_MINUTES = 60;

const browser = await launchBrowser();
const service = await startService();

async function openMeasured(view: string) {
  const { page, errors } = await visit(browser, linkTo(service));
  await goTo(page, view);
  const session = await page.context().newCDPSession(page);
  await session.send('Performance.enable', { timeDomain: 'threadTicks' });
  return { page, session, errors };
}

async function metricsOf(session: CDPSession) {
  const { metrics } = await session.send('Performance.getMetrics');
  return Object.fromEntries(metrics.map(({ name, value }) => [name, value]));
}

/** Feeds once a second, and gives the page's main-thread CPU and what it holds after a collection. */
async function measure(session: CDPSession, seconds: number, feed: () => Promise<unknown>) {
  const before = await metricsOf(session);
  for (let second = 0; second < seconds; second++) await Promise.all([feed(), sleep(1000)]);
  const { TaskDuration } = await metricsOf(session);
  await session.send('HeapProfiler.collectGarbage');
  const { JSHeapUsedSize, Nodes, JSEventListeners } = await metricsOf(session);
  const cpuMs = (1000 * (TaskDuration - before.TaskDuration)) / seconds;
  return [cpuMs.toFixed(0), (JSHeapUsedSize / 2 ** 20).toFixed(1), Nodes, JSEventListeners];
}

/** The time between frames while the page scrolls. */
async function frameTimes(page: Page, feed: () => Promise<unknown>) {
  const feeding = setInterval(feed, 1000);
  const stamps: number[] = await page.evaluate(`(async () => {
    const stamps = [];
    for (let frame = 0; frame < 900; frame++) {
      scrollTo(0, 400 + 300 * Math.sin(frame / 30));
      stamps.push(await new Promise(requestAnimationFrame));
    }
    return stamps;
  })()`);
  clearInterval(feeding);
  const gaps = stamps.slice(1).map((stamp, index) => stamp - stamps[index]);
  gaps.sort((a, b) => a - b);
  return [0.5, 0.95, 0.99].map((share) => gaps[Math.floor(share * gaps.length)].toFixed(0)).join(' / ');
}

const HELD = ['Main-thread CPU, ms a second', 'Heap, MB', 'DOM nodes', 'Listeners'];

async function liveGauges() {
  const startMs = Date.now() - BASELINE_MINUTES * 60_000;
  const simulator = createStrainSimulator({ structure: 'bridge', seed: 1, gaugeCount: 64, sampleRateHz: 100, startMs });
  const gauges = Object.fromEntries(simulator.gauges.map(({ name, member, position }) => [name, { member, position }]));
  await service.call('PATCH', '/structures/live/settings', { patch: { gauges, outline: simulator.outline } });
  for (let minute = 0; minute < BASELINE_MINUTES; minute++) await service.sendFrame('live', simulator.next(60));
  const feed = () => service.sendFrame('live', simulator.next(1));
  const { page, session, errors } = await openMeasured('structures/live');
  await sees(page, "Strain about each gauge's median");
  const rows = [];
  for (let minute = 1; minute <= MINUTES; minute++) rows.push([minute, ...(await measure(session, 60, feed))]);
  printTable(['Minute, with 64 gauges at 100 Hz', ...HELD], rows);
  console.log(`Frame time while scrolling, median / 95% / 99%: ${await frameTimes(page, feed)} ms`);
  console.log(`Console errors: ${errors.length}\n`);
  await page.close();
}

async function largeFleet() {
  const simulators = Array.from({ length: STRUCTURES - 1 }, (_, seed) =>
    createStrainSimulator({ structure: 'rig', seed, gaugeCount: 4, sampleRateHz: 10, startMs: Date.now() }),
  );
  const send = (index: number) => service.sendFrame(`span-${index}`, simulators[index].next(10));
  for (const index of simulators.keys()) await send(index);
  let turn = 0;
  const feed = () => Promise.all(Array.from({ length: REPORTING_EACH_SECOND }, () => send(turn++ % simulators.length)));
  const startedMs = performance.now();
  const { page, session } = await openMeasured('');
  await sees(page, `of ${STRUCTURES} structures`);
  const shownMs = (performance.now() - startedMs).toFixed(0);
  const rows = [['First 50 rows', ...(await measure(session, 20, feed))]];
  const more = page.getByRole('button', { name: 'Show more' });
  while (await more.count()) await more.last().click();
  rows.push(['All rows', ...(await measure(session, 20, feed))]);
  printTable([`${STRUCTURES} structures, ${REPORTING_EACH_SECOND} reporting each second`, ...HELD], rows);
  console.log(`From a new tab to the fleet: ${shownMs} ms`);
}

try {
  await liveGauges();
  await largeFleet();
} finally {
  await Promise.all([browser.close(), service.stop()]);
}
