import { fileURLToPath } from 'node:url';
import fastifyStatic from '@fastify/static';
import swagger from '@fastify/swagger';
import Fastify, { type FastifyBaseLogger, type FastifyInstance, LogController } from 'fastify';
import { jsonSchemaTransform } from 'fastify-type-provider-zod';
import type { z } from 'zod';
import { LIMITS } from '../../streams/model/limits.js';
import { parseInput } from '../../streams/model/payloads.js';
import { parseJson, toJson } from '../runtime/json.js';
import type { Service } from '../runtime/service.js';
import { VERSION } from '../version.js';
import { authenticator, authorise, type FixedTokens } from './access.js';
import { replyWithError } from './errors.js';
import { limitLoad } from './load-limit.js';
import { healthRoutes } from './routes/health.js';
import { ROUTES } from './routes/index.js';
import type { Routes } from './routes/routes.js';
import { attachSockets } from './sockets.js';

const SECURITY_HEADERS = {
  'content-security-policy':
    "default-src 'self'; img-src 'self' data: blob:; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'",
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
};

export interface AppOptions {
  service: Service;
  fixedTokens: FixedTokens;
  logger: FastifyBaseLogger;
  /** Routes that need an adapter or the simulator, which the API cannot import. */
  extraRoutes?: Routes[];
}

/** The HTTP server. Without the api role it serves only health and metrics. */
export async function createApp({
  service,
  fixedTokens,
  logger,
  extraRoutes = [],
}: AppOptions): Promise<FastifyInstance> {
  const app = Fastify({
    loggerInstance: logger,
    logController: new LogController({ disableRequestLogging: true }),
    requestTimeout: 300_000,
    forceCloseConnections: 'idle',
  });
  app.server.maxConnections = LIMITS.connections;
  const authenticate = authenticator(service.views.book, fixedTokens);
  app.decorateRequest('grant');
  app.addHook('onRequest', async (request, reply) => {
    reply.headers(SECURITY_HEADERS);
    authorise(request, authenticate);
  });
  app.addHook('preParsing', limitLoad());
  readAndWriteBodies(app);
  app.setErrorHandler(replyWithError);
  app.setNotFoundHandler((_, reply) => reply.code(404).send({ error: 'There is no such route.' }));

  await describeRoutes(app);
  healthRoutes(app, service);
  if (!service.config.roles.includes('api')) return app;
  await app.register(
    async (api) => {
      for (const routes of [...ROUTES, ...extraRoutes]) routes(api, service);
      api.get('/openapi.json', { config: { access: 'token' }, schema: { summary: 'This document' } }, () =>
        app.swagger(),
      );
    },
    { prefix: '/api/v1' },
  );
  await app.register(servePage);
  attachSockets(app, service, authenticate);
  return app;
}

function readAndWriteBodies(app: FastifyInstance): void {
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('application/json', { parseAs: 'buffer' }, async (_: unknown, body: Buffer) =>
    body.length === 0 ? undefined : parseJson(body),
  );
  app.setValidatorCompiler<z.ZodType>(({ schema, httpPart }) => (data) => {
    // Only a route that adds a parser of its own gets bytes, and it checks them itself.
    if (Buffer.isBuffer(data)) return { value: data };
    try {
      return { value: parseInput(schema, data ?? {}, httpPart) };
    } catch (error) {
      return { error: error as Error };
    }
  });
  app.setReplySerializer(toJson);
}

async function describeRoutes(app: FastifyInstance): Promise<void> {
  await app.register(swagger, {
    openapi: {
      openapi: '3.1.0',
      info: { title: 'Spanwatch', version: VERSION },
      components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
    },
    transform: (input) => {
      const { schema, url } = jsonSchemaTransform(input);
      const access = input.route.config?.access ?? 'admin';
      return { url, schema: { ...schema, security: access === 'public' ? [] : [{ token: [] }], 'x-access': access } };
    },
  });
}

/** The page holds no data, and asks for a token itself. */
async function servePage(page: FastifyInstance): Promise<void> {
  page.addHook('onRoute', (route) => {
    route.config = { ...route.config, access: 'public' };
  });
  await page.register(fastifyStatic, { root: fileURLToPath(new URL('../../page', import.meta.url)), wildcard: false });
}
