import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Command } from 'commander';
import { announce, configFrom, type ServeOptions, withServeFlags } from './serve.js';

export function demoCommand(): Command {
  return withServeFlags(new Command('demo'))
    .description('run the service with a simulated crane and bridge, apart from any real data')
    .action(demo);
}

async function demo(options: ServeOptions): Promise<void> {
  const { demoRoutes } = await import('../api/routes/demo.js');
  const { createAdminToken, findAdminToken } = await import('../config/admin-token.js');
  const { Demo } = await import('../simulate/demo.js');
  const { launch, stopOnSignal } = await import('./launch.js');
  const config = await configFrom(options);
  mkdirSync(config.dataDir, { recursive: true, mode: 0o700 });
  const adminToken = findAdminToken(config.dataDir) ?? createAdminToken(config.dataDir);
  // Each run starts afresh, and simulated data never mixes with what `serve` keeps in the same folder.
  const dataDir = mkdtempSync(join(config.dataDir, 'demo-'));
  process.on('exit', () => rmSync(dataDir, { recursive: true, force: true }));

  const simulation = new Demo();
  const structures = { ...config.structures, ...simulation.settings() };
  const launched = await launch(
    // Nor may it reach a real service's stores, or take that service's messages from its broker.
    { ...config, dataDir, structures, kafka: undefined, influx: undefined, mqtt: undefined },
    { adminToken, extraRoutes: [demoRoutes(simulation)], storeEnv: {} },
  );
  const stopping = new AbortController();
  const running = simulation.run(launched.service.ingest, stopping.signal);
  stopOnSignal(() => {
    stopping.abort();
    return running.then(launched.stop);
  }, launched.logger);
  announce(launched, true);
  console.log('Its crane and bridge are simulated, and damage to the bridge starts in a few seconds.');
  await running;
}
