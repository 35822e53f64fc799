// Every feature through every interface, at a small size, the usual size and ten times that. Arguments pick parts.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { goTo, launchBrowser, linkTo, sees, visit } from '../support/browser.js';
import { createFleet, isReady, type Servers, startServers, WORKER_ROLES } from '../support/fleet.js';
import { openLog } from '../support/kafka.js';
import { type RunningService, runCli, scratchFolder, startService, until } from '../support/service.js';
import { ALERTS_A_STRUCTURE, type Inputs, inputsOf, overstrain, SETTINGS, SIZES } from './sweep/inputs.js';
import { sweepCommands, sweepLibrary } from './sweep/offline.js';
import {
  type Send,
  sendByHttp,
  sweepBurst,
  sweepFiles,
  sweepIngest,
  sweepLists,
  sweepSocket,
  sweepStructure,
} from './sweep/served.js';
import { printTimings, timerFor } from './sweep/timing.js';

const PARTS = ['library', 'cli', 'ingest', 'fleet', 'page', 'kafka'];
const chosen = new Set(process.argv.length > 2 ? process.argv.slice(2) : PARTS);
const config = { defaults: SETTINGS };

async function sweepEmbedded(inputs: Inputs) {
  const service = await startService({ config });
  if (chosen.has('cli')) await sweepFiles(service, await sweepCommands(inputs));
  if (chosen.has('ingest')) await sweepIngest('HTTP', service, sendByHttp(service), inputs);
  if (chosen.has('fleet') || chosen.has('page')) {
    await sweepStructure(service, inputs);
    await sweepBurst('HTTP', service, inputs.structures, overstrain(ALERTS_A_STRUCTURE));
    await sweepLists(service);
    await sweepSocket(service, inputs);
    if (chosen.has('page')) await sweepPage(service);
    await sweepUpkeep(service);
  }
  await service.stop('SIGKILL');
}

async function sweepPage(service: RunningService) {
  const time = timerFor('The page', service.child.pid);
  const browser = await launchBrowser();
  const { page } = await visit(browser, linkTo(service));
  for (const [feature, view, text] of [
    ['The fleet, by structures', '', 'span-0'],
    ['Alerts, by structures', 'alerts', 'Strain of'],
    ['A structure, by gauges', 'structures/wide', "Strain about each gauge's median"],
    ['Its pairs, by gauges', 'structures/wide/cracks', /accuracy/i],
    ['Its fatigue, by gauges', 'structures/wide/fatigue', 'Life used'],
  ] as const) {
    await goTo(page, view);
    await time.best(feature, () => page.reload().then(() => sees(page, text)));
  }
  await browser.close();
}

async function sweepUpkeep(service: RunningService) {
  const time = timerFor('CLI');
  const backup = join(scratchFolder(), 'backup');
  await time.once('backup, by structures', () => runCli(['backup', '--data-dir', service.dataDir, backup]));
  await time.once('restore, by structures', () => runCli(['restore', '--data-dir', scratchFolder(), backup]));
  await service.stop();
  await time.once('serve until ready, by structures', async () => {
    await (await startService({ config, dataDir: service.dataDir })).stop('SIGKILL');
  });
}

async function sweepKafka(servers: Servers, inputs: Inputs) {
  const fleet = createFleet(servers, { partitions: 4, sessionTimeoutMs: 15_000 }, config);
  const service = await fleet.start(`api,${WORKER_ROLES}`);
  await until(() => isReady(service));
  const log = await openLog(fleet.kafka);
  const send: Send = (key, kind, bodies) =>
    log.append(bodies.map((body) => ({ topic: kind === 'strain' ? kind : 'fog', key, value: Buffer.from(body) })));
  await sweepIngest('Kafka', service, send, inputs);
  await sweepBurst('Kafka', service, inputs.structures, overstrain(1));
  await Promise.all([log.close(), fleet.stop()]);
}

const scratch = scratchFolder();
process.env.SPANWATCH_SCRATCH = scratch;
const servers = chosen.has('kafka') ? await startServers() : undefined;
try {
  for (const size of SIZES) {
    const inputs = inputsOf(size);
    if (chosen.has('library')) await sweepLibrary(inputs);
    await sweepEmbedded(inputs);
    if (servers) await sweepKafka(servers, inputs);
  }
  printTimings();
} finally {
  await servers?.stop();
  rmSync(scratch, { recursive: true });
}
