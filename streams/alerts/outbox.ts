import { HOUR_MS } from '../model/time.js';
import { type Attempt, type Delivery, type Notice, nextAttemptNumber } from './delivery.js';
import type { AttemptMessage } from './messages.js';
import { type AlertingState, remember, type Step } from './state.js';

const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 600_000;
/** A long weekend. */
const GIVE_UP_AFTER_MS = 72 * HOUR_MS;
const LOGGED_ATTEMPTS = 10;
/** Finished deliveries that can still be replayed. */
const REMEMBERED_DELIVERIES = 200;
const WAITING_PER_ALERT = 8;

export function waitingFor(state: AlertingState, target: string, alertId: string | undefined): Delivery[] {
  return [...state.pending.values()].filter((each) => each.target === target && each.notice.alert?.id === alertId);
}

export function enqueue(step: Step, id: string, target: string, notice: Notice): void {
  const { state } = step;
  const waiting = waitingFor(state, target, notice.alert?.id);
  // Each notice holds the whole alert, so a receiver that is long down needs only the first and the latest.
  if (waiting.length >= WAITING_PER_ALERT) finish(step, waiting[1], 'superseded');
  const delivery: Delivery = {
    id,
    revision: 0,
    structure: state.structure,
    target,
    notice,
    status: 'pending',
    queuedMs: state.nowMs,
    nextAttemptMs: 0,
    attempts: [],
  };
  state.pending.set(id, delivery);
  emitDelivery(step, delivery);
}

export function takeAttempt(step: Step, { deliveryId, attempt }: AttemptMessage): void {
  const delivery = step.state.pending.get(deliveryId);
  if (!delivery || attempt.number < nextAttemptNumber(delivery)) return;
  delivery.attempts = [...delivery.attempts, attempt].slice(-LOGGED_ATTEMPTS);
  if (attempt.outcome === 'failed' && delivery.notice.event !== 'test') backOff(step, delivery, attempt);
  else finish(step, delivery, attempt.outcome === 'delivered' ? 'delivered' : 'failed');
}

function backOff(step: Step, delivery: Delivery, attempt: Attempt): void {
  delivery.failing ??= { sinceMs: attempt.atMs, count: 0 };
  const waitMs = Math.min(FIRST_RETRY_MS * 2 ** delivery.failing.count++, LONGEST_RETRY_MS);
  delivery.nextAttemptMs = attempt.atMs + Math.max(waitMs, attempt.retryAfterMs ?? 0);
  // The count matters too: time that the service itself spent down is not the receiver's failure.
  const exhausted = attempt.atMs - delivery.failing.sinceMs >= GIVE_UP_AFTER_MS && waitMs === LONGEST_RETRY_MS;
  if (exhausted) finish(step, delivery, 'failed');
  else emitDelivery(step, delivery);
}

/** Queues a delivery again under the same id, or says why not. */
export function replay(step: Step, deliveryId: string): string | undefined {
  const { pending, finished } = step.state;
  const delivery = pending.get(deliveryId) ?? finished.get(deliveryId);
  if (!delivery) return `delivery ${deliveryId} is not among the latest ${REMEMBERED_DELIVERIES} of this structure`;
  const later = delivery.status !== 'pending' && laterNotice(step.state, delivery);
  if (later) return `delivery ${later.id} has later news of this alert, which this one would undo; replay that one`;
  finished.delete(deliveryId);
  pending.set(deliveryId, delivery);
  delete delivery.failing;
  delivery.status = 'pending';
  delivery.nextAttemptMs = 0;
  emitDelivery(step, delivery);
  return undefined;
}

function laterNotice(state: AlertingState, { target, notice: { alert } }: Delivery): Delivery | undefined {
  if (!alert) return undefined;
  return [...state.finished.values(), ...state.pending.values()].findLast(
    (other) =>
      other.target === target && other.notice.alert?.id === alert.id && other.notice.alert.revision > alert.revision,
  );
}

function finish(step: Step, delivery: Delivery, status: Delivery['status']): void {
  delivery.status = status;
  step.state.pending.delete(delivery.id);
  remember(step.state.finished, delivery.id, delivery, REMEMBERED_DELIVERIES);
  emitDelivery(step, delivery);
}

function emitDelivery(step: Step, delivery: Delivery): void {
  delivery.revision++;
  step.emit({ type: 'delivery', delivery: structuredClone(delivery) });
}
