import { Command } from 'commander';

interface ServeOptions {
  config?: string;
  host?: string;
  port?: number;
  dataDir?: string;
  roles?: string[];
}

export function serveCommand(): Command {
  return new Command('serve')
    .description('run the service')
    .option('--config <file>', 'a YAML or JSON config; none is needed')
    .option('--host <address>', 'the address to listen on (default: 127.0.0.1)')
    .option('--port <n>', 'the port to listen on (default: 8080)', Number)
    .option('--data-dir <dir>', 'where data is kept (default: .spanwatch)')
    .option('--roles <list>', 'with Kafka, some of api,strain,fog,alerting,writer', (list) => list.split(','))
    .action(serve);
}

async function serve({ config: path, ...flags }: ServeOptions): Promise<void> {
  const { loadConfig, parseConfig } = await import('../config/load.js');
  const { launch, stopOnSignal } = await import('./launch.js');
  const config = parseConfig({ ...(await loadConfig(path)), ...flags }, 'The command line');
  const { url, adminToken, logger, stop } = await launch(config);
  stopOnSignal(stop, logger);
  // A token that the user set is known to them, and stays out of collected logs.
  const login = process.env.SPANWATCH_TOKEN || !adminToken ? '' : `#token=${adminToken}`;
  console.log(`Spanwatch is running: ${url}/${login}`);
}
