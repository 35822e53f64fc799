import type { Alert, FollowUpEvent, PageEvent } from './alert.js';

/** An alert as it stood when a notice was queued. */
export type AlertSnapshot = Omit<Alert, 'timeline'>;

/** What a target is told. */
export type Notice =
  | { event: PageEvent | FollowUpEvent; alert: AlertSnapshot; by?: string; comment?: string }
  | { event: 'test'; alert?: undefined; by: string; atMs: number };

export interface SendResult {
  /** `failed` is tried again. `rejected` is not, since the same request would be refused again. */
  outcome: 'delivered' | 'failed' | 'rejected';
  /** A status or an error code. Never the receiver's own words, which may quote a secret. */
  detail: string;
  retryAfterMs?: number;
}

export interface Attempt extends SendResult {
  /** Counted from 1, so that a repeated result is recognised. */
  number: number;
  atMs: number;
}

export const DELIVERY_STATUSES = ['pending', 'delivered', 'failed', 'superseded'] as const;

/** One notice for one target. */
export interface Delivery {
  /** The same on every retry and replay; it is the `webhook-id`. */
  id: string;
  revision: number;
  structure: string;
  target: string;
  notice: Notice;
  status: (typeof DELIVERY_STATUSES)[number];
  /** Wall time, to within a tick. */
  queuedMs: number;
  nextAttemptMs: number;
  /** The present run of failures. A replay starts a new one. */
  failing?: { sinceMs: number; count: number };
  /** The latest attempts. */
  attempts: Attempt[];
}

export function nextAttemptNumber(delivery: Delivery): number {
  return (delivery.attempts.at(-1)?.number ?? 0) + 1;
}
