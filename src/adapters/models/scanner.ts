import type { Tensor1D, Tensor4D } from '@tensorflow/tfjs-core';
import { type Network, WINDOW_POINTS } from '../../../streams/deflection/network.js';
import { CONVOLUTION_COUNT, type Layer, layersOf, type Weights } from './architecture.js';
import { compute, type Tf } from './backend.js';

/** Windows in one call to the backend: enough to hide the cost of a call, and few enough to stay in the cache. */
const CHUNK_WINDOWS = 1024;

/**
 * One layer's values for a run of windows at stride 1. Point `p` of window `w` is `shared[w + p * dilation]`, the
 * same value that a neighbour has at another point, except for the last few points, which the window's own zero
 * padding has reached. Those are in `edge`, as `[1, point, window, channel]`.
 */
interface Activations {
  shared: Tensor4D;
  dilation: number;
  edge?: Tensor4D;
}

interface LoadedLayer extends Layer {
  /** The kernel laid along the series, for `shared`, and along the points, for `edge`. */
  alongSeries: Tensor4D;
  alongPoints: Tensor4D;
  bias: Tensor1D;
  slope?: Tensor1D;
}

/** Classifies every window of a series, computing only once the convolutions that neighbouring windows share. */
export function createScanner(tf: Tf, weights: Weights): Network {
  const layers = layersOf(weights).map((layer, index): LoadedLayer => {
    const { kernel, bias, slope } = weights[index];
    return {
      ...layer,
      alongSeries: tf.tensor4d(kernel, [1, layer.kernel, layer.inChannels, layer.outChannels]),
      alongPoints: tf.tensor4d(kernel, [layer.kernel, 1, layer.inChannels, layer.outChannels]),
      bias: tf.tensor1d(bias),
      slope: slope.length > 0 ? tf.tensor1d(slope) : undefined,
    };
  });
  const classCount = layers[layers.length - 1].outChannels;
  return {
    scan(series: Float32Array): Float32Array {
      const windows = Math.max(0, series.length - WINDOW_POINTS + 1);
      const probabilities = new Float32Array(windows * classCount);
      for (let first = 0; first < windows; first += CHUNK_WINDOWS) {
        const chunk = series.slice(first, first + CHUNK_WINDOWS + WINDOW_POINTS - 1);
        probabilities.set(
          compute(tf, () => scanChunk(tf, layers, chunk)),
          first * classCount,
        );
      }
      return probabilities;
    },
  };
}

function scanChunk(tf: Tf, layers: LoadedLayer[], series: Float32Array): Tensor4D {
  const windows = series.length - WINDOW_POINTS + 1;
  /** Every window's points from `first` on, of the `count` that the activations have. */
  const pointsFrom = ({ shared, dilation, edge }: Activations, first: number, count: number): Tensor4D => {
    const parts: Tensor4D[] = [];
    for (let point = first; point < count - (edge?.shape[1] ?? 0); point++) {
      parts.push(tf.slice(shared, [0, 0, point * dilation, 0], [1, 1, windows, -1]));
    }
    return tf.concat(edge ? [...parts, edge] : parts, 1);
  };

  let values: Activations = { shared: tf.tensor4d(series, [1, 1, series.length, 1]), dilation: 1 };
  for (const layer of layers.slice(0, CONVOLUTION_COUNT)) {
    const { inPoints, outPoints, kernel, stride } = layer;
    const sharedIn = inPoints - (values.edge?.shape[1] ?? 0);
    const sharedOut = Math.floor((sharedIn - kernel) / stride) + 1;
    const edgeIn = sharedOut < outPoints ? pointsFrom(values, sharedOut * stride, inPoints) : undefined;
    values = {
      shared: convolve(tf, layer, values.shared, layer.alongSeries, { dilations: [1, values.dilation], pad: 'valid' }),
      dilation: values.dilation * stride,
      edge: edgeIn && convolve(tf, layer, edgeIn, layer.alongPoints, { strides: [stride, 1], pad: 'same' }),
    };
    if (layer.pooled) values = pool(tf, values, pointsFrom(values, sharedOut - 1, outPoints));
  }
  const dense = layers.slice(CONVOLUTION_COUNT);
  const logits = dense.reduce(
    (input, layer) => convolve(tf, layer, input, layer.alongPoints, { pad: 'valid' }),
    pointsFrom(values, 0, dense[0].inPoints),
  );
  return tf.softmax(logits);
}

function convolve(
  tf: Tf,
  { bias, slope }: LoadedLayer,
  x: Tensor4D,
  filter: Tensor4D,
  geometry: { pad: 'same' | 'valid'; strides?: [number, number]; dilations?: [number, number] },
): Tensor4D {
  const activation = slope ? 'prelu' : 'linear';
  return tf.fused.conv2d({ x, filter, bias, activation, preluActivationWeights: slope, strides: 1, ...geometry });
}

function pool(tf: Tf, { shared, dilation }: Activations, edge: Tensor4D): Activations {
  const length = shared.shape[2] - dilation;
  const from = (first: number): Tensor4D => tf.slice(shared, [0, 0, first, 0], [1, 1, length, -1]);
  return { shared: tf.maximum(from(0), from(dilation)), dilation, edge: tf.maxPool(edge, [2, 1], 1, 'valid') };
}
