import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep, setImmediate as yieldToLoop } from 'node:timers/promises';
import type { Database, RootDatabase } from 'lmdb';
import type { Logger } from 'pino';
import { DAY_MS, HOUR_MS } from '../../../streams/model/time.js';
import { isBinaryFrame } from '../../../streams/model/wire.js';
import {
  type Checkpoint,
  type Keeping,
  type Lease,
  type Log,
  type LogRecord,
  type NewRecord,
  type PartitionWorker,
  type Position,
  type Reader,
  TOPICS,
  type Topic,
} from '../../runtime/log.js';
import { Watchdog } from '../../runtime/watchdog.js';
import { Backlog } from './backlog.js';
import { openDatabase } from './folder.js';
import { TopicStore } from './topics.js';
import { writeDurably } from './write.js';

const RETRY_MS = 2000;
/** A backup appends from another process, which cannot wake this one's readers. */
const POLL_MS = 500;
/** Handing a batch to a stage's thread costs more than a second of strain does, so quick senders' frames go together. */
const FRAME_SPACING_MS = 10;
const SMALL_FRAME_BYTES = 2 ** 15;
const EXPIRE_EVERY_MS = HOUR_MS;

/** The embedded mode's log: every topic has one partition, which this process owns. */
export class LmdbLog implements Log {
  private readonly root: RootDatabase;
  private readonly topics: TopicStore;
  private readonly offsets: Database<number, string>;
  private readonly states: Database<Uint8Array, [string, string]>;
  private readonly appended = new EventEmitter().setMaxListeners(0);
  private readonly backlog = new Backlog();
  private readonly groupsOf = new Map<Topic, string[]>();
  private readonly expiry = setInterval(() => this.expire(Date.now()).catch(this.report), EXPIRE_EVERY_MS).unref();
  private readonly poll = setInterval(() => this.wake(Object.keys(TOPICS)), POLL_MS);

  constructor(
    dataDir: string,
    private readonly recordDays: number,
    private readonly logger: Logger,
  ) {
    this.root = openDatabase(dataDir, 'log');
    this.topics = new TopicStore(this.root);
    this.offsets = this.root.openDB({ name: 'group-offsets' });
    this.states = this.root.openDB({ name: 'states', encoding: 'binary' });
  }

  async append(records: NewRecord[]): Promise<Position[]> {
    await this.backlog.admit(records);
    const offsets = await writeDurably(this.root, () => records.map((record) => this.topics.append(record)));
    this.wake(new Set(records.map((record) => record.topic)));
    return offsets.map((offset) => ({ partition: 0, offset }));
  }

  async consume(group: string, topic: Topic, start: (lease: Lease) => Promise<PartitionWorker>): Promise<Reader> {
    this.groupsOf.set(topic, [...(this.groupsOf.get(topic) ?? []), group]);
    const stopping = new AbortController();
    const watchdog = new Watchdog();
    let problem: string | undefined;
    const backlog = topic === 'strain' ? this.backlog : undefined;
    if (backlog) backlog.isBeingWorked = () => !problem && !watchdog.problem() && !stopping.signal.aborted;
    const fail = (error: unknown): void => {
      problem = (error as Error).message;
      this.logger.error({ group, err: error }, 'A worker failed, and starts again from its checkpoint');
    };
    const work = async (started: PartitionWorker): Promise<void> => {
      const worker = watchdog.watching(started);
      let sound = true;
      await this.tail(topic, this.offsets.get(group) ?? 0, stopping.signal, async (records, lag) => {
        await worker.process(records, lag);
        backlog?.worked(records, lag);
        if (records.length > 0) problem = undefined;
        const last = records.at(-1)?.value;
        if (lag === 0 && last && last.length < SMALL_FRAME_BYTES && isBinaryFrame(last)) await sleep(FRAME_SPACING_MS);
      }).catch((error) => {
        sound = false;
        fail(error);
      });
      await worker.close(sound);
    };
    const run = async (first: PartitionWorker): Promise<void> => {
      await work(first).catch(fail);
      while (await sleep(RETRY_MS, true, { signal: stopping.signal }).catch(() => false)) {
        await start(this.lease(group, topic)).then(work).catch(fail);
      }
    };
    const running = run(await start(this.lease(group, topic)));
    return {
      problem: () => {
        const found = problem ?? watchdog.problem();
        return found && `${group}: ${found}`;
      },
      stop: () => {
        stopping.abort();
        return running;
      },
    };
  }

