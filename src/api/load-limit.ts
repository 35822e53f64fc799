import { Transform } from 'node:stream';
import type { preParsingAsyncHookHandler } from 'fastify';
import { LIMITS } from '../../streams/model/limits.js';
import { HttpError } from './errors.js';

/** Small requests, such as an acknowledgement, get through whatever the load. */
const ALWAYS_ADMITTED_BYTES = 2 ** 14;

/**
 * A hook that answers 429 to a body that would take the bodies in flight past their limit: before reading it if its
 * length is stated, and otherwise as it comes. A route that streams its body counts for no more than its `bodyLimit`.
 */
export function limitLoad(): preParsingAsyncHookHandler {
  let inFlight = 0;
  return async ({ headers, routeOptions }, reply, payload) => {
    let held = 0;
    const grow = (length: number): HttpError | undefined => {
      const bytes = Math.min(length, routeOptions.bodyLimit);
      if (bytes <= ALWAYS_ADMITTED_BYTES || reply.raw.closed) return undefined;
      if (inFlight - held + bytes > LIMITS.bytesInFlight) {
        return new HttpError(429, 'Too much data is on its way in. Try again.');
      }
      if (held === 0) reply.raw.once('close', () => (inFlight -= held));
      inFlight += bytes - held;
      held = bytes;
      return undefined;
    };
    if (!headers['transfer-encoding']) {
      const refusal = grow(Number(headers['content-length'] ?? 0));
      if (refusal) throw refusal;
      return payload;
    }
    let received = 0;
    const counted = new Transform({
      transform: (chunk: Buffer, _, done) => {
        received += chunk.length;
        done(grow(received), chunk);
      },
    });
    // Not a pipeline, which would destroy the request, and with it the way to reply.
    payload.on('error', (error) => counted.destroy(error));
    return payload.pipe(counted).on('error', () => payload.resume());
  };
}
