import { z } from 'zod';
import { structureId } from '../../../streams/model/settings/index.js';
import { newToken } from '../../config/admin-token.js';
import { issue } from '../../runtime/desk.js';
import { hashToken, TOKEN_ROLES } from '../../runtime/settings-book.js';
import { applied } from '../errors.js';
import type { Routes } from './routes.js';

const name = structureId.refine((value) => !TOKEN_ROLES.some((role) => role === value), 'this is a built-in name');

const newGrant = z.strictObject({
  name: name.describe('Shown in the audit log.'),
  role: z.enum(TOKEN_ROLES),
  structures: z.array(structureId).min(1).optional().describe('Limits the token to these.'),
});

export const tokenRoutes: Routes = (api, { desk, views }) => {
  const config = { access: 'admin' } as const;

  api.get(
    '/me',
    { config: { access: 'token' }, schema: { summary: "The caller's name and role" } },
    ({ grant }) => grant,
  );

  api.get('/tokens', { config, schema: { summary: 'List the named tokens' } }, () => ({ tokens: views.book.grants() }));

  api.post(
    '/tokens',
    { config, schema: { summary: 'Create a token, which is shown only this once', body: newGrant } },
    async ({ body, grant }, reply) => {
      const token = newToken();
      applied(await desk.change({ action: 'token.create', grant: body, hash: hashToken(token) }, issue(grant.name)));
      return reply.code(201).send({ ...body, token });
    },
  );

  api.delete(
    '/tokens/:name',
    { config, schema: { summary: 'Revoke a token', params: z.object({ name }) } },
    async ({ params, grant }) => applied(await desk.change({ action: 'token.revoke', ...params }, issue(grant.name))),
  );
};
