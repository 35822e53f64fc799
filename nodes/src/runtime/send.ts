import { setTimeout as sleep } from 'node:timers/promises';
import { ServiceError, structurePath } from './client';
import type { ConnectedDef } from './connection';
import type { Request, Result } from './request-node';

interface SendDef extends ConnectedDef {
  data: 'strain' | 'passes';
}

const RETRY_EVERY_MS = 2000;
/** A node that a redeploy has replaced goes on with its messages for this long, as its address may have been wrong. */
const RETRY_ONCE_CLOSED_MS = 300_000;
const PASSING_STATUSES = [undefined, 429, 502, 503, 504];

/** Sending the same data again changes nothing, so a request with no answer is safe to repeat. */
export async function sendData(request: Request<SendDef>): Promise<Result> {
  const { client, config, msg, structure, warn, closedMs } = request;
  const route = `${structurePath(structure)}/${config.data}`;
  for (let attempt = 0; ; attempt++) {
    try {
      const payload = await client.request('POST', route, msg.payload);
      return { output: { payload, structure }, status: `stored at ${new Date().toLocaleTimeString()}` };
    } catch (error) {
      const mayPass = error instanceof ServiceError && PASSING_STATUSES.includes(error.status);
      if (!mayPass || Date.now() > (closedMs() ?? Infinity) + RETRY_ONCE_CLOSED_MS) throw error;
      if (attempt === 0) warn(`${error.message} Trying again.`);
      await sleep(RETRY_EVERY_MS);
    }
  }
}
