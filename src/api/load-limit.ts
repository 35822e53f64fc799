import type { FastifyReply, FastifyRequest } from 'fastify';
import { LIMITS } from '../../streams/model/limits.js';
import { HttpError } from './errors.js';

/** Small requests, such as an acknowledgement, get through whatever the load. */
const ALWAYS_ADMITTED_BYTES = 2 ** 14;
/** A streamed upload holds no more than this, however long it is. */
const STREAMED_BYTES = 2 ** 24;

/** A hook that answers 429 before reading a body that would take the bodies in flight past their limit. */
export function limitLoad(): (request: FastifyRequest, reply: FastifyReply) => Promise<void> {
  let inFlight = 0;
  return async ({ headers, routeOptions }, reply) => {
    const declared = headers['transfer-encoding'] ? STREAMED_BYTES : Number(headers['content-length'] ?? 0);
    const bytes = Math.min(declared, routeOptions.bodyLimit);
    if (bytes <= ALWAYS_ADMITTED_BYTES) return;
    if (inFlight + bytes > LIMITS.bytesInFlight) throw new HttpError(429, 'Too much data is on its way in. Try again.');
    inFlight += bytes;
    reply.raw.once('close', () => {
      inFlight -= bytes;
    });
  };
}
