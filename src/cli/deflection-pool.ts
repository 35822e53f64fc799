import { Worker } from 'node:worker_threads';
import { type Remote, releaseProxy, wrap } from 'comlink';
import nodeEndpoint from 'comlink/dist/umd/node-adapter.js';
import { Unavailable } from '../runtime/log.js';
import type { StageRunner } from '../runtime/runner.js';
import { WORK_LIMITS } from '../runtime/watchdog.js';
import type { RunnerPool } from '../runtime/workers.js';

const THREAD_SCRIPT = new URL('./deflection-thread.js', import.meta.url);

/**
 * One thread for the deflection stage of every partition. If it dies or hangs, its runners fail, and their workers
 * start again from their checkpoints in a new one.
 */
export function openDeflectionPool(script = THREAD_SCRIPT): RunnerPool {
  let current = new RunnerThread(script);
  return {
    open: async () => {
      if (current.ended) current = new RunnerThread(script);
      const thread = current;
      const runner = await thread.open();
      return {
        restore: (...args) => thread.answer(runner.restore(...args)),
        process: (...args) => thread.answer(runner.process(...args)),
        reports: (...args) => thread.answer(runner.reports(...args)),
        snapshot: () => thread.answer(runner.snapshot()),
        fingerprints: () => thread.answer(runner.fingerprints()),
        release: () => runner[releaseProxy](),
      };
    },
    close: () => current.end(new Unavailable('The service is stopping.')),
  };
}

class RunnerThread {
  private readonly worker: Worker;
  private readonly openRunner: () => Promise<unknown>;
  /** Fails a call that has not been answered. */
  private readonly waiting = new Set<(reason: Error) => void>();
  private endedBy?: Error;

  constructor(script: URL) {
    this.worker = new Worker(script).on('error', (error) => this.end(error));
    this.openRunner = wrap<() => unknown>((nodeEndpoint as unknown as typeof nodeEndpoint.default)(this.worker));
  }

  get ended(): boolean {
    return this.endedBy !== undefined;
  }

  open(): Promise<Remote<StageRunner>> {
    return this.answer(this.openRunner() as Promise<Remote<StageRunner>>);
  }

  answer<Result>(call: Promise<Result>): Promise<Result> {
    if (this.endedBy) return Promise.reject(this.endedBy);
    const hung = (): Promise<void> => this.end(new Unavailable('The deflection thread hung, and was ended.'));
    const deadline = setTimeout(hung, WORK_LIMITS.timeoutMs);
    return new Promise<Result>((resolve, reject) => {
      this.waiting.add(reject);
      call.then(resolve, reject).finally(() => this.waiting.delete(reject));
    }).finally(() => clearTimeout(deadline));
  }

  async end(reason: Error): Promise<void> {
    this.endedBy ??= reason;
    for (const fail of this.waiting) fail(reason);
    await this.worker.terminate();
  }
}
