import type { FastifyError, FastifyReply, FastifyRequest } from 'fastify';
import { InputError } from '../../streams/model/input-error.js';
import type { AuditEntry } from '../../streams/model/messages.js';
import { Unavailable } from '../runtime/log.js';

export class HttpError extends Error {
  constructor(
    readonly statusCode: number,
    message: string,
    readonly field?: string,
  ) {
    super(message);
  }
}

export function found<Value>(value: Value | undefined, what: string): Value {
  if (value === undefined) throw new HttpError(404, `There is no ${what}.`);
  return value;
}

/** Turns a refused command into a 409. */
export function applied<Entry extends AuditEntry | undefined>(entry: Entry): Entry {
  if (entry?.refused) throw new HttpError(409, entry.refused);
  return entry;
}

/** Every failure is answered as `{ error, field }`. */
export function replyWithError(error: FastifyError, request: FastifyRequest, reply: FastifyReply): FastifyReply {
  const status = error instanceof InputError ? 400 : error instanceof Unavailable ? 503 : (error.statusCode ?? 500);
  if (status === 401) reply.header('www-authenticate', 'Bearer');
  if (status === 429 || status === 503) reply.header('retry-after', 2);
  if (status >= 500) request.log.error({ err: error, route: request.routeOptions.url }, 'A request failed');
  if (status === 500) return reply.code(500).send({ error: 'The service failed. Its log has the details.' });
  if (status === 413) {
    const limit = request.routeOptions.bodyLimit;
    return reply.code(413).send({ error: `body: over the limit of ${limit} bytes; send it in parts`, field: 'body' });
  }
  if (status === 415) {
    return reply.code(415).send({ error: 'content-type: send "application/json"', field: 'content-type' });
  }
  const field = (error as { field?: string }).field ?? (error.code?.startsWith('FST_ERR_CTP') ? 'body' : undefined);
  return reply.code(status).send({ error: error.message, field });
}
