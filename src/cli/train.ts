import { Command, Option } from 'commander';
import { wholeBetween } from './simulate-flags.js';

export interface TrainFlags {
  out: string;
  epochs?: number;
  patience?: number;
  seed: number;
  backend?: 'wasm' | 'tfjs-node';
  residuals?: boolean;
}

export function trainCommand(): Command {
  return new Command('train')
    .description("train the paper's CNN on labelled passes")
    .argument('[folder]', 'a folder with a subfolder of passes for each class, one of them named "intact"')
    .option('--out <file>', 'where to save the model', 'model.json')
    .option('--epochs <n>', 'the most epochs (default: 5000, or 40 with --residuals)', wholeBetween(1, 1_000_000))
    .option('--patience <n>', 'stop after this many epochs without progress (default: 500)', wholeBetween(1, 1_000_000))
    .option('--seed <n>', 'the same seed gives the same model', wholeBetween(0, 2 ** 32), 1)
    .addOption(
      new Option('--backend <name>', 'by default tfjs-node if it works, else wasm').choices(['wasm', 'tfjs-node']),
    )
    .option('--residuals', 'train the shipped network on simulated residuals instead')
    .action(async (folder: string | undefined, flags: TrainFlags) => {
      const { runTraining } = await import('./train-run.js');
      await runTraining(folder, flags);
    });
}
