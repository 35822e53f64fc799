import type { Producer } from 'kafkajs';
import pLimit from 'p-limit';
import { InputError } from '../../../streams/model/input-error.js';
import type { Checkpoint } from '../../runtime/log.js';
import { decodeJson, encodeJson } from '../../runtime/records.js';
import { firstBatch, type Outgoing, toMessages } from './chunks.js';
import type { PartitionReader } from './partition-reader.js';
import type { Session } from './session.js';

/** These keys cannot be structures' ids. */
const POSITION_KEY = '@position';
const OWNER_KEY = '@owner';

export interface StoredCheckpoint extends Checkpoint {
  /** Where reading resumes. It is before `offset` if a record had begun to come in chunks by then. */
  readFrom: number;
}

export interface CheckpointPlace {
  group: string;
  /** The topic that the group reads. */
  input: string;
  /** The topic of its checkpoints. */
  topic: string;
  partition: number;
}

/** Writes one partition's checkpoints, each in a transaction, until another process claims the partition. */
export class CheckpointWriter {
  private readonly inTurn = pLimit(1);

  private constructor(
    private readonly session: Session,
    private readonly producer: Producer,
    private readonly place: CheckpointPlace,
  ) {}

  /**
   * Fences off the last owner, and aborts any checkpoint that it had begun. Every checkpoint that it completed lies
   * before `claimOffset`.
   */
  static async claim(
    session: Session,
    place: CheckpointPlace,
  ): Promise<{ writer: CheckpointWriter; claimOffset: number }> {
    const producer = await session.producer({ transactionalId: `${place.group}.${place.partition}` });
    const writer = new CheckpointWriter(session, producer, place);
    const claim = toMessages(place.partition, OWNER_KEY, encodeJson({ claimedMs: Date.now() }));
    return { writer, claimOffset: await writer.transact(claim) };
  }

  async write({ offset, readFrom, states }: StoredCheckpoint): Promise<void> {
    const entries = [...states, [POSITION_KEY, encodeJson({ offset, readFrom })] as const];
    const messages = entries.flatMap(([key, value]) => toMessages(this.place.partition, key, value));
    await this.inTurn(() => this.transact(messages, offset));
  }

  /** A failure ends the session. The next claim, or the broker's timeout, then aborts the transaction. */
  private async transact(messages: Outgoing[], groupOffset?: number): Promise<number> {
    const { session, producer } = this;
    const { group, input, topic, partition } = this.place;
    session.signal.throwIfAborted();
    const transaction = await session.run(producer.transaction());
    let baseOffset = 0;
    while (messages.length > 0) {
      const batch = messages.splice(0, firstBatch(messages).length);
      const [result] = await session.run(transaction.send({ topic, messages: batch }));
      baseOffset = Number(result.baseOffset);
    }
    // We never read the group's offsets. They let Kafka's own tools show the lag.
    if (groupOffset !== undefined) {
      const topics = [{ topic: input, partitions: [{ partition, offset: String(groupOffset) }] }];
      await session.run(transaction.sendOffsets({ consumerGroupId: group, topics }));
    }
    await session.run(transaction.commit());
    return baseOffset;
  }
}

type Source = Pick<PartitionReader, 'topic' | 'partition' | 'assembler' | typeof Symbol.asyncIterator>;

/**
 * The last checkpoint in a partition, read to its end and at least past `pastOffset`. It throws if a part of it cannot
 * be read, since an older state at the newer position would silently skip the data between them.
 */
export async function readCheckpoint(reader: Source, pastOffset = -1): Promise<StoredCheckpoint | undefined> {
  const damaged = (reason: string): InputError =>
    new InputError(
      `A checkpoint in ${reader.topic} partition ${reader.partition} is damaged. ${reason}. Restore a backup.`,
    );
  const states = new Map<string, Uint8Array>();
  const offsets = new Map<string, number>();
  for await (const { records, nextOffset, lag, caughtUp } of reader) {
    for (const { key, value, offset, fault } of records) {
      if (fault) throw damaged(fault);
      // The copy lets go of the reply that the state came in.
      if (value) states.set(key, new Uint8Array(value));
      offsets.set(key, offset);
    }
    if (lag > 0 || !caughtUp || nextOffset <= pastOffset) continue;
    // Compaction leaves stray chunks of older states, but only ahead of the latest.
    const torn = reader.assembler.pending().find(({ key, firstOffset }) => firstOffset > (offsets.get(key) ?? -1));
    if (torn) throw damaged(`The state of ${torn.key} lacks chunks`);
    const position = states.get(POSITION_KEY);
    states.delete(POSITION_KEY);
    states.delete(OWNER_KEY);
    if (!position && states.size > 0) throw damaged('Its position is missing');
    return position && { ...decodeJson<{ offset: number; readFrom: number }>(position), states };
  }
  throw new Error(`Reading ${reader.topic} was cut short.`);
}
