/**
 * The network's forward and backward passes. tfjs-core ships no gradients that Node can import, and its WASM backend
 * has none for convolution filters, so each layer is one matrix product, and the chain rule is written out.
 */
import { type Layer, type LayerWeights, layersOf, type Weights } from './architecture.js';
import { compute, type Tf } from './backend.js';

/** What the backward pass needs of one layer. Arrays are `[window][point][channel]`. */
interface Trace {
  patches: Float32Array;
  linear: Float32Array;
  activated: Float32Array;
}

export interface Forward {
  /** `[window][class]` */
  probabilities: Float32Array;
  traces: Trace[];
}

/** `dropout` multiplies the input of the last layer. */
export function forward(tf: Tf, weights: Weights, windows: Float32Array, dropout?: Float32Array): Forward {
  const layers = layersOf(weights);
  let values = windows;
  const traces = layers.map((layer, index): Trace => {
    if (dropout && index === layers.length - 1) values = values.map((value, i) => value * dropout[i]);
    const patches = gatherPatches(layer, values);
    const linear = multiply(tf, patches, weights[index].kernel, layer.kernel * layer.inChannels);
    const activated = activate(linear, weights[index]);
    values = layer.pooled ? pool(layer, activated) : activated;
    return { patches, linear, activated };
  });
  const classCount = layers[layers.length - 1].outChannels;
  const probabilities = compute(tf, () => tf.softmax(tf.tensor2d(values, [values.length / classCount, classCount])));
  return { probabilities, traces };
}

/** The gradient of the mean cross-entropy for every weight. */
export function backward(tf: Tf, weights: Weights, pass: Forward, labels: Uint8Array, dropout?: Float32Array): Weights {
  const layers = layersOf(weights);
  const classCount = pass.probabilities.length / labels.length;
  let error: Float32Array = pass.probabilities.map(
    (probability, i) => (probability - Number(labels[Math.floor(i / classCount)] === i % classCount)) / labels.length,
  );
  const gradients: Weights = [];
  for (let index = layers.length - 1; index >= 0; index--) {
    const layer = layers[index];
    const { patches, linear, activated } = pass.traces[index];
    const patchSize = layer.kernel * layer.inChannels;
    if (layer.pooled) error = unpool(layer, activated, error);
    const { bias, slope } = deactivate(linear, weights[index], error);
    const kernel = multiply(tf, transpose(patches, patchSize), error, patches.length / patchSize);
    gradients[index] = { kernel, bias, slope };
    if (index === 0) break;
    const transposed = transpose(weights[index].kernel, layer.outChannels);
    error = scatterPatches(layer, multiply(tf, error, transposed, layer.outChannels));
    if (dropout && index === layers.length - 1) error = error.map((value, i) => value * dropout[i]);
  }
  return gradients;
}

function multiply(tf: Tf, left: Float32Array, right: Float32Array, inner: number): Float32Array {
  return compute(tf, () =>
    tf.matMul(tf.tensor2d(left, [left.length / inner, inner]), tf.tensor2d(right, [inner, right.length / inner])),
  );
}

/** The WASM backend's fast product takes no transposed operands. */
function transpose(matrix: Float32Array, columns: number): Float32Array {
  const rows = matrix.length / columns;
  const result = new Float32Array(matrix.length);
  for (let column = 0, to = 0; column < columns; column++) {
    for (let row = 0; row < rows; row++) result[to++] = matrix[row * columns + column];
  }
  return result;
}

/** Calls `visit` with where each patch starts among the inputs and among the patches, and its unpadded size. */
function eachPatch(layer: Layer, windows: number, visit: (input: number, patch: number, size: number) => void): void {
  const { kernel, stride, inPoints, inChannels, outPoints } = layer;
  for (let window = 0; window < windows; window++) {
    for (let point = 0; point < outPoints; point++) {
      const size = Math.min(kernel, inPoints - point * stride) * inChannels;
      visit(
        (window * inPoints + point * stride) * inChannels,
        (window * outPoints + point) * kernel * inChannels,
        size,
      );
    }
  }
}

function gatherPatches(layer: Layer, inputs: Float32Array): Float32Array {
  if (layer.kernel * layer.outPoints === layer.inPoints) return inputs;
  const windows = inputs.length / (layer.inPoints * layer.inChannels);
  const patches = new Float32Array(windows * layer.outPoints * layer.kernel * layer.inChannels);
  eachPatch(layer, windows, (input, patch, size) => {
    for (let i = 0; i < size; i++) patches[patch + i] = inputs[input + i];
  });
  return patches;
}

function scatterPatches(layer: Layer, patches: Float32Array): Float32Array {
  if (layer.kernel * layer.outPoints === layer.inPoints) return patches;
  const windows = patches.length / (layer.outPoints * layer.kernel * layer.inChannels);
  const inputs = new Float32Array(windows * layer.inPoints * layer.inChannels);
  eachPatch(layer, windows, (input, patch, size) => {
    for (let i = 0; i < size; i++) inputs[input + i] += patches[patch + i];
  });
  return inputs;
}

/** Adds the bias to `linear` in place, and returns its PReLU. */
function activate(linear: Float32Array, { bias, slope }: LayerWeights): Float32Array {
  const activated = new Float32Array(linear.length);
  for (let i = 0; i < linear.length; ) {
    for (let channel = 0; channel < bias.length; channel++, i++) {
      linear[i] += bias[channel];
      activated[i] = linear[i] + (slope.length > 0 ? (slope[channel] - 1) * negativePart(linear[i]) : 0);
    }
  }
  return activated;
}

/** Takes `error` back through PReLU in place, and returns the gradients of the bias and the slopes. */
function deactivate(linear: Float32Array, weights: LayerWeights, error: Float32Array): Omit<LayerWeights, 'kernel'> {
  const bias = new Float32Array(weights.bias.length);
  const slope = new Float32Array(weights.slope.length);
  for (let i = 0; i < linear.length; ) {
    for (let channel = 0; channel < bias.length; channel++, i++) {
      if (slope.length > 0) {
        slope[channel] += error[i] * negativePart(linear[i]);
        error[i] *= 1 + (weights.slope[channel] - 1) * Number(linear[i] < 0);
      }
      bias[channel] += error[i];
    }
  }
  return { bias, slope };
}

/** min(value, 0) without a branch, which would be mispredicted half of the time. */
function negativePart(value: number): number {
  return (value - Math.abs(value)) / 2;
}

function pool({ outPoints, outChannels }: Layer, values: Float32Array): Float32Array {
  const size = (outPoints - 1) * outChannels;
  const pooled = new Float32Array((values.length / outPoints) * (outPoints - 1));
  for (let from = 0, to = 0; to < pooled.length; from += outChannels) {
    for (const end = to + size; to < end; to++, from++) {
      pooled[to] = values[from] - negativePart(values[from] - values[from + outChannels]);
    }
  }
  return pooled;
}

function unpool({ outPoints, outChannels }: Layer, values: Float32Array, pooledError: Float32Array): Float32Array {
  const size = (outPoints - 1) * outChannels;
  const error = new Float32Array(values.length);
  for (let from = 0, to = 0; to < pooledError.length; from += outChannels) {
    for (const end = to + size; to < end; to++, from++) {
      error[from + outChannels * Number(values[from] < values[from + outChannels])] += pooledError[to];
    }
  }
  return error;
}
