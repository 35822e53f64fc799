import { Command } from 'commander';
import type { Config } from '../config/schema.js';
import type { Launched } from './launch.js';

export interface ServeOptions {
  config?: string;
  host?: string;
  port?: number;
  dataDir?: string;
  roles?: string[];
}

export function serveCommand(): Command {
  return withServeFlags(new Command('serve'))
    .description('run the service')
    .option('--roles <list>', 'with Kafka, some of api,strain,fog,alerting,writer', (list) => list.split(','))
    .action(async (options: ServeOptions) => {
      const { launch, stopOnSignal } = await import('./launch.js');
      const launched = await launch(await configFrom(options));
      stopOnSignal(launched.stop, launched.logger);
      // A token that the user set is known to them, and stays out of collected logs.
      announce(launched, !process.env.SPANWATCH_TOKEN);
    });
}

export function withServeFlags(command: Command): Command {
  return command
    .option('--config <file>', 'a YAML or JSON config; none is needed')
    .option('--host <address>', 'the address to listen on (default: 127.0.0.1)')
    .option('--port <n>', 'the port to listen on (default: 8080)', Number)
    .option('--data-dir <dir>', 'where data is kept (default: .spanwatch)');
}

export async function configFrom({ config: path, ...flags }: ServeOptions): Promise<Config> {
  const { loadConfig, parseConfig } = await import('../config/load.js');
  return parseConfig({ ...(await loadConfig(path)), ...flags }, 'The command line');
}

export function announce({ url, adminToken }: Launched, withToken: boolean): void {
  console.log(
    `Spanwatch is running: ${url}/${withToken && adminToken ? `#token=${encodeURIComponent(adminToken)}` : ''}`,
  );
}
