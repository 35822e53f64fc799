import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import { type Remote, releaseProxy, transfer, wrap } from 'comlink';
import nodeEndpoint from 'comlink/dist/umd/node-adapter.js';
import { InputError } from '../../streams/model/input-error.js';
import { type LogRecord, Unavailable } from '../runtime/log.js';
import type { StageRunner } from '../runtime/runner.js';
import { WORK_LIMITS } from '../runtime/watchdog.js';
import type { RunnerPool, ThreadedStage } from '../runtime/workers.js';

const THREAD_SCRIPT = new URL('./stage-thread.js', import.meta.url);

/** Each thread has its own heap and compiled code, so a larger machine is better filled with more workers. */
const MOST_THREADS: Record<ThreadedStage, number> = { strain: Math.min(2, availableParallelism()), deflection: 1 };

/**
 * Shares a stage's partitions among threads. If one dies or hangs, its runners fail, and their workers start again from
 * their checkpoints in a new one.
 */
export function openStagePool(
  stage: ThreadedStage,
  script = THREAD_SCRIPT,
  mostThreads = MOST_THREADS[stage],
): RunnerPool {
  let threads = [new RunnerThread(stage, script)];
  const leastBusy = (): RunnerThread => {
    threads = threads.filter(({ ended }) => !ended);
    if (threads.length < mostThreads && threads.every(({ runners }) => runners > 0)) {
      threads.push(new RunnerThread(stage, script));
    }
    return threads.reduce((a, b) => (b.runners < a.runners ? b : a));
  };
  return {
    open: async () => {
      const thread = leastBusy();
      thread.runners++;
      const runner = await thread.open();
      return {
        restore: (...args) => thread.answer(runner.restore(...args)),
        process: (records, settings) => thread.answer(runner.process(movable(records), settings)),
        reports: (...args) => thread.answer(runner.reports(...args)),
        snapshot: () => thread.answer(runner.snapshot()),
        fingerprints: () => thread.answer(runner.fingerprints()),
        release: () => {
          thread.runners--;
          runner[releaseProxy]();
        },
      };
    },
    close: async () =>
      void (await Promise.all(threads.map((thread) => thread.end(new Unavailable('The service is stopping.'))))),
  };
}

/** A value that is part of a larger buffer would be sent with all of it, so the values move over in one of their own. */
function movable(records: LogRecord[]): LogRecord[] {
  const bytes = Buffer.allocUnsafeSlow(records.reduce((sum, { value }) => sum + (value?.length ?? 0), 0));
  let end = 0;
  const moved = records.map((record) => {
    if (!record.value) return record;
    const start = end;
    bytes.set(record.value, start);
    end += record.value.length;
    return { ...record, value: bytes.subarray(start, end) };
  });
  return transfer(moved, [bytes.buffer]);
}

class RunnerThread {
  runners = 0;
  private readonly worker: Worker;
  private readonly openRunner: () => Promise<unknown>;
  /** Fails a call that has not been answered. */
  private readonly waiting = new Set<(reason: Error) => void>();
  private endedBy?: Error;

  constructor(
    private readonly stage: ThreadedStage,
    script: URL,
  ) {
    this.worker = new Worker(script, { workerData: stage }).on('error', (error) => this.end(error));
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
    const hung = (): Promise<void> => this.end(new Unavailable(`The ${this.stage} thread hung, and was ended.`));
    const deadline = setTimeout(hung, WORK_LIMITS.timeoutMs);
    return new Promise<Result>((resolve, reject) => {
      this.waiting.add(reject);
      // An error keeps its name across threads, but not its class.
      const fail = (error: Error): void =>
        reject(error.name === InputError.name ? new InputError(error.message) : error);
      call.then(resolve, fail).finally(() => this.waiting.delete(reject));
    }).finally(() => clearTimeout(deadline));
  }

  async end(reason: Error): Promise<void> {
    this.endedBy ??= reason;
    for (const fail of this.waiting) fail(reason);
    await this.worker.terminate();
  }
}