  follow(topic: Topic, onRecord: (record: LogRecord) => void): Promise<Reader> {
    const stopping = new AbortController();
    let problem: string | undefined;
    return new Promise((resolve, reject) => {
      const stop = (): Promise<void> => {
        stopping.abort();
        return running;
      };
      const running = this.tail(topic, 0, stopping.signal, async (records, lag) => {
        for (const record of records) onRecord(record);
        if (lag === 0) resolve({ problem: () => problem, stop });
      }).catch((error) => {
        problem = `${topic}: ${error.message}`;
        reject(error);
      });
    });
  }

  async read(topic: Topic, { offset }: Position): Promise<LogRecord | undefined> {
    return this.topics.batch(topic, offset).find((record) => record.offset === offset);
  }

  async *checkpoints(group: string): AsyncIterable<[string, Uint8Array]> {
    yield* this.statesOf(group);
  }

  async close(): Promise<void> {
    clearInterval(this.expiry);
    clearInterval(this.poll);
    await this.root.close();
  }

  /** Removes the records that are past their retention at `nowMs`. */
  expire(nowMs: number): Promise<void> {
    const daysKept: Partial<Record<Keeping, number>> = { records: this.recordDays, 'days-30': 30, compacted: 1 };
    return writeDurably(this.root, () => {
      for (const [topic, keeping] of Object.entries(TOPICS)) {
        const days = daysKept[keeping];
        if (days !== undefined) this.topics.removeOlder(topic as Topic, nowMs - days * DAY_MS);
      }
    });
  }

  private readonly report = (error: unknown): void => this.logger.error({ err: error }, 'Old records were not removed');

  private wake(topics: Iterable<string>): void {
    for (const topic of topics) this.appended.emit(topic);
  }

  private async tail(
    topic: Topic,
    fromOffset: number,
    signal: AbortSignal,
    onBatch: PartitionWorker['process'],
  ): Promise<void> {
    let offset = fromOffset;
    do {
      const records = this.topics.batch(topic, offset);
      const end = this.topics.nextOffset(topic);
      offset = records.length > 0 ? records[records.length - 1].offset + 1 : end;
      await onBatch(records, end - offset);
      await yieldToLoop();
      while (offset >= this.topics.nextOffset(topic) && !signal.aborted) {
        await once(this.appended, topic, { signal }).catch(() => undefined);
      }
    } while (!signal.aborted);
  }

  private lease(group: string, topic: Topic): Lease {
    const offset = this.offsets.get(group);
    return {
      partition: 0,
      checkpoint: offset === undefined ? undefined : { offset, states: this.statesOf(group) },
      commit: (changes) => writeDurably(this.root, () => this.commit(group, topic, changes)),
      append: async (records) => void (await this.append(records)),
      appendHere: async (value) => void (await this.append([{ topic, key: '', value }])),
    };
  }

  private commit(group: string, topic: Topic, { offset, states }: Checkpoint): void {
    this.offsets.putSync(group, offset);
    for (const [structure, state] of states) this.states.putSync([group, structure], state);
    const readers = this.groupsOf.get(topic) ?? [];
    this.topics.removeBefore(topic, Math.min(...readers.map((reader) => this.offsets.get(reader) ?? 0)));
  }

  private statesOf(group: string): Map<string, Uint8Array> {
    const range = this.states.getRange({ start: [group, ''], end: [group, '\uffff'] });
    return new Map(range.map(({ key, value }): [string, Uint8Array] => [key[1], value]));
  }
}
