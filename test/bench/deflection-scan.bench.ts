/** Windows a CPU second on one thread: our scan, tfjs-node's `predict` and ONNX Runtime, each at its best batch size. */
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { CONVOLUTION_COUNT, layersOf } from '../../src/adapters/models/architecture.js';
import { compute, loadTfjsNode } from '../../src/adapters/models/backend.js';
import { loadNetworks, SHIPPED_MODEL } from '../../src/adapters/models/index.js';
import { readModel } from '../../src/adapters/models/model-file.js';
import { WINDOW_POINTS } from '../../streams/deflection/network.js';
import { fastest, printTable } from '../support/bench.js';
import { largestDifference, noiseSeries, stackWindows } from '../support/deflection.js';
import { layersModel } from '../support/layers-model.js';
import { python } from '../support/tools.js';

/** One of the paper's passes. */
const series = noiseSeries(6554);
const windows = series.length - WINDOW_POINTS + 1;
const BATCHES = [128, 512, 2048];
const { weights } = readModel(SHIPPED_MODEL);

const { residual } = await loadNetworks();
const ours = fastest(() => residual.scan(series), 40);

Object.assign(process.env, { TF_NUM_INTRAOP_THREADS: '1', TF_NUM_INTEROP_THREADS: '1' });
const { tf } = await loadTfjsNode();
const model = layersModel(tf, weights);
const input = tf.tensor3d(stackWindows(series), [windows, WINDOW_POINTS, 1]);
const [node] = BATCHES.map((batchSize) => fastest(() => compute(tf, () => model.predict(input, { batchSize })))).sort(
  (a, b) => a.seconds - b.seconds,
);

const layers = layersOf(weights).map((layer, i) => {
  const { kernel, bias, slope } = weights[i];
  return { ...layer, weights: [...kernel], bias: [...bias], slope: [...slope] };
});
const job = JSON.stringify({ layers, convolutions: CONVOLUTION_COUNT, series: [...series], batches: BATCHES });
const peer = fileURLToPath(new URL('peers/deflection_onnx.py', import.meta.url));
const onnx = JSON.parse(execFileSync(python, [peer], { input: job, encoding: 'utf8' }));

printTable(
  ['Engine', 'Windows a CPU second', 'Ours is faster by', 'Largest difference from ours'],
  Object.entries({ Spanwatch: ours, 'tfjs-node': node, 'ONNX Runtime': onnx }).map(([name, { seconds, result }]) => [
    name,
    Math.round(windows / seconds),
    (seconds / ours.seconds).toFixed(2),
    largestDifference(ours.result, Float32Array.from(result)).toExponential(0),
  ]),
);
