import pLimit from 'p-limit';
import type { Logger } from 'pino';
import { LIMITS } from '../../streams/model/limits.js';
import { TICK_MS } from '../../streams/model/uptime.js';
import type { Lease, LogRecord, PartitionWorker } from './log.js';
import type { Metrics } from './metrics.js';
import { encodeJson, jsonRecord } from './records.js';
import { isStructureKey, type Runner, type SettingsInForce, settingsFingerprint } from './runner.js';
import type { SettingsBook } from './settings-book.js';
import { STAGE_TOPICS, type StageName, TICKED_STAGES } from './stages.js';

const HOUSEKEEPING_MS = 250;
const CHECKPOINT_MS = 10_000;
/** A state outweighs 10 s of its frames, so a large fleet writes states less often, and replays more after a crash. */
const CHECKPOINT_MS_PER_STRUCTURE = 300;
const LONGEST_CHECKPOINT_MS = 60_000;
/** Reports and checkpoints are spaced so that each takes no more than one part in this many of the time. */
const UPKEEP_SHARE = 30;
const REPORT_MS = 500;
const REPORT_MS_PER_STRUCTURE = 40;

export interface StageWorkerOptions {
  stage: StageName;
  book: SettingsBook;
  logger: Logger;
  metrics: Metrics;
  /** How many structures the stage has in this process. */
  structureCount(): number;
  onBatch?(): void;
  onClosed(): void;
}

/** The partitions of one process must not all checkpoint at once, or alerts wait behind them. */
function unevenlyAfter(spacingMs: number): number {
  return Date.now() + spacingMs * (0.75 + Math.random() / 2);
}

/**
 * The one loop: restore, read, process, deliver, checkpoint. Outputs are durable before the checkpoint that follows
 * them, so a crash can repeat an output but never lose one.
 */
export class StageWorker implements PartitionWorker {
  readonly structures = new Set<string>();
  /** Whether it has ever reached the end of its partition. */
  caughtUp = false;
  /** Set when upkeep fails. The next batch throws it, which starts a new worker from the last checkpoint. */
  failure?: unknown;

  private readonly inTurn = pLimit(1);
  private readonly timers: NodeJS.Timeout[] = [];
  private lag = 0;
  private nextOffset = 0;
  private committedOffset = 0;
  private nextCheckpointMs = unevenlyAfter(CHECKPOINT_MS);
  private nextReportsMs = 0;
  private closed = false;

  constructor(
    private readonly lease: Lease,
    private readonly runner: Runner,
    private readonly options: StageWorkerOptions,
  ) {}

  /** Whether its state can be acted on. */
  get current(): boolean {
    return this.caughtUp && !this.failure && !this.closed;
  }

  async start(): Promise<this> {
    const { offset, states } = this.lease.checkpoint ?? { offset: 0, states: new Map() };
    await this.runner.restore(offset, states);
    for (const structure of states.keys()) this.structures.add(structure);
    states.clear();
    this.nextOffset = offset;
    this.committedOffset = offset;
    this.every(HOUSEKEEPING_MS, () => this.inTurn(() => this.upkeep()));
    this.every(TICK_MS, () => this.tick());
    return this;
  }

  process(records: LogRecord[], lag: number): Promise<void> {
    return this.inTurn(async () => {
      if (this.failure) throw this.failure;
      try {
        if (records.length > 0) await this.run(records);
      } catch (error) {
        // The state is now ahead of the outputs delivered, and must never be checkpointed.
        this.failure = error;
        throw error;
      }
      this.lag = lag;
      this.options.metrics.lag.set({ stage: this.options.stage, partition: this.lease.partition }, lag);
      if (lag === 0 && !this.caughtUp) await this.publishReports(Number.POSITIVE_INFINITY);
      this.caughtUp ||= lag === 0;
      this.options.onBatch?.();
    });
  }

  async close(stillOwned: boolean): Promise<void> {
    for (const timer of this.timers) clearInterval(timer);
    this.closed = true;
    this.options.metrics.lag.remove({ stage: this.options.stage, partition: this.lease.partition });
    await this.inTurn(async () => {
      if (!stillOwned || this.failure) return;
      await this.publishReports(Number.POSITIVE_INFINITY);
      await this.checkpoint();
    }).finally(this.options.onClosed);
  }

