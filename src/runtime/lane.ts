import { isDeepStrictEqual } from 'node:util';
import type { Delivery, Notice, SendResult } from '../../streams/alerts/delivery.js';
import type { AlertingState, Tracked } from '../../streams/alerts/state.js';
import type { Target } from '../../streams/alerts/target.js';

/** Standard Webhooks recommends 15 to 30 s. */
const DEADLINE_MS = 15_000;
const REFRESH_MS = 60_000;

export type Parcel = Pick<Delivery, 'id' | 'notice'>;

export interface Reply extends SendResult {
  /** How long the receiver needs between messages. */
  paceMs?: number;
  /** The receiver says that it no longer exists. */
  gone?: boolean;
}

/** Makes one attempt. It never throws, and settles as soon as `signal` aborts. */
export type Send = (target: Target, parcel: Parcel, signal: AbortSignal) => Promise<Reply>;

/** The way to one target, with what its receiver has asked of us. */
export class Lane {
  private notBeforeMs = 0;
  private gone = false;
  private nextRefreshMs = 0;
  private readonly refreshed = new Set<string>();

  constructor(
    private readonly target: Target,
    private readonly transmit: Send,
    private readonly abandon: AbortSignal,
  ) {}

  serves(target: Target): boolean {
    return isDeepStrictEqual(target, this.target);
  }

  /** A test always goes: it is how an admin learns whether a receiver is back. */
  accepts(notice: Notice): boolean {
    return notice.event === 'test' || this.isOpen();
  }

  async send({ id, notice }: Parcel): Promise<SendResult> {
    if (this.gone && notice.event !== 'test') {
      return { outcome: 'rejected', detail: 'not sent: the receiver answered 410; edit or test the target' };
    }
    const attempt = new AbortController();
    const abort = (): void => attempt.abort();
    const deadline = setTimeout(abort, DEADLINE_MS);
    this.abandon.addEventListener('abort', abort);
    try {
      const { paceMs = 0, gone = false, ...result } = await this.transmit(this.target, { id, notice }, attempt.signal);
      this.gone = gone;
      this.notBeforeMs = Date.now() + Math.max(paceMs, result.retryAfterMs ?? 0);
      return result;
    } finally {
      clearTimeout(deadline);
      this.abandon.removeEventListener('abort', abort);
    }
  }

  /** Alertmanager keeps alerts in memory only, so those still open are sent again each minute, outside the log. */
  refreshes(owned: () => Iterable<AlertingState>): (() => Promise<void>)[] {
    if (this.target.format !== 'alertmanager' || !this.isOpen() || Date.now() < this.nextRefreshMs) return [];
    const jobs = [...owned()].flatMap((state) =>
      [...state.open.values()]
        .filter((tracked) => this.needsRefresh(state, tracked))
        .map((tracked) => () => this.refresh(state, tracked)),
    );
    if (jobs.length === 0) {
      this.refreshed.clear();
      this.nextRefreshMs = Date.now() + REFRESH_MS;
    }
    return jobs;
  }

  private isOpen(): boolean {
    return this.target.enabled && Date.now() >= this.notBeforeMs;
  }

  private needsRefresh({ pending }: AlertingState, { alert, told }: Tracked): boolean {
    return (
      alert.open &&
      told.includes(this.target.id) &&
      !this.refreshed.has(alert.id) &&
      ![...pending.values()].some(({ target, notice }) => target === this.target.id && notice.alert?.id === alert.id)
    );
  }

  private async refresh(state: AlertingState, tracked: Tracked): Promise<void> {
    if (!this.isOpen() || !this.needsRefresh(state, tracked)) return;
    this.refreshed.add(tracked.alert.id);
    await this.send({ id: tracked.alert.id, notice: { event: 'reminder', alert: tracked.alert } });
  }
}
