import { RESIDUAL_CLASSES } from '../../../streams/deflection/network.js';
import { simulateResidualWindows } from '../../simulate/fog/residual-windows.js';
import { createRandom } from '../../simulate/random.js';
import type { Tf } from './backend.js';
import type { Model } from './model-file.js';
import { type Trained, type TrainingSettings, train } from './training.js';

/** The epochs that made the shipped model, with seed 1. */
export const RESIDUAL_EPOCHS = 40;
const WINDOWS_AN_EPOCH = 16_384;
const VALIDATION_WINDOWS = 4096;

/** Trains the network that scans passes in service. Each epoch sees new simulated residuals, and no deck at all. */
export async function trainResidualModel(tf: Tf, plan: TrainingSettings): Promise<Trained & Pick<Model, 'classes'>> {
  const random = createRandom(plan.seed).fork('residuals');
  const trained = await train(tf, {
    ...plan,
    classCount: RESIDUAL_CLASSES.length,
    validation: simulateResidualWindows(VALIDATION_WINDOWS, random),
    training: () => simulateResidualWindows(WINDOWS_AN_EPOCH, random),
  });
  return { ...trained, classes: [...RESIDUAL_CLASSES] };
}
