import { once } from 'node:events';
import { request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { HOUR_MS } from '../../../streams/model/time.js';
import type { Reply } from '../../runtime/lane.js';

const LONGEST_RETRY_AFTER_MS = HOUR_MS;
/** A reply's body is read only so that its connection can be used again. */
const BODY_WAIT_MS = 1000;

export interface Post {
  url: string;
  body: string;
  headers?: Record<string, string>;
  authorization?: string;
  /** Set for receivers whose 400 means that this message can never be accepted. */
  finalOn400?: boolean;
  paceMs?: number;
}

/** Only a 2xx is a delivery. A redirect is not followed, since it would carry the secret to another host. */
export async function post(request: Post, signal: AbortSignal): Promise<Reply> {
  const { finalOn400, paceMs } = request;
  const { statusCode: status = 0, headers } = await exchange(request, signal);
  const reply = { detail: `HTTP ${status}`, paceMs };
  if (status >= 200 && status < 300) return { ...reply, outcome: 'delivered' };
  if (status === 410) return { ...reply, outcome: 'rejected', gone: true };
  if (status === 400 && finalOn400) return { ...reply, outcome: 'rejected' };
  return { ...reply, outcome: 'failed', retryAfterMs: retryAfterMs(headers['retry-after']) };
}

/** Not `fetch`, which takes several times the CPU, and refuses ports such as 6000 and 10080. */
async function exchange({ url, body, headers, authorization }: Post, signal: AbortSignal): Promise<IncomingMessage> {
  const address = new URL(url);
  const request = (address.protocol === 'https:' ? httpsRequest : httpRequest)(address, {
    method: 'POST',
    headers: {
      'content-type': 'application/json',
      'user-agent': 'Spanwatch',
      ...headers,
      ...(authorization && { authorization }),
    },
    signal,
  });
  // The status is the answer; a body that breaks off must not turn a delivery into a second page.
  request.on('error', () => {}).end(body);
  const [response]: IncomingMessage[] = await once(request, 'response', { signal });
  const cut = setTimeout(() => response.destroy(), BODY_WAIT_MS).unref();
  return response.once('close', () => clearTimeout(cut)).resume();
}

/** The header holds seconds or a date. */
function retryAfterMs(header: string | undefined): number | undefined {
  if (header === undefined) return undefined;
  const waitMs = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return waitMs > 0 ? Math.min(waitMs, LONGEST_RETRY_AFTER_MS) : undefined;
}
