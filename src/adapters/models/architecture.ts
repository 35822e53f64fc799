import { WINDOW_POINTS } from '../../../streams/deflection/network.js';
import type { Random } from '../../simulate/random.js';

/** A convolution. A dense layer is one whose kernel is as long as its input. */
export interface Layer {
  kernel: number;
  stride: number;
  inPoints: number;
  inChannels: number;
  /** Before pooling. A kernel that reaches past the last input point sees zeros there. */
  outPoints: number;
  outChannels: number;
  /** Whether a max-pooling of size 2 and stride 1 follows. */
  pooled: boolean;
}

export interface LayerWeights {
  /** `[kernel point][in channel][out channel]` */
  kernel: Float32Array;
  bias: Float32Array;
  /** PReLU's slope for each channel. The last layer has none. */
  slope: Float32Array;
}

export type Weights = LayerWeights[];

/** Table 2 of the paper. */
const CONVOLUTIONS = [
  { outChannels: 20, stride: 2, pooled: false },
  { outChannels: 20, stride: 1, pooled: true },
  { outChannels: 32, stride: 2, pooled: false },
  { outChannels: 32, stride: 1, pooled: true },
  { outChannels: 20, stride: 1, pooled: false },
  { outChannels: 20, stride: 1, pooled: true },
];
const DENSE_UNITS = [128, 64];
export const CONVOLUTION_COUNT = CONVOLUTIONS.length;

function layersFor(classCount: number): Layer[] {
  const layers: Layer[] = [];
  let input = { inPoints: WINDOW_POINTS, inChannels: 1 };
  const add = (layer: Omit<Layer, keyof typeof input>): void => {
    layers.push({ ...input, ...layer });
    input = { inPoints: layer.outPoints - Number(layer.pooled), inChannels: layer.outChannels };
  };
  for (const layer of CONVOLUTIONS) add({ ...layer, kernel: 2, outPoints: input.inPoints / layer.stride });
  for (const outChannels of [...DENSE_UNITS, classCount]) {
    add({ kernel: input.inPoints, stride: 1, outPoints: 1, outChannels, pooled: false });
  }
  return layers;
}

export function layersOf(weights: Weights): Layer[] {
  return layersFor(weights[weights.length - 1].bias.length);
}

export function zeroWeights(classCount: number): Weights {
  return layersFor(classCount).map(({ kernel, inChannels, outChannels }, index, layers) => ({
    kernel: new Float32Array(kernel * inChannels * outChannels),
    bias: new Float32Array(outChannels),
    slope: new Float32Array(index < layers.length - 1 ? outChannels : 0),
  }));
}

/** Keras's defaults, which the paper used: Glorot-uniform kernels, with biases and slopes at zero. */
export function initialWeights(classCount: number, random: Random): Weights {
  const weights = zeroWeights(classCount);
  layersFor(classCount).forEach(({ kernel, inChannels, outChannels }, index) => {
    const fanOut = index < CONVOLUTION_COUNT ? kernel * outChannels : outChannels;
    const limit = Math.sqrt(6 / (kernel * inChannels + fanOut));
    weights[index].kernel = weights[index].kernel.map(() => random.uniform(-limit, limit));
  });
  return weights;
}

/** Every array of parameters, in the order in which a model file stores them. */
export function parametersOf(weights: Weights): Float32Array[] {
  return weights.flatMap(({ kernel, bias, slope }) => [kernel, bias, slope]);
}
