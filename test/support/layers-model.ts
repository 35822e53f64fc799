import { CONVOLUTION_COUNT, layersOf, type Weights } from '../../src/adapters/models/architecture.js';
import type { Tf } from '../../src/adapters/models/backend.js';
import { WINDOW_POINTS } from '../../streams/deflection/network.js';

interface LayersModel {
  add(layer: unknown): void;
  predict(windows: unknown, options: { batchSize: number }): ReturnType<Tf['tensor']>;
  countParams(): number;
}

/** The Layers API, which tfjs-node has and tfjs-core lacks. */
interface LayersApi {
  sequential(): LayersModel;
  layers: Record<string, (config?: object) => unknown>;
}

/** Table 2 as an ordinary Keras-style model with our weights: the reference for our own two implementations. */
export function layersModel(tf: Tf, weights: Weights) {
  const { sequential, layers } = tf as unknown as LayersApi;
  const model = sequential();
  model.add(layers.inputLayer({ inputShape: [WINDOW_POINTS, 1] }));
  layersOf(weights).forEach(({ kernel: kernelSize, stride: strides, inChannels, outChannels, pooled }, index) => {
    const { kernel, bias, slope } = weights[index];
    const convolves = index < CONVOLUTION_COUNT;
    const shape = convolves ? [kernelSize, inChannels, outChannels] : [kernelSize * inChannels, outChannels];
    const values = { weights: [tf.tensor(kernel, shape), tf.tensor1d(bias)] };
    if (index === CONVOLUTION_COUNT) model.add(layers.flatten());
    if (convolves) model.add(layers.conv1d({ filters: outChannels, kernelSize, strides, padding: 'same', ...values }));
    else model.add(layers.dense({ units: outChannels, ...values }));
    if (slope.length === 0) model.add(layers.softmax());
    else if (convolves) model.add(layers.prelu({ sharedAxes: [1], weights: [tf.tensor2d(slope, [1, outChannels])] }));
    else model.add(layers.prelu({ weights: [tf.tensor1d(slope)] }));
    if (pooled) model.add(layers.maxPooling1d({ poolSize: 2, strides: 1 }));
  });
  return model;
}
