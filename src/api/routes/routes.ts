import type {
  FastifyBaseLogger,
  FastifyInstance,
  RawReplyDefaultExpression,
  RawRequestDefaultExpression,
  RawServerDefault,
} from 'fastify';
import type { ZodTypeProvider } from 'fastify-type-provider-zod';
import { z } from 'zod';
import { instant, instantMs } from '../../../streams/model/payloads.js';
import { structureId } from '../../../streams/model/settings/index.js';
import type { History } from '../../runtime/history.js';
import { Unavailable } from '../../runtime/log.js';
import type { Service } from '../../runtime/service.js';
import { HttpError } from '../errors.js';

export type Api = FastifyInstance<
  RawServerDefault,
  RawRequestDefaultExpression,
  RawReplyDefaultExpression,
  FastifyBaseLogger,
  ZodTypeProvider
>;

/** Adds a group of routes under /api/v1. */
export type Routes = (api: Api, service: Service) => void;

export const structureParams = z.object({ id: structureId });
export const comment = z.string().max(2000).optional().describe('Kept in the audit log.');
/** An ISO 8601 time, read as milliseconds. */
export const timeMs = instant.transform(instantMs);

/** Makes a filter for the records that have each of these values. */
export function having<Item>(wanted: Partial<Item>): (item: Item) => boolean {
  const keys = Object.keys(wanted) as (keyof Item)[];
  return (item) => keys.every((key) => item[key] === wanted[key]);
}

export function requireHistory({ history }: Service): History {
  if (!history) throw new Unavailable('History is kept in InfluxDB, and influx.url is not set.');
  return history;
}

export function requireStructure({ desk }: Service, id: string): string {
  if (!desk.knows(id)) throw new HttpError(404, `There is no structure "${id}". Its first data creates it.`, 'id');
  return id;
}
