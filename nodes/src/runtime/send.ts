import { setTimeout as sleep } from 'node:timers/promises';
import { ServiceError, structurePath } from './client';
import type { ConnectedDef } from './connection';
import type { Request, Result } from './request-node';

interface SendDef extends ConnectedDef {
  data: 'strain' | 'passes';
}

const RETRY_EVERY_MS = 2000;
/** Long enough to ride out a restart or an upgrade of the service. */
const RETRY_FOR_MS = 300_000;
const PASSING_STATUSES = [undefined, 429, 502, 503, 504];

/** Sending the same data again changes nothing, so a request with no answer is safe to repeat. */
export async function sendData({ client, config, msg, structure }: Request<SendDef>): Promise<Result> {
  const route = `${structurePath(structure)}/${config.data}`;
  const giveUpMs = Date.now() + RETRY_FOR_MS;
  for (;;) {
    try {
      const payload = await client.request('POST', route, msg.payload);
      return { output: { payload, structure }, status: `stored at ${new Date().toLocaleTimeString()}` };
    } catch (error) {
      const mayPass = error instanceof ServiceError && PASSING_STATUSES.includes(error.status);
      if (!mayPass || Date.now() > giveUpMs) throw error;
      await sleep(RETRY_EVERY_MS);
    }
  }
}
