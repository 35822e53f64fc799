import { InfluxDB } from 'influx';
import type { InfluxConfig } from '../../config/influx.js';
import { within } from '../../runtime/deadline.js';

const REQUEST_TIMEOUT_MS = 20_000;

export type InfluxTarget = InfluxConfig & { url: string };

/** The status of the reply that a request failed with, if there was one. */
export function statusOf(error: unknown): number | undefined {
  return (error as { res?: { statusCode?: number } }).res?.statusCode;
}

/**
 * Makes one request with a deadline. Each gets its own client, because a client hangs on a reply that is cut off, and
 * after a failure shuns its only host for a while.
 */
export async function request<Result>(
  target: InfluxTarget,
  closing: AbortSignal,
  send: (client: InfluxDB) => Promise<Result>,
): Promise<Result> {
  const url = new URL(target.url);
  const protocol = url.protocol === 'https:' ? 'https' : 'http';
  const finished = new AbortController();
  const abort = (): void => finished.abort();
  const client = new InfluxDB({
    protocol,
    host: url.hostname,
    port: Number(url.port) || (protocol === 'https' ? 443 : 80),
    path: url.pathname.replace(/\/$/, ''),
    database: target.database,
    // Left undefined, it would sign in as root:root. InfluxDB 2 and 3 take a token as the password of any user.
    username: (target.username ?? (target.token ? 'spanwatch' : null)) as string,
    password: target.token ?? target.password ?? '',
    options: { signal: finished.signal },
  });
  closing.addEventListener('abort', abort);
  try {
    return await within(REQUEST_TIMEOUT_MS, 'InfluxDB', send(client));
  } catch (error) {
    abort();
    throw error;
  } finally {
    closing.removeEventListener('abort', abort);
  }
}