  private async run(records: LogRecord[]): Promise<void> {
    const { stage, logger, metrics } = this.options;
    const result = await this.runner.process(records, this.admit(records));
    for (const structure of result.created) this.structures.add(structure);
    for (const { key, reason, ourFault } of result.failures) {
      logger[ourFault ? 'error' : 'warn']({ stage, key, reason }, 'A message went to the dead letters');
    }
    if (result.records.length > 0) await this.lease.append(result.records);
    this.nextOffset = records[records.length - 1].offset + 1;
    if (result.onceSaved.length > 0) await this.checkpoint().then(() => this.lease.append(result.onceSaved));
    metrics.messages.inc({ stage }, records.length);
    metrics.readings.inc(result.readings);
    metrics.deadLetters.inc({ stage }, result.failures.length);
  }

  /** The first settings of each new structure that there is room for. Other people's producers may key by anything. */
  private admit(records: LogRecord[]): Map<string, SettingsInForce> {
    const { book, structureCount } = this.options;
    const newKeys = new Set(records.map(({ key }) => key).filter((key) => key !== '' && !this.structures.has(key)));
    if (newKeys.size === 0) return new Map();
    const admitted = [...newKeys].filter(isStructureKey).slice(0, Math.max(0, LIMITS.structures - structureCount()));
    return new Map(admitted.map((key) => [key, book.inForce(key)]));
  }

  private async upkeep(): Promise<void> {
    if (this.closed || this.failure) return;
    const spacingMs = Math.max(REPORT_MS, REPORT_MS_PER_STRUCTURE * this.options.structureCount());
    if (Date.now() >= this.nextReportsMs) await this.publishReports(Date.now() - spacingMs);
    if (Date.now() >= this.nextCheckpointMs) await this.checkpoint();
  }

  private async publishReports(dueMs: number): Promise<void> {
    const startedMs = Date.now();
    const reports = await Promise.resolve(this.runner.reports(dueMs)).catch((error) => {
      // Its thread has ended. An idle partition would get no batch to find that out by.
      this.failure = error;
      throw error;
    });
    this.nextReportsMs = startedMs + Math.min(TICK_MS, UPKEEP_SHARE * (Date.now() - startedMs));
    if (reports.length > 0) await this.lease.append(reports);
  }

  private async checkpoint(): Promise<void> {
    const startedMs = Date.now();
    if (this.nextOffset > this.committedOffset) {
      const states = await this.runner.snapshot();
      const fleetMs = Math.min(LONGEST_CHECKPOINT_MS, CHECKPOINT_MS_PER_STRUCTURE * this.options.structureCount());
      const spacingMs = Math.max(CHECKPOINT_MS, fleetMs, UPKEEP_SHARE * (Date.now() - startedMs));
      try {
        await this.lease.commit({ offset: this.nextOffset, states });
      } catch (error) {
        this.failure = error;
        throw error;
      }
      this.committedOffset = this.nextOffset;
      this.nextCheckpointMs = unevenlyAfter(spacingMs);
    }
  }

  /** Puts the time into the log, and new settings for any structure that lacks them. */
  private async tick(): Promise<void> {
    const { stage, book } = this.options;
    // After a failure even a stage with no use for ticks gets one, so that a batch comes and replaces this worker.
    if (this.failure || (TICKED_STAGES.includes(stage) && this.structures.size > 0)) {
      await this.lease.appendHere(encodeJson({ type: 'tick', nowMs: Date.now() }));
    }
    if (this.failure || this.lag > 0) return;
    const stale = [...(await this.runner.fingerprints())]
      .filter(([structure, fingerprint]) => fingerprint !== settingsFingerprint(book.inForce(structure)))
      .map(([structure]) =>
        jsonRecord(STAGE_TOPICS[stage], structure, { type: 'configure', ...book.inForce(structure) }),
      );
    if (stale.length > 0) await this.lease.append(stale);
  }

  private every(intervalMs: number, task: () => Promise<void>): void {
    let busy = false;
    const timer = setInterval(async () => {
      if (busy) return;
      busy = true;
      await task().catch((error) => {
        if (!this.closed) this.options.logger.error({ stage: this.options.stage, err: error }, 'Upkeep failed');
      });
      busy = false;
    }, intervalMs);
    this.timers.push(timer);
  }
}
