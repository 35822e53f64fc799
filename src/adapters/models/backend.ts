import type { EventEmitter } from 'node:events';
import { createRequire } from 'node:module';
import { setImmediate as yieldToLoop } from 'node:timers/promises';
import type * as tfCore from '@tensorflow/tfjs-core';
import { InputError } from '../../../streams/model/input-error.js';

export type Tf = typeof tfCore;

/** TensorFlow.js has one active backend a thread: the one that was loaded last. */
export interface Backend {
  name: 'wasm' | 'tfjs-node';
  tf: Tf;
}

const require = createRequire(import.meta.url);
const ERROR_EVENTS = ['uncaughtException', 'unhandledRejection'];

export async function loadWasm(): Promise<Backend> {
  const tf: Tf = require('@tensorflow/tfjs-core');
  // Its warnings, such as those for a second copy inside tfjs-node, are nothing that a user can act on.
  tf.enableProdMode();
  require('@tensorflow/tfjs-backend-wasm');
  if (!(await leavingErrorsAlone(() => tf.setBackend('wasm')))) {
    throw new Error("TensorFlow.js's WASM backend did not start");
  }
  return { name: 'wasm', tf };
}

/** The WASM module listens for every uncaught error and throws it again, which ends a program that handles its own. */
async function leavingErrorsAlone<Result>(start: () => Promise<Result>): Promise<Result> {
  // The caller may be about to add its own.
  await yieldToLoop();
  const events: EventEmitter = process;
  const before = ERROR_EVENTS.flatMap((event) => events.listeners(event));
  const result = await start();
  for (const event of ERROR_EVENTS) {
    for (const listener of events.listeners(event))
      if (!before.includes(listener)) events.off(event, listener as never);
  }
  return result;
}

/** Throws unless the optional package is installed and works: on Node 24 it loads, and then fails at first use. */
export async function loadTfjsNode(): Promise<Backend> {
  process.env.TF_CPP_MIN_LOG_LEVEL ??= '2';
  const tf: Tf = require('@tensorflow/tfjs-node');
  await tf.setBackend('tensorflow');
  compute(tf, () => tf.matMul(tf.reshape(tf.tensor1d([1]), [1, 1]), [[1]]));
  return { name: 'tfjs-node', tf };
}

/** The values of a tensor, with every tensor freed. `tidy` must not return the array: it would walk each element. */
export function compute(tf: Tf, operations: () => tfCore.Tensor): Float32Array {
  const result = tf.tidy(operations);
  const values = result.dataSync<'float32'>();
  result.dispose();
  return values;
}

export function loadTrainingBackend(wanted?: Backend['name']): Promise<Backend> {
  if (wanted === 'wasm') return loadWasm();
  return loadTfjsNode().catch((error: Error) => {
    if (wanted === undefined) return loadWasm();
    const [cause] = error.message.split('\n');
    throw new InputError(`--backend: tfjs-node does not work here (${cause}). Install it, or use --backend wasm.`);
  });
}
