import { createWriteStream } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { Command } from 'commander';
import type { Views } from '../runtime/views/index.js';
import type { Stores } from './adapters.js';

interface StoreOptions {
  config?: string;
  dataDir?: string;
}

function storeCommand(name: string): Command {
  return new Command(name)
    .option('--config <file>', "the service's config")
    .option('--data-dir <dir>', "the service's data folder (default: .spanwatch)");
}

export function backupCommand(): Command {
  return storeCommand('backup')
    .description('save baselines, fatigue totals, alerts, settings and history from a running service')
    .argument('<file>', 'where to write, or - for standard output; it holds webhook secrets')
    .action((file: string, options: StoreOptions) =>
      withStores(options, 'shared', (...parts) => backUp(file, ...parts)),
    );
}

export function restoreCommand(): Command {
  return storeCommand('restore')
    .description('load a backup into a new data folder, or new Kafka topics')
    .argument('<file>', 'a file that backup wrote')
    .action((file: string, options: StoreOptions) =>
      withStores(options, 'exclusive', async ({ log }, views) => {
        const { importArchive } = await import('../runtime/backup/import.js');
        console.log(`Restored ${await importArchive(file, log, views)} records. Start the service before its loggers.`);
      }),
    );
}

async function backUp(file: string, { log, history }: Stores, views: Views): Promise<void> {
  const { writeArchive } = await import('../runtime/backup/archive.js');
  const { exportRecords } = await import('../runtime/backup/export.js');
  const archive = writeArchive(exportRecords(log, views, history));
  if (file === '-') return pipeline(archive, process.stdout);
  // A backup that fails must not replace the last good one.
  const draft = `${file}.part`;
  try {
    await pipeline(archive, createWriteStream(draft, { mode: 0o600, flush: true }));
    await rename(draft, file);
  } finally {
    await rm(draft, { force: true });
  }
  console.log(`Saved ${views.status.structures.size} structures to ${file}.`);
}

async function withStores(
  { config: path, ...flags }: StoreOptions,
  access: 'shared' | 'exclusive',
  work: (stores: Stores, views: Views) => Promise<void>,
): Promise<void> {
  const { pino } = await import('pino');
  const { loadConfig } = await import('../config/load.js');
  const { ROLES } = await import('../config/schema.js');
  const { Views } = await import('../runtime/views/index.js');
  const { openStores } = await import('./adapters.js');
  const config = { ...(await loadConfig(path)), ...flags, roles: [...ROLES] };
  const logger = pino({ level: 'warn' }, process.stderr);
  const stores = await openStores(config, logger, access);
  const views = new Views(config);
  const readers = await views.follow(stores.log, 'all', logger);
  try {
    await work(stores, views);
  } finally {
    await Promise.all(readers.map((reader) => reader.stop()));
    await stores.close();
  }
}
