import { z } from 'zod';
import { NO_STRUCTURE } from '../../../streams/alerts/messages.js';
import { allows, sees } from '../access.js';
import { type Routes, timeMs } from './routes.js';

const querystring = z.object({
  structure: z.string().optional(),
  before: timeMs.optional().describe('Only entries older than this, for the next page.'),
  limit: z.coerce.number().int().min(1).max(5000).default(200),
});

export const auditRoutes: Routes = (api, { views }) => {
  api.get(
    '/audit',
    { config: { access: 'view' }, schema: { summary: 'Who changed what, newest first', querystring } },
    ({ query, grant }) => {
      const entries = views.audit.all().filter(({ structure, atMs }) => {
        const visible = structure && structure !== NO_STRUCTURE ? sees(grant, structure) : allows(grant, 'admin');
        return visible && (query.structure ?? structure) === structure && atMs < (query.before ?? Infinity);
      });
      return { entries: entries.slice(0, query.limit) };
    },
  );
};
