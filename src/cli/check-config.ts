import { Command } from 'commander';

export function checkConfigCommand(): Command {
  return new Command('check-config')
    .description('report every error in a config file')
    .argument('[file]', 'the config', 'spanwatch.yaml')
    .option('--config <file>', 'the same, named as for serve')
    .action(async (file: string, { config = file }: { config?: string }) => {
      const { loadConfig } = await import('../config/load.js');
      await loadConfig(config);
      console.log(`${config} is valid.`);
    });
}
