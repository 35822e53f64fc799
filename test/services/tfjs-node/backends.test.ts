import { createRequire } from 'node:module';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { compute, type Tf } from '../../../src/adapters/models/backend.js';
import { loadNetworks, SHIPPED_MODEL } from '../../../src/adapters/models/index.js';
import { readModel } from '../../../src/adapters/models/model-file.js';
import { labelledFolder, largestDifference, noiseSeries, paperPasses, stackWindows } from '../../support/deflection.js';
import { layersModel } from '../../support/layers-model.js';
import { runCli } from '../../support/service.js';

const NODE_PATH = process.env.SPANWATCH_TFJS_NODE ?? '';

it('trains on tfjs-node where it is installed and on WASM elsewhere, with the same results', async () => {
  const folder = labelledFolder(paperPasses(2));
  const train = async (path: string) => {
    const args = ['train', folder, '--epochs', '3', '--out', join(folder, 'model.json')];
    const { stdout, stderr } = await runCli(args, { NODE_PATH: path });
    const [loss, accuracy] = /loss ([\d.]+), accuracy ([\d.]+)%/.exec(stdout)?.slice(1).map(Number) ?? [];
    return { backend: /Training on (\S+)\./.exec(stderr)?.[1], loss, accuracy };
  };
  const { backend, loss, accuracy } = await train('');
  expect(backend).toBe('wasm');
  expect(loss).toBeLessThan(Math.log(4));
  expect(await train(NODE_PATH)).toEqual({
    backend: 'tfjs-node',
    loss: expect.closeTo(loss, 2),
    accuracy: expect.closeTo(accuracy, 0),
  });
});

it("scans with the outputs of tfjs-node's predict on a Layers model of Table 2", async () => {
  const series = noiseSeries(500);
  const scanned = (await loadNetworks()).residual.scan(series);
  const tf: Tf = createRequire(import.meta.url)(join(NODE_PATH, '@tensorflow/tfjs-node'));
  expect(await tf.setBackend('tensorflow')).toBe(true);
  const model = layersModel(tf, readModel(SHIPPED_MODEL).weights);
  const windows = tf.tensor3d(stackWindows(series), [451, 50, 1]);
  expect(model.countParams()).toBe(40_972);
  expect(
    largestDifference(
      scanned,
      compute(tf, () => model.predict(windows, { batchSize: 128 })),
    ),
  ).toBeLessThan(1e-4);
});
