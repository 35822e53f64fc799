import { timingSafeEqual } from 'node:crypto';
import type { FastifyRequest } from 'fastify';
import { type Grant, hashToken, type SettingsBook, type TokenRole } from '../runtime/settings-book.js';
import { HttpError } from './errors.js';

/** What a route or socket needs of its caller. */
export type Access = 'public' | 'view' | 'operate' | 'ingest' | 'admin';

const ALLOWED: Record<TokenRole, Access[]> = {
  viewer: ['view'],
  operator: ['view', 'operate'],
  ingest: ['ingest'],
  admin: ['view', 'operate', 'ingest', 'admin'],
};

declare module 'fastify' {
  interface FastifyContextConfig {
    /** A route that names none is for admins. `token` lets in any valid token. */
    access?: Access | 'token';
  }
  interface FastifyRequest {
    grant: Grant;
  }
}

export type Authenticate = (token: unknown) => Grant | undefined;

export function authenticator(book: SettingsBook, adminToken: string | undefined): Authenticate {
  const digest = (token: string): Buffer => Buffer.from(hashToken(token));
  const adminDigest = adminToken ? digest(adminToken) : undefined;
  return (token) => {
    if (typeof token !== 'string') return undefined;
    if (adminDigest && timingSafeEqual(digest(token), adminDigest)) return { name: 'admin', role: 'admin' };
    return book.grantOf(token);
  };
}

export function allows({ role, structures }: Grant, access: Access): boolean {
  // Tokens and targets reach every structure, so an admin limited to some cannot manage them.
  return ALLOWED[role].includes(access) && !(access === 'admin' && structures);
}

export function sees(grant: Grant, structure: string | undefined): boolean {
  return !grant.structures || (structure !== undefined && grant.structures.includes(structure));
}

/** Runs before the body is read. Under /structures/{id} it also holds a token to its structures. */
export function authorise(request: FastifyRequest, authenticate: Authenticate): void {
  const { config, url } = request.routeOptions;
  const access = request.is404 ? (request.url.startsWith('/api/') ? 'token' : 'public') : (config.access ?? 'admin');
  if (access === 'public') return;
  const grant = authenticate(/^Bearer +(.+)$/i.exec(request.headers.authorization ?? '')?.[1]);
  if (!grant) throw new HttpError(401, 'Send a valid token as "Authorization: Bearer TOKEN".', 'authorization');
  if (access !== 'token' && !allows(grant, access)) {
    throw new HttpError(403, `The token "${grant.name}", with the role ${grant.role}, may not do this.`);
  }
  if (url?.includes('/structures/:id') && !sees(grant, (request.params as { id: string }).id)) {
    throw new HttpError(403, `The token "${grant.name}" is limited to other structures.`, 'id');
  }
  request.grant = grant;
}
