import { setTimeout as sleep } from 'node:timers/promises';
import { firstValueFrom, from, throwError, timeout } from 'rxjs';
import { Unavailable } from './log.js';

/** Gives up on work that takes too long. The work itself is not cancelled. */
export function within<Result>(timeoutMs: number, what: string, work: Promise<Result>): Promise<Result> {
  const late = throwError(() => new Unavailable(`${what} did not answer within ${timeoutMs / 1000} s`));
  return firstValueFrom(from(work).pipe(timeout({ first: timeoutMs, with: () => late })));
}

/** Waits, unless or until the signal aborts. */
export function pause(ms: number, signal: AbortSignal): Promise<void> {
  return sleep(ms, undefined, { signal }).catch(() => undefined);
}
