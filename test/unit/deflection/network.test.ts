import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { parametersOf } from '../../../src/adapters/models/architecture.js';
import { loadWasm } from '../../../src/adapters/models/backend.js';
import { SHIPPED_MODEL } from '../../../src/adapters/models/index.js';
import { readModel, writeModel } from '../../../src/adapters/models/model-file.js';
import { backward, forward } from '../../../src/adapters/models/propagation.js';
import { createScanner } from '../../../src/adapters/models/scanner.js';
import { evaluate, train } from '../../../src/adapters/models/training.js';
import { simulateResidualWindows } from '../../../src/simulate/fog/residual-windows.js';
import { createRandom } from '../../../src/simulate/random.js';
import { largestDifference, noiseSeries, stackWindows } from '../../support/deflection.js';
import { scratchFolder } from '../../support/service.js';

const errorListeners = () => [process.listeners('uncaughtException'), process.listeners('unhandledRejection')];
const ownListeners = errorListeners();
const { tf } = await loadWasm();
const listenersOnceLoaded = errorListeners();
const shipped = readModel(SHIPPED_MODEL);
const { weights } = shipped;

it("leaves a program's handling of errors as it was", () => {
  expect(listenersOnceLoaded).toEqual(ownListeners);
});

it("has the 40,972 parameters of the paper's Table 2", () => {
  expect(parametersOf(weights).reduce((sum, { length }) => sum + length, 0)).toBe(40_972);
});

it.each([50, 51, 1074, 1300])(
  'scans %i points as it classifies their windows one by one, and leaks nothing',
  (points) => {
    const series = noiseSeries(points);
    const scanner = createScanner(tf, weights);
    const tensors = tf.memory().numTensors;
    const { probabilities } = forward(tf, weights, stackWindows(series));
    expect(largestDifference(scanner.scan(series), probabilities)).toBeLessThan(1e-4);
    expect(tf.memory().numTensors).toBe(tensors);
  },
);

it('has the gradient that finite differences give, for every array of weights', () => {
  const windows = stackWindows(noiseSeries(57));
  const labels = Uint8Array.of(0, 1, 2, 3, 3, 2, 1, 0);
  const dropout = new Float32Array(labels.length * 64).map((_, i) => (i % 3 === 0 ? 0 : 1.5));
  const moved = structuredClone(weights);
  // A slope near zero makes ties in the pooling, where the loss has a corner.
  for (const { slope } of moved) slope.fill(0.25);
  const loss = () => {
    const { probabilities } = forward(tf, moved, windows, dropout);
    return labels.reduce((sum, label, i) => sum - Math.log(probabilities[4 * i + label]), 0) / labels.length;
  };
  const gradients = parametersOf(backward(tf, moved, forward(tf, moved, windows, dropout), labels, dropout));
  parametersOf(moved).forEach((values, index) => {
    if (values.length === 0) return;
    const sizes = gradients[index].map(Math.abs);
    const steepest = sizes.indexOf(Math.max(...sizes));
    const original = values[steepest];
    const [above, below] = [1e-3, -1e-3].map((step) => {
      values[steepest] = original + step;
      return loss();
    });
    values[steepest] = original;
    expect((above - below) / 2e-3 / gradients[index][steepest]).toBeCloseTo(1, 1);
  });
});

it('stops early, keeps its best epoch, and repeats for a seed', async () => {
  const examples = simulateResidualWindows(128, createRandom(1));
  // Learning these labels can only make the contrary ones worse.
  const plan = {
    classCount: 4,
    training: () => examples.map(({ window }) => ({ window, label: 0 })),
    validation: examples.map(({ window }) => ({ window, label: 1 })),
    ...{ epochs: 50, patience: 3, seed: 1 },
  };
  const trained = await train(tf, plan);
  expect(trained.epochsRun).toBe(trained.bestEpoch + 3);
  expect(evaluate(tf, trained.weights, plan.validation)).toEqual(trained.validation);
  const once = { ...plan, validation: plan.training(), epochs: 1 };
  expect(await train(tf, once)).toEqual(await train(tf, once));
});

it('reads back the model that it writes, and refuses another version or cut weights', async () => {
  const path = join(scratchFolder(), 'model.json');
  await writeModel(path, shipped);
  expect(readModel(path)).toEqual(shipped);
  const file = JSON.parse(readFileSync(path, 'utf8'));
  for (const fault of [{ version: 2 }, { weights: file.weights.slice(16) }]) {
    writeFileSync(path, JSON.stringify({ ...file, ...fault }));
    expect(() => readModel(path)).toThrow(/is not a readable version 1 model/);
  }
});
