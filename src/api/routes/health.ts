import type { Routes } from './routes.js';

export const healthRoutes: Routes = (api, service) => {
  api.get('/healthz', { config: { access: 'public' }, schema: { summary: 'The process is alive' } }, () => ({
    ok: true,
  }));

  api.get(
    '/readyz',
    { config: { access: 'public' }, schema: { summary: 'Every role has caught up and is making progress' } },
    (_, reply) => {
      const problems = service.problems();
      return reply.code(problems.length === 0 ? 200 : 503).send({ ok: problems.length === 0, problems });
    },
  );

  api.get('/metrics', { config: { access: 'view' }, schema: { summary: 'Prometheus metrics' } }, async (_, reply) => {
    const { registry } = service.metrics;
    return reply.type(registry.contentType).send(await registry.metrics());
  });
};
