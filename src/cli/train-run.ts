import { access, constants, readdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { InputError } from '../../streams/model/input-error.js';
import type { Pass } from '../../streams/model/pass.js';
import { readPath } from '../adapters/files/read.js';
import { listFiles } from '../adapters/files/survey.js';
import { loadTrainingBackend } from '../adapters/models/backend.js';
import { loadNetworks } from '../adapters/models/index.js';
import { cutPasses, type LabelledPasses, trainLabelledModel } from '../adapters/models/labelled-model.js';
import { MAX_CLASSES, writeModel } from '../adapters/models/model-file.js';
import { RESIDUAL_EPOCHS, trainResidualModel } from '../adapters/models/residual-model.js';
import { type Evaluation, PAPER_TRAINING, type TrainingSettings } from '../adapters/models/training.js';
import type { TrainFlags } from './train.js';

const INTACT = 'intact';

export async function runTraining(folder: string | undefined, flags: TrainFlags): Promise<void> {
  if ((folder === undefined) !== Boolean(flags.residuals)) {
    throw new InputError('Give either a folder of labelled passes or --residuals.');
  }
  // Hours of training must not end in a file that cannot be written.
  await access(dirname(flags.out), constants.W_OK);
  const cuts = folder === undefined ? undefined : cutPasses(await readClasses(folder), (await loadNetworks()).residual);
  const { tf, name } = await loadTrainingBackend(flags.backend);
  const epochs = flags.epochs ?? (cuts ? PAPER_TRAINING.epochs : RESIDUAL_EPOCHS);
  const settings: TrainingSettings = {
    epochs,
    patience: flags.patience ?? PAPER_TRAINING.patience,
    seed: flags.seed,
    onEpoch: (epoch, validation) => console.error(`Epoch ${epoch} of ${epochs}: ${describe(validation)}`),
  };
  console.error(`Training on ${name}.`);
  const trained = await (cuts ? trainLabelledModel(tf, cuts, settings) : trainResidualModel(tf, settings));
  const { validation, bestEpoch, epochsRun, ...model } = trained;
  const training = { seed: flags.seed, epochs: epochsRun, bestEpoch, validationAccuracy: validation.accuracy };
  await writeModel(flags.out, { ...model, training });
  console.log(`Kept epoch ${bestEpoch} of ${epochsRun}: ${describe(validation)}\n`);
  console.log(confusionTable(model.classes, validation));
  console.log(`\nSaved ${flags.out}.${cuts ? " To use it, set a structure's deflection.model to that path." : ''}`);
}

async function readClasses(folder: string): Promise<LabelledPasses[]> {
  const entries = await readdir(folder, { withFileTypes: true });
  const names = entries.filter((entry) => !entry.isFile() && !entry.name.startsWith('.')).map(({ name }) => name);
  if (!names.includes(INTACT) || names.length < 2 || names.length > MAX_CLASSES) {
    throw new InputError(`${folder}: it needs a subfolder "${INTACT}", and 1 to ${MAX_CLASSES - 1} others for damage.`);
  }
  const classes: LabelledPasses[] = [];
  for (const name of [INTACT, ...names.filter((other) => other !== INTACT).sort()]) {
    classes.push({ name, passes: await readPasses(join(folder, name)) });
  }
  return classes;
}

async function readPasses(folder: string): Promise<Pass[]> {
  const passes: Pass[] = [];
  for (const { path } of await listFiles([folder])) {
    for await (const item of readPath(path).items) {
      if (item.type !== 'pass') throw new InputError(`${path}: this is strain, not a pass. Move it out of the folder.`);
      passes.push({ ...item.pass, source: path });
    }
  }
  return passes;
}

function describe({ loss, accuracy }: Evaluation): string {
  return `validation loss ${loss.toFixed(4)}, accuracy ${(100 * accuracy).toFixed(1)}%`;
}

function confusionTable(classes: string[], { confusion }: Evaluation): string {
  const rows = [
    ['true \\ predicted', ...classes],
    ...confusion.map((counts, i) => [classes[i], ...counts.map(String)]),
  ];
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  return rows.map((row) => row.map((cell, column) => cell.padStart(widths[column])).join('  ')).join('\n');
}
