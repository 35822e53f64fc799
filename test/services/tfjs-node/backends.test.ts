import { expect, it } from 'vitest';
import { compute, loadTfjsNode, loadTrainingBackend, loadWasm } from '../../../src/adapters/models/backend.js';
import { loadNetworks, SHIPPED_MODEL } from '../../../src/adapters/models/index.js';
import { readModel } from '../../../src/adapters/models/model-file.js';
import { train } from '../../../src/adapters/models/training.js';
import { simulateResidualWindows } from '../../../src/simulate/fog/residual-windows.js';
import { createRandom } from '../../../src/simulate/random.js';
import { largestDifference, noiseSeries, stackWindows } from '../../support/deflection.js';
import { layersModel } from '../../support/layers-model.js';

it('trains on tfjs-node by default, with the results of WASM', async () => {
  const examples = simulateResidualWindows(1024, createRandom(1));
  const plan = { classCount: 4, training: () => examples, validation: examples, epochs: 2, patience: 2, seed: 1 };
  const onWasm = await train((await loadWasm()).tf, plan);
  const { tf, name } = await loadTrainingBackend();
  expect([name, tf.getBackend()]).toEqual(['tfjs-node', 'tensorflow']);
  const onNode = await train(tf, plan);
  expect(onNode.bestEpoch).toBe(2);
  expect(onNode.validation.loss).toBeCloseTo(onWasm.validation.loss, 3);
  expect(onNode.validation.accuracy).toBeCloseTo(onWasm.validation.accuracy, 2);
});

it("scans with the outputs of tfjs-node's predict on a Layers model of Table 2", async () => {
  const series = noiseSeries(500);
  const scanned = (await loadNetworks()).residual.scan(series);
  const { tf } = await loadTfjsNode();
  const model = layersModel(tf, readModel(SHIPPED_MODEL).weights);
  const predicted = compute(tf, () =>
    model.predict(tf.tensor3d(stackWindows(series), [451, 50, 1]), { batchSize: 128 }),
  );
  expect(model.countParams()).toBe(40_972);
  expect(largestDifference(scanned, predicted)).toBeLessThan(1e-4);
});
