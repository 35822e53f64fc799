import { z } from 'zod';
import { DELIVERY_STATUSES, type Delivery } from '../../../streams/alerts/delivery.js';
import { NO_STRUCTURE } from '../../../streams/alerts/messages.js';
import { deliveryTarget, maskTarget, restoreSecrets, type Target } from '../../../streams/alerts/target.js';
import { issue } from '../../runtime/desk.js';
import { Unavailable } from '../../runtime/log.js';
import type { Grant } from '../../runtime/settings-book.js';
import { waitFor } from '../../runtime/views/wait.js';
import { allows, sees } from '../access.js';
import { applied, found } from '../errors.js';
import { commandAlerting, VIEW_LAG_MS } from './alerting.js';
import { having, type Routes } from './routes.js';

/** Enough for a request ahead of the test to hang, and then the test itself. */
const TEST_TIMEOUT_MS = 40_000;

const params = z.object({ targetId: z.string() });

const querystring = z.object({
  structure: z.string().optional(),
  target: z.string().optional(),
  status: z.enum(DELIVERY_STATUSES).optional(),
  alert: z.string().optional().describe("An alert's id."),
  limit: z.coerce.number().int().min(1).max(5000).default(200),
});

export const targetRoutes: Routes = (api, service) => {
  const { desk, views } = service;
  const config = { access: 'admin' } as const;
  const stored = (id: string): Target | undefined => views.book.targets().find((target) => target.id === id);

  api.get('/targets', { config, schema: { summary: 'List the delivery targets, with secrets masked' } }, () => ({
    targets: views.book.targets().map(maskTarget),
  }));

  api.post(
    '/targets',
    { config, schema: { summary: 'Add a target, or replace the one with its id', body: deliveryTarget } },
    async ({ body, grant }) => {
      const target = restoreSecrets(body, stored(body.id));
      applied(await desk.change({ action: 'target.set', target }, issue(grant.name)));
      return maskTarget(target);
    },
  );

  api.delete(
    '/targets/:targetId',
    { config, schema: { summary: 'Remove a target', params } },
    async ({ params: { targetId }, grant }) => {
      const { id } = found(stored(targetId), `target "${targetId}"`);
      return applied(await desk.change({ action: 'target.delete', id }, issue(grant.name)));
    },
  );

  api.post(
    '/targets/:targetId/test',
    { config, schema: { summary: 'Send a test, and give its delivery once it has been tried', params } },
    async ({ params: { targetId }, grant }) => {
      found(stored(targetId), `target "${targetId}"`);
      const { id } = await commandAlerting(service, NO_STRUCTURE, { action: 'test-target', targetId }, grant);
      const tried = (): Delivery | undefined => {
        const delivery = views.deliveries.get(id);
        return delivery?.status === 'pending' ? undefined : delivery;
      };
      const delivery = await waitFor(views.deliveries.changes, tried, TEST_TIMEOUT_MS);
      if (!delivery) throw new Unavailable(`The test is still queued. Look for ${id} in the delivery log.`);
      return delivery;
    },
  );
};

export const deliveryRoutes: Routes = (api, service) => {
  const { deliveries } = service.views;

  api.get(
    '/deliveries',
    { config: { access: 'view' }, schema: { summary: 'The delivery log, newest first', querystring } },
    ({ grant, query: { alert, limit, ...wanted } }) => ({
      deliveries: deliveries
        .all()
        .filter((delivery) => seesDelivery(grant, delivery) && (!alert || delivery.notice.alert?.id === alert))
        .filter(having<Delivery>(wanted))
        .sort((a, b) => b.queuedMs - a.queuedMs || (b.notice.alert?.revision ?? 0) - (a.notice.alert?.revision ?? 0))
        .slice(0, limit),
    }),
  );

  api.post(
    '/deliveries/:deliveryId/replay',
    {
      config: { access: 'operate' },
      schema: { summary: 'Send a delivery again now, under the same id', params: z.object({ deliveryId: z.string() }) },
    },
    async ({ params: { deliveryId }, grant }) => {
      const known = deliveries.get(deliveryId);
      const { structure, revision } = found(
        known && seesDelivery(grant, known) ? known : undefined,
        `delivery "${deliveryId}"`,
      );
      applied(await commandAlerting(service, structure, { action: 'replay-delivery', deliveryId }, grant));
      await waitFor(
        deliveries.changes,
        () => deliveries.get(deliveryId)?.revision !== revision || undefined,
        VIEW_LAG_MS,
      );
      return deliveries.get(deliveryId);
    },
  );
};

function seesDelivery(grant: Grant, { structure }: Delivery): boolean {
  return structure === NO_STRUCTURE ? allows(grant, 'admin') : sees(grant, structure);
}
