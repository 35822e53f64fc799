/**
 * Kafka's record batches (https://kafka.apache.org/documentation/#recordbatch). kafkajs decompresses a whole reply at
 * once, with no bound, and one batch that it cannot read stops every partition. So batches are opened here, one by one.
 */
import { decompress } from './codecs.js';
import { Decoder } from './internals.js';

/** Where each field of a batch's header is. */
const AT = { length: 8, attributes: 21, lastOffsetDelta: 23, producerId: 43, count: 57, records: 61 };
const LENGTH_PREFIX_BYTES = 12;
const CODEC_MASK = 0x07;
const TRANSACTIONAL = 0x10;
const CONTROL = 0x20;
/** No key of ours is this long, and a longer one would not fit in its own dead letter. */
const MAX_KEY_BYTES = 512;

export const CHUNK_HEADER = 'spanwatch-chunk';

export interface Batch {
  firstOffset: number;
  nextOffset: number;
  /** Absent if it holds nothing for readers: a transaction's marker, or records that were aborted. */
  bytes?: Buffer;
}

export interface Message {
  offset: number;
  key: string;
  value: Buffer | null;
  /** The value of its chunk header. */
  chunk?: string;
}

export interface AbortedTransaction {
  producerId: bigint;
  firstOffset: number;
}

/** The whole batches of a partition's part of a reply, which may end in a cut one. */
export function splitBatches(records: Buffer, abortedTransactions: AbortedTransaction[]): Batch[] {
  const toCome = abortedTransactions.toSorted((a, b) => b.firstOffset - a.firstOffset);
  const aborting = new Set<bigint | undefined>();
  const batches: Batch[] = [];
  for (let start = 0; start + AT.records <= records.length; ) {
    const end = start + LENGTH_PREFIX_BYTES + records.readUInt32BE(start + AT.length);
    if (end > records.length) break;
    const bytes = records.subarray(start, end);
    const firstOffset = Number(bytes.readBigInt64BE(0));
    const nextOffset = firstOffset + bytes.readInt32BE(AT.lastOffsetDelta) + 1;
    const attributes = bytes.readInt16BE(AT.attributes);
    const producerId = bytes.readBigInt64BE(AT.producerId);
    while ((toCome.at(-1)?.firstOffset ?? nextOffset) < nextOffset) aborting.add(toCome.pop()?.producerId);
    if (attributes & CONTROL) aborting.delete(producerId);
    const hidden = attributes & CONTROL || (attributes & TRANSACTIONAL && aborting.has(producerId));
    batches.push({ firstOffset, nextOffset, bytes: hidden ? undefined : bytes });
    start = end;
  }
  return batches;
}

/** It throws if the batch is damaged. */
export function openBatch({ firstOffset, nextOffset, bytes }: Batch): Message[] {
  const count = bytes?.readInt32BE(AT.count);
  if (!bytes || !count) return [];
  const records = new Decoder(decompress(bytes.readInt16BE(AT.attributes) & CODEC_MASK, bytes.subarray(AT.records)));
  let lastOffset = firstOffset - 1;
  return Array.from({ length: count }, () => {
    const message = readMessage(records, firstOffset);
    // A wild offset would be checkpointed, and the records up to it skipped.
    if (!(message.offset > lastOffset && message.offset < nextOffset)) throw new Error('its offsets are out of order');
    lastOffset = message.offset;
    return message;
  });
}

function readMessage(record: Decoder, firstOffset: number): Message {
  record.readVarInt(); // length
  record.readInt8(); // attributes
  record.readVarLong(); // timestamp
  const offset = firstOffset + record.readVarInt();
  const key = record.readVarIntBytes()?.toString('utf8', 0, MAX_KEY_BYTES) ?? '';
  const message: Message = { offset, key, value: record.readVarIntBytes() };
  for (let headers = record.readVarInt(); headers > 0; headers--) {
    const [name, value] = [record.readVarIntBytes(), record.readVarIntBytes()];
    if (name?.toString() === CHUNK_HEADER) message.chunk = value?.toString('utf8', 0, MAX_KEY_BYTES) ?? '';
  }
  return message;
}
