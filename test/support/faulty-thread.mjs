// Stands in for a stage's thread, with one call that never ends and one that ends the thread.
import { parentPort } from 'node:worker_threads';
import { expose, proxy } from 'comlink';

const runner = {
  reports: () => [],
  snapshot: () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0),
  fingerprints: () =>
    new Promise(() =>
      setImmediate(() => {
        throw new Error('out of memory');
      }),
    ),
};

expose(() => proxy(runner), parentPort);
