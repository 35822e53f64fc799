import type { Checkpoint } from '../../runtime/log.js';
import type { CheckpointWriter, StoredCheckpoint } from './checkpoints.js';
import type { Assembler } from './chunks.js';

const IDLE_COMMIT_MS = 5000;

/** Turns a worker's checkpoints into ones that reading can resume from. */
export class Progress {
  /** The offset after the last record that the worker was given. */
  givenTo: number;
  private committed: number;
  private committedMs = Date.now();
  /** The first and last offsets of chunked records that ended after the last commit. */
  private spans: [number, number][] = [];

  constructor(
    private readonly writer: CheckpointWriter,
    private readonly assembler: Assembler,
    start: StoredCheckpoint | undefined,
  ) {
    this.committed = start?.offset ?? 0;
    this.givenTo = this.committed;
    assembler.onJoined = (first, last) => this.spans.push([first, last]);
  }

  async commit(changes: Checkpoint): Promise<void> {
    const offset = Math.max(changes.offset, this.committed);
    this.spans = this.spans.filter(([, last]) => last >= offset);
    const readFrom = Math.min(offset, this.assembler.oldestPendingOffset, ...this.spans.map(([first]) => first));
    await this.writer.write({ offset, readFrom, states: changes.states });
    this.committed = Math.max(offset, this.committed);
    this.committedMs = Date.now();
  }

  /** Moves past messages that the worker never saw, such as forwarded ones, which it would not checkpoint. */
  async passOver(nextOffset: number): Promise<void> {
    const due = Date.now() - this.committedMs > IDLE_COMMIT_MS;
    if (due && this.givenTo <= this.committed && nextOffset > this.committed) {
      await this.commit({ offset: nextOffset, states: new Map() });
    }
  }
}
