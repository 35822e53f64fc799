import { setImmediate } from 'node:timers/promises';
import { WINDOW_POINTS } from '../../../streams/deflection/network.js';
import { createRandom, type Random } from '../../simulate/random.js';
import { initialWeights, parametersOf, type Weights, zeroWeights } from './architecture.js';
import type { Tf } from './backend.js';
import { backward, forward } from './propagation.js';

/** Table 3 of the paper. Its beta2 of 0.009 is a misprint. */
export const PAPER_TRAINING = {
  batchSize: 128,
  epochs: 5000,
  patience: 500,
  learningRate: 0.001,
  beta1: 0.9,
  beta2: 0.999,
  epsilon: 1e-8,
  dropout: 0.35,
} as const;

const SMALLEST_PROBABILITY = 1e-7;

export interface Example {
  window: Float32Array;
  label: number;
}

export interface Evaluation {
  loss: number;
  accuracy: number;
  /** Counts, as `[true class][predicted class]`. */
  confusion: number[][];
}

export interface Trained {
  /** The weights of the epoch with the lowest validation loss. */
  weights: Weights;
  bestEpoch: number;
  epochsRun: number;
  validation: Evaluation;
}

export interface TrainingSettings {
  epochs: number;
  /** How many epochs may pass without a lower validation loss. */
  patience: number;
  seed: number;
  onEpoch?(epoch: number, validation: Evaluation): void;
}

export interface TrainingPlan extends TrainingSettings {
  classCount: number;
  /** Called once for each epoch. */
  training(): Example[];
  validation: Example[];
}

export async function train(tf: Tf, plan: TrainingPlan): Promise<Trained> {
  const random = createRandom(plan.seed);
  const weights = initialWeights(plan.classCount, random);
  const descend = createAdam(weights, plan.classCount);
  let best = { weights: structuredClone(weights), bestEpoch: 0, validation: evaluate(tf, weights, plan.validation) };
  let epoch = 0;
  while (epoch < plan.epochs && epoch - best.bestEpoch < plan.patience) {
    for (const { windows, labels } of batches(random.shuffled(plan.training()))) {
      const dropout = dropoutMask(labels.length * weights[weights.length - 2].bias.length, random);
      descend(backward(tf, weights, forward(tf, weights, windows, dropout), labels, dropout));
    }
    epoch++;
    const validation = evaluate(tf, weights, plan.validation);
    if (validation.loss < best.validation.loss)
      best = { weights: structuredClone(weights), bestEpoch: epoch, validation };
    plan.onEpoch?.(epoch, validation);
    // Lets progress reach the terminal, and signals reach us.
    await setImmediate();
  }
  return { ...best, epochsRun: epoch };
}

export function evaluate(tf: Tf, weights: Weights, examples: Example[]): Evaluation {
  const classCount = weights[weights.length - 1].bias.length;
  const confusion = Array.from({ length: classCount }, () => new Array<number>(classCount).fill(0));
  let loss = 0;
  for (const { windows, labels } of batches(examples)) {
    const { probabilities } = forward(tf, weights, windows);
    labels.forEach((label, i) => {
      const row = probabilities.subarray(i * classCount, (i + 1) * classCount);
      loss -= Math.log(Math.max(row[label], SMALLEST_PROBABILITY));
      confusion[label][row.indexOf(Math.max(...row))]++;
    });
  }
  const correct = confusion.reduce((sum, row, label) => sum + row[label], 0);
  return { loss: loss / examples.length, accuracy: correct / examples.length, confusion };
}

function* batches(examples: Example[]): Generator<{ windows: Float32Array; labels: Uint8Array }> {
  for (let first = 0; first < examples.length; first += PAPER_TRAINING.batchSize) {
    const batch = examples.slice(first, first + PAPER_TRAINING.batchSize);
    const windows = new Float32Array(batch.length * WINDOW_POINTS);
    for (const [i, { window }] of batch.entries()) windows.set(window, i * WINDOW_POINTS);
    yield { windows, labels: Uint8Array.from(batch, ({ label }) => label) };
  }
}

function dropoutMask(length: number, random: Random): Float32Array {
  const { dropout } = PAPER_TRAINING;
  return new Float32Array(length).map(() => (random.chance(dropout) ? 0 : 1 / (1 - dropout)));
}

/** Returns a function that moves `weights` one Adam step against a gradient. */
function createAdam(weights: Weights, classCount: number): (gradient: Weights) => void {
  const { learningRate, beta1, beta2, epsilon } = PAPER_TRAINING;
  const parameters = parametersOf(weights);
  const means = parametersOf(zeroWeights(classCount));
  const squares = parametersOf(zeroWeights(classCount));
  let steps = 0;
  return (gradient) => {
    steps++;
    const rate = (learningRate * Math.sqrt(1 - beta2 ** steps)) / (1 - beta1 ** steps);
    parametersOf(gradient).forEach((slopes, index) => {
      const [values, mean, square] = [parameters[index], means[index], squares[index]];
      for (let i = 0; i < slopes.length; i++) {
        mean[i] += (1 - beta1) * (slopes[i] - mean[i]);
        square[i] += (1 - beta2) * (slopes[i] * slopes[i] - square[i]);
        values[i] -= (rate * mean[i]) / (Math.sqrt(square[i]) + epsilon);
      }
    });
  };
}
