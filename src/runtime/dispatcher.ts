import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { type Delivery, nextAttemptNumber, type SendResult } from '../../streams/alerts/delivery.js';
import type { AttemptMessage } from '../../streams/alerts/messages.js';
import type { AlertingState } from '../../streams/alerts/state.js';
import type { Target } from '../../streams/alerts/target.js';
import { SEVERITIES } from '../../streams/model/settings/alerts.js';
import { Lane, type Send } from './lane.js';

const POLL_MS = 250;
/** Each result wakes the dispatcher, so looking through a long outbox is held to one part in this many of the time. */
const LOOK_SHARE = 20;
/** A lane looks at the outbox again this often, so that an urgent alert does not queue behind a backlog. */
const ROUND_MS = 1000;
/** A result that has not come back through the log by then belongs to a structure that moved to another worker. */
const RESULT_WAIT_MS = 600_000;
/** A new target may reach this worker a little after the first delivery to it. */
const UNKNOWN_TARGET_WAIT_MS = 30_000;
const STORE_RETRY_MS = 5000;
const STOP_GRACE_MS = 3000;

export interface DispatcherOptions {
  /** The states that this process owns and has caught up on. They are only read. */
  owned(): Iterable<AlertingState>;
  targets(): readonly Target[];
  send: Send;
  /** Appends a result to the alerting log, durably. */
  record(structure: string, input: AttemptMessage): Promise<void>;
  logger: Pick<Logger, 'warn'>;
  onFailure(error: unknown): void;
}

export interface Dispatcher {
  /** Says that the outbox may have changed. */
  wake(): void;
  stop(): Promise<void>;
}

/** Sends what the outboxes hold: one request at a time to each target, and in order for each alert. */
export function startDispatcher(options: DispatcherOptions): Dispatcher {
  return new OutboxDispatcher(options);
}

class OutboxDispatcher implements Dispatcher {
  private readonly lanes = new Map<string, Lane>();
  private readonly rounds = new Map<string, Promise<void>>();
  /** Attempts made, with their times. The outbox shows them as still due until their results come back. */
  private readonly attempted = new Map<string, number>();
  private readonly storing = new Set<Promise<void>>();
  private readonly poll = setInterval(() => this.wake(), POLL_MS);
  private readonly abandon = new AbortController();
  private nextLookMs = 0;
  private nextLook?: NodeJS.Timeout;
  private stopped = false;

  constructor(private readonly options: DispatcherOptions) {
    // Every lane with a request in flight listens.
    setMaxListeners(0, this.abandon.signal);
  }

  readonly wake = (): void => {
    if (this.stopped || this.nextLook) return;
    const waitMs = this.nextLookMs - performance.now();
    if (waitMs > 0) this.nextLook = setTimeout(() => this.look(), waitMs);
    else this.look();
  };

  private look(): void {
    this.nextLook = undefined;
    const startedMs = performance.now();
    const targets = new Map(this.options.targets().map((target) => [target.id, target]));
    if (targets.size > 0 && [...targets.keys()].every((id) => this.rounds.has(id))) return;
    const due = this.dueByTarget();
    for (const id of this.lanes.keys()) if (!targets.has(id)) this.lanes.delete(id);
    for (const id of new Set([...due.keys(), ...targets.keys()])) {
      const jobs = this.rounds.has(id) ? [] : this.jobsFor(targets.get(id), due.get(id) ?? []);
      if (jobs.length > 0) this.rounds.set(id, this.runRound(id, jobs));
    }
    this.nextLookMs = startedMs + LOOK_SHARE * (performance.now() - startedMs);
  }

  /** Lets requests in flight finish, since cutting one short means sending it again after the restart. */
  readonly stop = async (): Promise<void> => {
    this.stopped = true;
    clearInterval(this.poll);
    clearTimeout(this.nextLook);
    const finished = Promise.all(this.rounds.values());
    await Promise.race([finished, sleep(STOP_GRACE_MS, undefined, { ref: false })]);
    this.abandon.abort();
    await finished;
    await Promise.all(this.storing);
  };

