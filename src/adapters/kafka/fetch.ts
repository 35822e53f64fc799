import type { Broker } from 'kafkajs';
import { type Batch, splitBatches } from './batches.js';
import { Decoder, protocolError, sendFetch } from './internals.js';

const PARTITION_BYTES = 2 ** 21;
const REPLY_BYTES = 16 * 2 ** 20;

export interface Place {
  topic: string;
  partition: number;
  offset: number;
}

export interface Fetched {
  topic: string;
  partition: number;
  errorCode: number;
  /** The offset after the last record, even of a transaction that is still open. */
  highWatermark: number;
  /** The offset after the last committed record. */
  endOffset: number;
  batches: Batch[];
}

/** Asks a broker for the batches from each place on. It waits up to `maxWaitTime` ms for there to be any. */
export async function fetchBatches(broker: Broker, places: Place[], maxWaitTime: number): Promise<Fetched[]> {
  // Only the first partition that has records may exceed the limits, so each must get its turn in front.
  const first = Math.floor(Math.random() * places.length);
  const topics = [...places.slice(first), ...places.slice(0, first)].map(({ topic, partition, offset }) => ({
    topic,
    partitions: [{ partition, fetchOffset: String(offset), maxBytes: PARTITION_BYTES }],
  }));
  return (await sendFetch(broker, { topics, maxWaitTime, maxBytes: REPLY_BYTES }, decodeReply)).partitions;
}

function decodeReply(bytes: Buffer): { clientSideThrottleTime: number; partitions: Fetched[] } {
  const reply = new Decoder(bytes);
  const clientSideThrottleTime = reply.readInt32();
  const errorCode = reply.readInt16();
  if (errorCode !== 0) throw protocolError(errorCode);
  reply.readInt32(); // fetch session
  const topics = reply.readArray(() => {
    const topic = reply.readString();
    return reply.readArray(() => decodePartition(reply, topic));
  });
  return { clientSideThrottleTime, partitions: topics.flat() };
}

function decodePartition(reply: Decoder, topic: string): Fetched {
  const partition = reply.readInt32();
  const errorCode = reply.readInt16();
  const highWatermark = Number(reply.readInt64());
  const endOffset = Number(reply.readInt64());
  reply.readInt64(); // log start
  const aborted = reply.readArray(() => ({ producerId: reply.readInt64(), firstOffset: Number(reply.readInt64()) }));
  reply.readInt32(); // preferred replica
  const records = reply.readBytes();
  return {
    topic,
    partition,
    errorCode,
    highWatermark,
    endOffset,
    batches: records ? splitBatches(records, aborted) : [],
  };
}
