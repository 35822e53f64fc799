import type { Batch } from './batches.js';

/** Memory is allocated in steps of this size, so that it fits the next fetch too. Less is not worth keeping. */
const STEP_BYTES = 2 ** 18;

/** Holds a partition's fetched batches, and uses their memory again once it is told that they are done with. */
export class Shelf {
  private readonly inUse: { memory: Buffer; nextOffset: number }[] = [];
  private spares: Buffer[] = [];

  constructor(private readonly reuses: boolean) {}

  /** The same batches in memory of their own. */
  put(batches: Batch[]): Batch[] {
    const size = batches.reduce((sum, { bytes }) => sum + (bytes?.length ?? 0), 0);
    const memory = this.reuses && size > STEP_BYTES ? this.take(size, batches) : Buffer.allocUnsafe(size);
    let end = 0;
    return batches.map((batch) => {
      if (!batch.bytes) return batch;
      const start = end;
      end += batch.bytes.copy(memory, start);
      return { ...batch, bytes: memory.subarray(start, end) };
    });
  }

  /** Nothing before `offset` is needed any more. With no lag, neither is spare memory. */
  free(offset: number, lag: number): void {
    while (this.inUse[0]?.nextOffset <= offset) this.spares.push(this.inUse.splice(0, 1)[0].memory);
    if (lag === 0) this.spares = [];
  }

  private take(size: number, batches: Batch[]): Buffer {
    const spare = this.spares.pop();
    const memory =
      spare && spare.length >= size ? spare : Buffer.allocUnsafeSlow(Math.ceil(size / STEP_BYTES) * STEP_BYTES);
    this.inUse.push({ memory, nextOffset: batches[batches.length - 1].nextOffset });
    return memory;
  }
}