  private dueByTarget(): Map<string, Delivery[]> {
    const nowMs = Date.now();
    for (const [key, atMs] of this.attempted) {
      if (nowMs - atMs < RESULT_WAIT_MS) break;
      this.attempted.delete(key);
    }
    const due = new Map<string, Delivery[]>();
    for (const state of this.options.owned()) {
      for (const delivery of firstInLine(state)) {
        if (delivery.nextAttemptMs > nowMs || this.attempted.has(attemptKey(delivery))) continue;
        if (!due.has(delivery.target)) due.set(delivery.target, []);
        due.get(delivery.target)?.push(delivery);
      }
    }
    return due;
  }

  private jobsFor(target: Target | undefined, due: Delivery[]): Job[] {
    if (!target) {
      const removed: SendResult = { outcome: 'rejected', detail: 'the target was removed' };
      const stranded = due.filter(({ queuedMs }) => Date.now() - queuedMs > UNKNOWN_TARGET_WAIT_MS);
      return stranded.map((delivery) => async () => this.record(delivery, removed));
    }
    const lane = this.laneOf(target);
    const deliveries = due.filter(({ notice }) => lane.accepts(notice)).sort(mostUrgentFirst);
    if (deliveries.length === 0) return lane.refreshes(() => this.options.owned());
    return deliveries.map((delivery) => async () => {
      if (delivery.status !== 'pending' || !lane.accepts(delivery.notice)) return;
      const result = await lane.send(delivery);
      if (!this.abandon.signal.aborted) this.record(delivery, result);
    });
  }

  /** An edited target gets a new lane, free of what the old receiver asked for. */
  private laneOf(target: Target): Lane {
    const known = this.lanes.get(target.id);
    const lane = known?.serves(target) ? known : new Lane(target, this.options.send, this.abandon.signal);
    this.lanes.set(target.id, lane);
    return lane;
  }

  private async runRound(targetId: string, jobs: Job[]): Promise<void> {
    const endMs = Date.now() + ROUND_MS;
    try {
      for (const job of jobs) {
        await job();
        if (this.stopped || Date.now() > endMs) break;
      }
    } catch (error) {
      this.options.onFailure(error);
    }
    this.rounds.delete(targetId);
  }

  /** The next notice does not wait for this result to be on disk, so that a burst's results share their writes. */
  private record(delivery: Delivery, result: SendResult): void {
    const { id, structure, target } = delivery;
    const attempt = { ...result, number: nextAttemptNumber(delivery), atMs: Date.now() };
    if (result.outcome !== 'delivered') {
      this.options.logger.warn({ structure, target, delivery: id, attempt }, 'A notice was not delivered');
    }
    const stored = this.store(attemptKey(delivery), structure, { type: 'attempt', deliveryId: id, attempt });
    this.storing.add(stored);
    stored.then(() => this.storing.delete(stored));
  }

  /** While the log cannot be written, it is the result that is tried again, not the page. */
  private async store(key: string, structure: string, message: AttemptMessage): Promise<void> {
    this.attempted.delete(key);
    this.attempted.set(key, Date.now());
    try {
      await this.options.record(structure, message);
    } catch (error) {
      this.options.onFailure(error);
      setTimeout(() => this.stopped || this.store(key, structure, message), STORE_RETRY_MS).unref();
    }
  }
}

type Job = () => Promise<void>;

function attemptKey(delivery: Delivery): string {
  return `${delivery.id}/${nextAttemptNumber(delivery)}`;
}

/** The oldest pending delivery of each alert to each target. A resolution must not overtake its page. */
function firstInLine({ pending }: AlertingState): Iterable<Delivery> {
  if (pending.size === 0) return [];
  const heads = new Map<string, Delivery>();
  for (const delivery of pending.values()) {
    const line = `${delivery.target}/${delivery.notice.alert?.id ?? delivery.id}`;
    if (!heads.has(line)) heads.set(line, delivery);
  }
  return heads.values();
}

function mostUrgentFirst(a: Delivery, b: Delivery): number {
  const rank = ({ notice }: Delivery): number => SEVERITIES.indexOf(notice.alert?.severity ?? 'critical');
  return rank(b) - rank(a) || a.nextAttemptMs - b.nextAttemptMs;
}
