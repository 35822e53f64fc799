/** All that we use of kafkajs beyond its published types. It is pinned at 2.2.4, its last release. */
import { createRequire } from 'node:module';
import type { Broker, Cluster, Kafka, KafkaJSProtocolError } from 'kafkajs';

const require = createRequire(import.meta.url);

export interface Decoder {
  readInt8(): number;
  readInt16(): number;
  readInt32(): number;
  readInt64(): bigint;
  readVarInt(): number;
  readVarLong(): unknown;
  readString(): string;
  readBytes(): Buffer | null;
  readVarIntBytes(): Buffer | null;
  readArray<Item>(read: () => Item): Item[];
}

export const Decoder: new (bytes: Buffer) => Decoder = require('kafkajs/src/protocol/decoder');

/** The hash of Kafka's Java client, and of `partitioner=murmur2` in librdkafka. */
export const murmur2: (key: string) => number = require('kafkajs/src/producer/partitioners/default/murmur2');

export const protocolError: (code: number) => KafkaJSProtocolError =
  require('kafkajs/src/protocol/error').createErrorFromCode;

const fetchRequest: (options: object) => object = require('kafkajs/src/protocol/requests/fetch/v11/request');

/** Sends a read-committed Fetch v11, and leaves its reply to `decode`. */
export function sendFetch<Reply>(
  broker: Broker,
  options: Parameters<Broker['fetch']>[0],
  decode: (reply: Buffer) => Reply,
): Promise<Reply> {
  const { connectionPool } = broker as Broker & { connectionPool: { send(exchange: object): Promise<Reply> } };
  const response = { decode, parse: (reply: Reply) => reply };
  return connectionPool.send({ request: fetchRequest({ replicaId: -1, minBytes: 1, ...options }), response });
}

/** kafkajs hands out its pool of brokers only to a partition assigner. This consumer never joins a group. */
export function clusterOf(kafka: Kafka): Cluster {
  let pool: unknown;
  const capture = ({ cluster }: { cluster: Cluster }): never => {
    pool = cluster;
    return undefined as never;
  };
  kafka.consumer({ groupId: 'unused', partitionAssigners: [capture], allowAutoTopicCreation: false });
  return pool as Cluster;
}

// As released, every idle connection wakes each millisecond to look at an empty queue, and takes a tenth of a core.
const requestQueue = require('kafkajs/src/network/requestQueue').prototype;
const { scheduleCheckPendingRequests } = requestQueue;
requestQueue.scheduleCheckPendingRequests = function (this: { pending: unknown[] }): void {
  if (this.pending.length > 0) scheduleCheckPendingRequests.call(this);
};

// As released, a reply that arrives whole is still copied, to join it to the empty rest of the one before.
const connection = require('kafkajs/src/network/connection').prototype;
const { processData } = connection;
connection.processData = function (this: { chunks: Buffer[]; bytesBuffered: number }, bytes: Buffer): void {
  if (this.bytesBuffered === 0) this.chunks = [];
  processData.call(this, bytes);
};
