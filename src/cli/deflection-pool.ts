import { Worker } from 'node:worker_threads';
import { type Remote, releaseProxy, wrap } from 'comlink';
import nodeEndpoint from 'comlink/dist/umd/node-adapter.js';
import type { StageRunner } from '../runtime/runner.js';
import type { RunnerPool } from '../runtime/workers.js';

/** One thread for the deflection stage of every partition. If it dies, the process ends and restarts from checkpoints. */
export function openDeflectionPool(): RunnerPool {
  const thread = new Worker(new URL('./deflection-thread.js', import.meta.url));
  const openRunner = wrap<() => unknown>((nodeEndpoint as unknown as typeof nodeEndpoint.default)(thread));
  return {
    open: async () => {
      const runner = (await openRunner()) as Remote<StageRunner>;
      return {
        restore: (...args) => runner.restore(...args),
        process: (...args) => runner.process(...args),
        reports: (...args) => runner.reports(...args),
        snapshot: () => runner.snapshot(),
        fingerprints: () => runner.fingerprints(),
        release: () => runner[releaseProxy](),
      };
    },
    close: async () => void (await thread.terminate()),
  };
}
