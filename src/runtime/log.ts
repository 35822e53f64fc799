/** How long a topic keeps its records. */
export type Keeping =
  /** Until every group that reads it has checkpointed past them. */
  | 'until-processed'
  /** The latest record of each key. */
  | 'compacted'
  /** For `retention.recordDays`. */
  | 'records'
  | 'days-30'
  | 'forever';

export const TOPICS = {
  /** Frames, and the strain stage's commands and ticks. */
  strain: 'until-processed',
  /** Passes, and the deflection stage's commands. */
  fog: 'until-processed',
  /** Findings, and the alerting stage's commands, delivery results and ticks. */
  findings: 'until-processed',
  /** Rows of history. */
  results: 'until-processed',
  /** Each stage's documents about each structure. */
  status: 'compacted',
  alerts: 'compacted',
  deliveries: 'compacted',
  /** Changes of settings, tokens and targets. It has one partition, so that all readers see one order. */
  settings: 'forever',
  audit: 'records',
  /** Raw readings around findings. */
  captures: 'records',
  /** Owners' drawings of their structures. */
  pictures: 'compacted',
  'dead-letters': 'days-30',
} as const satisfies Record<string, Keeping>;

export type Topic = keyof typeof TOPICS;

export interface NewRecord {
  topic: Topic;
  /** A structure's id, alone or before a "/". The id alone decides the partition. */
  key: string;
  /** Of any size. Null removes the key from a compacted topic. */
  value: Uint8Array | null;
}

export interface Position {
  partition: number;
  offset: number;
}

export interface LogRecord extends Position {
  key: string;
  value: Uint8Array | null;
  /** Set when the log could not read what was here. The record then only stands for it, to become a dead letter. */
  fault?: string;
}

/** A group's place in a partition, and the state of each structure at that place. */
export interface Checkpoint {
  /** The next offset to read. */
  offset: number;
  states: Map<string, Uint8Array>;
}

/** A partition while this process owns it. */
export interface Lease {
  partition: number;
  /** Absent if the group has never committed here. Reading resumes at its offset. */
  checkpoint?: Checkpoint;
  /** Saves the offset and these changed states together. It must fail once another process owns the partition. */
  commit(changes: Checkpoint): Promise<void>;
  /** Appends the worker's outputs. It fails once the partition is lost, so that stale ones never follow newer. */
  append(records: NewRecord[]): Promise<void>;
  /** Appends a record with an empty key to this very partition. */
  appendHere(value: Uint8Array): Promise<void>;
}

export interface PartitionWorker {
  /**
   * Takes the next records. `lag` counts those still to come. It is first called at once, with no records if there
   * are none. Their bytes last only until it resolves. If it throws, the worker is closed and a new one starts from the
   * last checkpoint.
   */
  process(records: LogRecord[], lag: number): Promise<void>;
  /** `stillOwned` is true on a clean stop, when the worker may checkpoint a last time. */
  close(stillOwned: boolean): Promise<void>;
}

export interface Reader {
  /** Why it is not making progress, if it is not. */
  problem(): string | undefined;
  stop(): Promise<void>;
}

/** The log, in LMDB or in Kafka. Records of one structure keep their order within a topic. */
export interface Log {
  /** Resolves once the records are durable. A failure may leave some of them written. */
  append(records: NewRecord[]): Promise<Position[]>;
  /** Shares a topic's partitions among the processes of a group, with one worker for each partition owned. */
  consume(group: string, topic: Topic, start: (lease: Lease) => Promise<PartitionWorker>): Promise<Reader>;
  /** Passes on every record of a topic, from the oldest. It resolves once those present at the call have been. */
  follow(topic: Topic, onRecord: (record: LogRecord) => void): Promise<Reader>;
  /** One record, if it is still kept. */
  read(topic: Topic, position: Position): Promise<LogRecord | undefined>;
  /** A group's last committed state of every structure. */
  checkpoints(group: string): AsyncIterable<[structure: string, state: Uint8Array]>;
  close(): Promise<void>;
}

/** The service cannot take or give this now, and the caller should try again later. */
export class Unavailable extends Error {
  override readonly name = 'Unavailable';
}

export function structureOfKey(key: string): string {
  return key.split('/', 1)[0];
}
