import { join, resolve } from 'node:path';
import { Command } from 'commander';
import { InputError } from '../../streams/model/input-error.js';
import type { Delivery } from '../adapters/files/deliver.js';
import type { ReadOptions } from '../adapters/files/options.js';
import type { ServiceClient } from '../adapters/files/service-client.js';
import type { FileSummary } from '../adapters/files/summary.js';
import type { Config } from '../config/schema.js';
import { showProgress } from './progress.js';
import { withReadingFlags } from './reading-flags.js';
import { tuneV8 } from './tune-v8.js';

interface SendFlags {
  structure: string;
  url?: string;
  token?: string;
  start?: string;
  follow?: boolean;
  config?: string;
  dataDir?: string;
}

/** Long enough for a service that was started a moment ago, and short enough to show a mistyped address. */
const FIRST_CONTACT_MS = 5000;
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

export function sendCommand(): Command {
  const command = new Command('send')
    .description('send logger files and passes to a running service')
    .argument('<path...>', 'files, or folders whose files are read in natural name order')
    .requiredOption('--structure <id>', 'the structure that they belong to')
    .option('--url <url>', 'the service (default: the one on this machine)')
    .option('--token <token>', 'its token (default: SPANWATCH_TOKEN, or the one that a local service generated)')
    .option('--start <time>', 'when the first file with no absolute time starts (default: after the last one sent)')
    .option('--follow', 'keep sending as files grow, rotate and appear');
  return withReadingFlags(command)
    .option('--config <file>', "the service's config, for its port and data folder")
    .option('--data-dir <dir>', 'where a local service keeps its token, and --follow its place')
    .action(send);
}

function report(message: string): void {
  process.stderr.write(`${message}\n`);
}

async function send(paths: string[], flags: SendFlags): Promise<void> {
  const { parseReadingFlags, parseStart, withCompanions } = await import('../adapters/files/options.js');
  const { listFiles } = await import('../adapters/files/survey.js');
  const { ServiceClient } = await import('../adapters/files/service-client.js');
  const { loadConfig } = await import('../config/load.js');
  const { structureId } = await import('../../streams/model/settings/index.js');

  const { structure } = flags;
  const badId = structureId.safeParse(structure).error;
  if (badId) throw new InputError(`--structure ${structure}: ${badId.issues[0].message}.`);
  const reading = parseReadingFlags(flags);
  const startMs = parseStart(flags.start, reading);
  await listFiles(paths);
  const config = await loadConfig(flags.config);
  const dataDir = flags.dataDir ?? config.dataDir;
  const url = serviceUrl(flags, config);
  const stopping = new AbortController();
  const client = new ServiceClient({
    url,
    token: flags.token ?? (await findToken(url, dataDir)),
    firstContactMs: flags.follow ? Number.POSITIVE_INFINITY : FIRST_CONTACT_MS,
    report,
    signal: stopping.signal,
  });

  const options = withCompanions(reading, await client.companions(structure));
  const delivery = { ingest: client, structure, startMs };
  if (!flags.follow) return sendOnce(paths, options, delivery);

  const { deriveId } = await import('../../streams/model/ids.js');
  const ledgerPath = join(
    dataDir,
    'send',
    `${structure}-${deriveId(url.href, ...paths.map((path) => resolve(path)))}.json`,
  );

  return follow(paths, options, delivery, ledgerPath, stopping);
}

function serviceUrl(flags: SendFlags, { port }: Config): URL {
  const text = flags.url ?? `http://127.0.0.1:${port}`;
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !['http:', 'https:'].includes(url.protocol) || url.username) {
    throw new InputError(`--url: give the service's address, such as http://127.0.0.1:${port}.`);
  }
  // The link that the service prints has its token after the path.
  return new URL(url.pathname, url.origin);
}

/** The token of a service on this machine is not offered to any other. */
async function findToken(url: URL, dataDir: string): Promise<string> {
  const { findAdminToken } = await import('../config/admin-token.js');
  const token = LOOPBACK.test(url.hostname) ? findAdminToken(dataDir) : process.env.SPANWATCH_TOKEN;
  if (!token) throw new InputError("There is no token. Pass the service's with --token or SPANWATCH_TOKEN.");
  return token;
}

async function sendOnce(paths: string[], options: ReadOptions, delivery: Delivery): Promise<void> {
  const { survey, totalBytes } = await import('../adapters/files/survey.js');
  const { deliver } = await import('../adapters/files/deliver.js');
  const { counted, describeAssumptions, describeFile, describeSkips } = await import('../adapters/files/describe.js');
  const found = await survey(paths, options);
  for (const reason of found.leftOut) report(`Left out ${reason}`);
  const summaries: FileSummary[] = [];
  tuneV8(totalBytes(found));
  const progress = showProgress('Sent', totalBytes(found));
  const hooks = { opened: (summary: FileSummary) => summaries.push(summary), progressed: progress.advance };
  await deliver(found.sources, delivery, hooks).finally(progress.clear);
  const done = `Sent ${counted(new Set(found.sources.map(({ path }) => path)).size, 'file')} to ${delivery.structure}.`;
  const lines = [
    ...summaries.map(describeFile),
    ...describeAssumptions(summaries),
    ...summaries.flatMap(describeSkips),
  ];
  process.stdout.write(`${[...lines, done].join('\n')}\n`);
}

async function follow(
  paths: string[],
  reading: ReadOptions,
  delivery: Delivery & { ingest: ServiceClient },
  ledgerPath: string,
  stopping: AbortController,
): Promise<void> {
  const { Follower } = await import('../adapters/files/follow/follower.js');
  const { Ledger } = await import('../adapters/files/follow/ledger.js');
  const ledger = await Ledger.open(ledgerPath);
  const serviceEndMs = await delivery.ingest.lastSampleMs(delivery.structure);
  if (serviceEndMs !== undefined) ledger.forgetAfter(serviceEndMs);
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => stopping.abort());
  report(`Following ${paths.join(', ')}. Press Ctrl+C to stop.`);
  await new Follower({ paths, reading, delivery, ledger, report }).run(stopping.signal);
}
