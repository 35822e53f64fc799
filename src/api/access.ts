import type { FastifyRequest } from 'fastify';
import { type Grant, hashToken, type SettingsBook, TOKEN_ROLES, type TokenRole } from '../runtime/settings-book.js';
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

/** Tokens that are set before the service starts. Each is named after its role. */
export type FixedTokens = Partial<Record<TokenRole, string>>;

export function authenticator(book: SettingsBook, fixedTokens: FixedTokens): Authenticate {
  // Looking up by hash gives away nothing about a token through timing.
  const fixed = new Map<string, Grant>();
  for (const role of TOKEN_ROLES) {
    const token = fixedTokens[role];
    if (token) fixed.set(hashToken(token), { name: role, role });
  }
  return (token) => (typeof token === 'string' ? (fixed.get(hashToken(token)) ?? book.grantOf(token)) : undefined);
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
