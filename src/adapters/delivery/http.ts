import type { Reply } from '../../runtime/lane.js';

const LONGEST_RETRY_AFTER_MS = 3_600_000;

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
  const { url, body, headers, authorization, finalOn400, paceMs } = request;
  const response = await fetch(url, {
    method: 'POST',
    headers: {
      'content-type': 'application/json',
      'user-agent': 'Spanwatch',
      ...headers,
      ...(authorization && { authorization }),
    },
    body,
    redirect: 'manual',
    signal,
  });
  // The status is the answer; a body that breaks off must not turn a delivery into a second page.
  response.body?.cancel().catch(() => undefined);
  const reply = { detail: `HTTP ${response.status}`, paceMs };
  if (response.ok) return { ...reply, outcome: 'delivered' };
  if (response.status === 410) return { ...reply, outcome: 'rejected', gone: true };
  if (response.status === 400 && finalOn400) return { ...reply, outcome: 'rejected' };
  return { ...reply, outcome: 'failed', retryAfterMs: retryAfterMs(response.headers.get('retry-after')) };
}

/** The header holds seconds or a date. */
function retryAfterMs(header: string | null): number | undefined {
  if (header === null) return undefined;
  const waitMs = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return waitMs > 0 ? Math.min(waitMs, LONGEST_RETRY_AFTER_MS) : undefined;
}
