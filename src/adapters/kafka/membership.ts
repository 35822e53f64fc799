import { once } from 'node:events';
import type { Consumer } from 'kafkajs';
import type { Logger } from 'pino';
import { pause } from '../../runtime/deadline.js';
import { stickyAssigner } from './assigner.js';
import { type Connect, rootCause, type Session } from './session.js';

const RETRY_MS = 500;
const LONGEST_HEARTBEAT_MS = 1000;
const LEAVE_TIMEOUT_MS = 3000;
/** Partitions that someone adds are noticed within this. */
const METADATA_AGE_MS = 10_000;

export interface MembershipOptions {
  group: string;
  topic: string;
  sessionTimeoutMs: number;
  connect: Connect;
  logger: Logger;
  /** Told of all the partitions that this process now owns. */
  onAssigned(partitions: number[]): void;
}

/**
 * A place in a consumer group. Its kafkajs consumer stays paused and only sends heartbeats, so that they go on however
 * slow a batch is, and the partitions that stay with this process are worked on throughout a rebalance.
 */
export class Membership {
  private readonly stopping = new AbortController();
  private readonly running = this.stopping.signal;
  private readonly done: Promise<void>;
  private session?: Session;
  private consumer?: Consumer;
  private partitions: number[] = [];
  private trouble?: string = 'joining the consumer group';
  private validUntilMs = 0;
  private watchdog?: NodeJS.Timeout;

  constructor(private readonly options: MembershipOptions) {
    this.done = this.run();
  }

  /** False as soon as the group may have given up on this process, as after a long freeze. */
  readonly isValid = (): boolean => Date.now() < this.validUntilMs;

  problem(): string | undefined {
    return this.trouble;
  }

  /** Leaving lets the others take over at once, without waiting for the session to time out. */
  async leave(): Promise<void> {
    this.stopping.abort();
    if (this.consumer && !this.trouble) {
      await this.session?.run(this.consumer.stop(), LEAVE_TIMEOUT_MS).catch(() => undefined);
    }
    this.session?.close();
    await this.done;
  }

  private async run(): Promise<void> {
    while (!this.running.aborted) {
      const session = this.options.connect();
      const ended = once(session.signal, 'abort');
      this.session = session;
      this.join(session).catch((error) => session.close(error));
      await ended;
      clearTimeout(this.watchdog);
      this.validUntilMs = 0;
      this.assign([]);
      if (this.running.aborted) return;
      this.consumer?.stop().catch(() => undefined);
      const trouble = `out of the consumer group: ${rootCause(session.signal.reason).message}`;
      if (trouble !== this.trouble) this.options.logger.warn({ reason: trouble }, 'Joining the group again');
      this.trouble = trouble;
      await pause(RETRY_MS, this.running);
    }
  }

  private async join(session: Session): Promise<void> {
    const { group, topic, sessionTimeoutMs } = this.options;
    const heartbeatInterval = Math.min(LONGEST_HEARTBEAT_MS, sessionTimeoutMs / 4);
    const consumer = session.kafka.consumer({
      groupId: group,
      partitionAssigners: [stickyAssigner(topic, () => this.partitions)],
      sessionTimeout: sessionTimeoutMs,
      rebalanceTimeout: sessionTimeoutMs,
      heartbeatInterval,
      maxWaitTimeInMs: heartbeatInterval / 2,
      metadataMaxAge: METADATA_AGE_MS,
      allowAutoTopicCreation: false,
      retry: { retries: 6, restartOnFailure: async () => false },
    });
    this.consumer = consumer;
    this.listen(session, consumer);
    await consumer.connect();
    await consumer.subscribe({ topic });
    await consumer.run({ autoCommit: false, eachBatch: async () => undefined });
  }

  private listen(session: Session, consumer: Consumer): void {
    const { topic, sessionTimeoutMs, logger } = this.options;
    const { CRASH, GROUP_JOIN, HEARTBEAT, REBALANCING } = consumer.events;
    const expectNewsWithin = (ms: number): void => {
      if (session.signal.aborted) return;
      this.validUntilMs = Date.now() + ms;
      clearTimeout(this.watchdog);
      this.watchdog = setTimeout(() => session.close(new Error(`no heartbeat got through for ${ms} ms`)), ms);
    };
    // A rebalance waits for dead members' sessions to end, and there are no heartbeats meanwhile.
    const rebalanceMs = 3 * sessionTimeoutMs;
    let memberId: string | undefined;
    expectNewsWithin(rebalanceMs);
    consumer.on(REBALANCING, () => expectNewsWithin(rebalanceMs));
    consumer.on(HEARTBEAT, () => expectNewsWithin(sessionTimeoutMs));
    consumer.on(CRASH, ({ payload }) => session.close(payload.error));
    consumer.on(GROUP_JOIN, ({ payload }) => {
      if (session.signal.aborted) return;
      consumer.pause([{ topic }]);
      expectNewsWithin(sessionTimeoutMs);
      // A new id means that the group went on without us, and others may have owned our partitions.
      if (payload.memberId !== memberId) this.assign([]);
      memberId = payload.memberId;
      this.trouble = undefined;
      this.assign(payload.memberAssignment[topic] ?? []);
      logger.info({ partitions: this.partitions }, 'Joined the group');
    });
  }

  private assign(partitions: number[]): void {
    this.partitions = partitions;
    if (!this.running.aborted) this.options.onAssigned(partitions);
  }
}
