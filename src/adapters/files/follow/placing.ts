import { RECORD_GAP_MS } from '../../../../streams/model/strain.js';
import { type Delivery, type Measured, measure, placeFile, totalMs } from '../deliver.js';
import { carriesOn, isRestartOf } from '../records.js';
import type { Tail } from './tail.js';

/** Has the service place followed files that have no absolute time, and keeps it told of how long they have grown. */
export class TailPlacer {
  private last: Tail | undefined;
  private readonly waiting = new Map<Tail, Measured>();

  constructor(private readonly delivery: Delivery) {}

  /** Whether a file needs a place, given the other files in view. */
  needsPlace({ source, entry }: Tail, others: readonly Tail[]): boolean {
    if (entry.placed || !source.absoluteTime) return true;
    return entry.rows === 0 && others.some((other) => isRestartOf(other.source, source));
  }

  /** Measures the files that are about to be placed, so that the first can leave room for the rest. */
  async expect(tail: Tail): Promise<void> {
    if (!tail.entry.placed) this.waiting.set(tail, await measure({ ...tail.source, sources: [tail.source] }));
  }

  async place(tail: Tail): Promise<void> {
    const { source, entry } = tail;
    const measured = this.waiting.get(tail);
    if (measured) {
      this.waiting.delete(tail);
      const { digest, bytes } = measured;
      const followingMs = totalMs(this.waiting.values());
      const startMs = await placeFile(source, { ...measured, followingMs, startMs: this.startOf(tail) }, this.delivery);
      Object.assign(entry, { digest, bytes, placed: { digest, shiftMs: startMs - source.startMs } });
    }
    this.last = tail;
  }

  /** A finished file is registered under its final digest too, so that a later `send` of it is recognised. */
  async reportLength({ source, entry }: Tail, final: boolean): Promise<void> {
    if (!entry.placed || entry.endMs === undefined) return;
    const startMs = source.startMs + entry.placed.shiftMs;
    const version = final
      ? { digest: entry.digest, bytes: entry.bytes, opening: entry.opening }
      : { digest: entry.placed.digest };
    const { ingest, structure } = this.delivery;
    await ingest.place(structure, { ...version, startMs, durationMs: entry.endMs - startMs });
  }

  private startOf({ source }: Tail): number | undefined {
    const { last, delivery } = this;
    if (last?.entry.endMs === undefined) return delivery.startMs;
    const { endMs } = last.entry;
    const own = { startMs: last.source.startMs, endMs: endMs - last.shiftMs, periodMs: last.periodMs };
    if (carriesOn(source, own)) return Math.max(source.startMs + last.shiftMs, endMs);
    return delivery.startMs === undefined ? undefined : endMs + RECORD_GAP_MS;
  }
}
