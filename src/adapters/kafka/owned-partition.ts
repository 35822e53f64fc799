import { addAbortListener } from 'node:events';
import type { Logger } from 'pino';
import { pause } from '../../runtime/deadline.js';
import type { Lease, LogRecord, NewRecord, PartitionWorker, Topic } from '../../runtime/log.js';
import { Watchdog } from '../../runtime/watchdog.js';
import { CheckpointWriter, readCheckpoint, type StoredCheckpoint } from './checkpoints.js';
import type { Fetcher } from './fetcher.js';
import type { Layout } from './layout.js';
import type { PartitionReader, Read } from './partition-reader.js';
import { Progress } from './progress.js';
import type { Parcel, Sender } from './sender.js';
import { type Connect, rootCause, type Session } from './session.js';
import { checkpointTopic, growToMatch } from './topics.js';

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 5000;

export interface GroupContext {
  group: string;
  topic: Topic;
  start(lease: Lease): Promise<PartitionWorker>;
  layout: Layout;
  connect: Connect;
  fetcher: Fetcher;
  sender: Sender;
  logger: Logger;
  isMember(): boolean;
}

/** Works on one partition while this process owns it. After any failure it starts again from the last checkpoint. */
export class OwnedPartition {
  private trouble?: string = 'restoring its checkpoint';
  private readonly watchdog = new Watchdog();
  private readonly releasing = new AbortController();
  private readonly logger: Logger;
  private readonly done: Promise<void>;
  private stillOwned = true;
  private retryMs = FIRST_RETRY_MS;

  constructor(
    private readonly context: GroupContext,
    private readonly partition: number,
    /** The end of this process's last turn with the partition. */
    previous: Promise<void> | undefined,
  ) {
    this.logger = context.logger.child({ partition });
    this.done = Promise.resolve(previous).then(() => this.run());
  }

  problem(): string | undefined {
    return this.trouble ?? this.watchdog.problem();
  }

  /** `stillOwned` lets the worker checkpoint a last time. */
  release(stillOwned: boolean): Promise<void> {
    this.stillOwned &&= stillOwned;
    this.releasing.abort();
    return this.done;
  }

  private async run(): Promise<void> {
    const { signal } = this.releasing;
    while (!signal.aborted) {
      const session = this.context.connect();
      await this.work(session).catch((error) => {
        if (signal.aborted && !this.stillOwned) return;
        const { message } = rootCause(session.signal.reason ?? error);
        if (message !== this.trouble)
          this.logger.error({ err: error }, 'A worker failed, and returns to its checkpoint');
        this.trouble = message;
      });
      session.close();
      await pause(this.retryMs, signal);
      this.retryMs = Math.min(2 * this.retryMs, LONGEST_RETRY_MS);
    }
  }

  private async work(session: Session): Promise<void> {
    const { topic, layout, start } = this.context;
    const { writer, checkpoint } = await this.restore(session);
    const reader = this.open(session, layout.name(topic), checkpoint?.readFrom ?? 0, true);
    const progress = new Progress(writer, reader.assembler, checkpoint);
    const worker = this.watchdog.watching(await start(this.lease(progress, checkpoint)));
    let sound = false;
    try {
      await this.feed(worker, reader, progress);
      // A checkpoint that failed has ended the session, which closed the reader.
      session.signal.throwIfAborted();
      sound = true;
    } finally {
      await worker.close(sound && this.stillOwned);
    }
  }

  private async restore(session: Session): Promise<{ writer: CheckpointWriter; checkpoint?: StoredCheckpoint }> {
    const { partition } = this;
    const { group, topic, layout } = this.context;
    const [input, checkpoints] = [layout.name(topic), layout.name(checkpointTopic(group))];
    const interruption = addAbortListener(this.releasing.signal, () => {
      this.stillOwned = false;
      session.close();
    });
    try {
      if (!layout.partitions(checkpointTopic(group)).includes(partition)) {
        const admin = session.kafka.admin();
        await session.run(admin.connect().then(() => growToMatch(admin, checkpoints, input)));
      }
      const place = { group: layout.name(group), input, topic: checkpoints, partition };
      const { writer, claimOffset } = await CheckpointWriter.claim(session, place);
      return { writer, checkpoint: await readCheckpoint(this.open(session, checkpoints, 0), claimOffset) };
    } finally {
      interruption[Symbol.dispose]();
    }
  }

  /** The reader closes when the session ends or the partition is released. */
  private open(session: Session, topic: string, offset: number, lends = false): PartitionReader {
    const reader = this.context.fetcher.open({ topic, partition: this.partition, offset }, lends);
    const onRelease = addAbortListener(this.releasing.signal, () => reader.close());
    addAbortListener(session.signal, () => {
      reader.close();
      onRelease[Symbol.dispose]();
    });
    return reader;
  }

  private lease(progress: Progress, checkpoint: Lease['checkpoint']): Lease {
    const { partition } = this;
    const { topic, layout } = this.context;
    return {
      partition,
      checkpoint,
      commit: (changes) => progress.commit(changes),
      append: (records) => this.send(records.map((record) => layout.address(record))),
      appendHere: (value) => this.send([{ topic: layout.name(topic), partition, key: '', value }]),
    };
  }

  private async send(parcels: Parcel[]): Promise<void> {
    await this.context.sender.send(parcels, () => this.stillOwned && this.context.isMember());
  }

  private async feed(worker: PartitionWorker, reader: PartitionReader, progress: Progress): Promise<void> {
    const resumeOffset = progress.givenTo;
    let lastLag: number | undefined;
    for await (const read of reader) {
      const { nextOffset, lag } = read;
      const records = await this.keepOwn(read.records.filter(({ offset }) => offset >= resumeOffset));
      records.push(...this.losses(read, reader));
      if (records.length > 0) progress.givenTo = records[records.length - 1].offset + 1;
      if (records.length > 0 || lag !== lastLag) await worker.process(records, lag);
      await progress.passOver(nextOffset);
      lastLag = lag;
      this.trouble = undefined;
      this.retryMs = FIRST_RETRY_MS;
    }
  }

  /**
   * Other producers hash keys in other ways. What they put on the wrong partition is forwarded in order, since
   * processing it here would give its structure a second state.
   */
  private async keepOwn(records: LogRecord[]): Promise<LogRecord[]> {
    const { topic, layout } = this.context;
    const own: LogRecord[] = [];
    const strays: NewRecord[] = [];
    for (const record of records) {
      const { key, value, fault } = record;
      if (key === '' || fault || layout.partitionOf(topic, key) === this.partition) own.push(record);
      else strays.push({ topic, key, value });
    }
    if (strays.length > 0) await this.send(strays.map((stray) => layout.address(stray)));
    return own;
  }

  /** Records that stand for what can never be read, so that each loss leaves a dead letter. */
  private losses({ removed, nextOffset, lag }: Read, reader: PartitionReader): LogRecord[] {
    const offset = nextOffset - 1;
    const abandoned = lag === 0 ? reader.assembler.expire(offset, Date.now()) : [];
    if (!removed) return abandoned;
    const fault = `Kafka's retention removed offsets ${removed[0]} to ${removed[1] - 1} before they were processed`;
    this.logger.error({ topic: reader.topic, lost: removed[1] - removed[0] }, `DATA WAS LOST. ${fault}`);
    return [...abandoned, { partition: this.partition, offset, key: '', value: null, fault }];
  }
}
