import { within } from './deadline.js';
import type { PartitionWorker } from './log.js';

/** A batch makes the process unready after the first, and is given up after the second. No pass takes so long. */
export const WORK_LIMITS = { stalledMs: 60_000, timeoutMs: 300_000, closeMs: 25_000 };

/** Watches one partition's workers, which may hang without failing. */
export class Watchdog {
  private busySinceMs?: number;

  problem(): string | undefined {
    const busyMs = Date.now() - (this.busySinceMs ?? Date.now());
    return busyMs > WORK_LIMITS.stalledMs ? 'its worker has stalled on a batch' : undefined;
  }

  watching(worker: PartitionWorker): PartitionWorker {
    return {
      process: (records, lag) => this.watch(worker.process(records, lag)),
      close: (stillOwned) => within(WORK_LIMITS.closeMs, 'The worker', worker.close(stillOwned)),
    };
  }

  private async watch(work: Promise<void>): Promise<void> {
    this.busySinceMs = Date.now();
    try {
      await within(WORK_LIMITS.timeoutMs, 'The worker', work);
    } finally {
      this.busySinceMs = undefined;
    }
  }
}
