import { z } from 'zod';
import { MAINTENANCE_KINDS } from '../../../streams/alerts/policy.js';
import type { AlertingReport } from '../../../streams/alerts/stage.js';
import { InputError } from '../../../streams/model/input-error.js';
import { LIMITS } from '../../../streams/model/limits.js';
import { ALERT_KINDS, LONGEST_HOLD_S } from '../../../streams/model/settings/alerts.js';
import { channelName } from '../../../streams/model/settings/index.js';
import { applied } from '../errors.js';
import { commandAlerting } from './alerting.js';
import { comment, structureParams as params, type Routes, requireStructure, timeMs } from './routes.js';

const newWindow = z.strictObject({
  from: timeMs.optional().describe('By the wall clock. Without it, now.'),
  to: timeMs,
  kinds: z
    .array(z.enum(ALERT_KINDS))
    .min(1)
    .default([...MAINTENANCE_KINDS])
    .describe('Structural alerts are held only if named here.'),
  channels: z.array(channelName).min(1).max(LIMITS.channels).optional().describe('Only alerts on these gauges.'),
  comment,
});

export const maintenanceRoutes: Routes = (api, service) => {
  const config = { access: 'operate' } as const;

  api.get(
    '/structures/:id/maintenance',
    { config: { access: 'view' }, schema: { summary: 'Present and planned maintenance windows', params } },
    async ({ params: { id } }) => {
      const report = await service.desk.document<AlertingReport>(requireStructure(service, id), 'alerting');
      return { windows: report?.maintenance ?? [] };
    },
  );

  api.post(
    '/structures/:id/maintenance',
    { config, schema: { summary: 'Hold back alerts during planned work', params, body: newWindow } },
    async ({ params: { id }, body, grant }, reply) => {
      const { from: fromMs = Date.now(), to: toMs, kinds, channels } = body;
      if (toMs <= fromMs || toMs - fromMs > LONGEST_HOLD_S * 1000) {
        throw new InputError(
          `to: give a time after the window's start, by ${LONGEST_HOLD_S / 86_400} days at most`,
          'to',
        );
      }
      const action = { action: 'start-maintenance', window: { fromMs, toMs, kinds, channels } } as const;
      const entry = await commandAlerting(service, requireStructure(service, id), action, grant, body.comment);
      return reply.code(201).send(applied(entry).after);
    },
  );

  api.delete(
    '/structures/:id/maintenance/:windowId',
    { config, schema: { summary: 'End a maintenance window early', params: params.extend({ windowId: z.string() }) } },
    async ({ params: { id, windowId }, grant }) =>
      applied(
        await commandAlerting(service, requireStructure(service, id), { action: 'end-maintenance', windowId }, grant),
      ),
  );
};
