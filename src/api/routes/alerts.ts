import { z } from 'zod';
import { ALERT_STATES, type Alert, CATEGORIES } from '../../../streams/alerts/alert.js';
import type { AlertAction } from '../../../streams/alerts/messages.js';
import type { AuditEntry } from '../../../streams/model/messages.js';
import { ALERT_KINDS, LONGEST_HOLD_S, SEVERITIES } from '../../../streams/model/settings/alerts.js';
import type { Grant } from '../../runtime/settings-book.js';
import { waitFor } from '../../runtime/views/wait.js';
import { sees } from '../access.js';
import { applied, found } from '../errors.js';
import { commandAlerting, VIEW_LAG_MS } from './alerting.js';
import { comment, having, type Routes, timeMs } from './routes.js';

/** A webhook can reach its receiver before the alert reaches this replica, so an unknown id is waited for this long. */
const NOTICE_LEAD_MS = 2000;

const params = z.object({ alertId: z.string() });

const querystring = z.object({
  structure: z.string().optional(),
  channel: z.string().optional(),
  kind: z.enum(ALERT_KINDS).optional(),
  category: z.enum(CATEGORIES).optional(),
  severity: z.enum(SEVERITIES).optional(),
  state: z.enum(ALERT_STATES).optional(),
  open: z.stringbool().optional(),
  from: timeMs.optional().describe('Only alerts raised at or after this sample time.'),
  to: timeMs.optional().describe('Only alerts raised before this sample time.'),
  limit: z.coerce.number().int().min(0).default(1000).describe('The most closed alerts. Open ones are never cut.'),
});

const shelving = z.strictObject({
  durationS: z.number().min(1).max(LONGEST_HOLD_S).describe('When it has passed, the alert is sent again.'),
  comment,
});

export const alertRoutes: Routes = (api, service) => {
  const { alerts } = service.views;
  const visible = async (grant: Grant, id: string): Promise<Alert> => {
    const look = (): Alert | undefined => {
      const alert = alerts.get(id);
      return alert && sees(grant, alert.structure) ? alert : undefined;
    };
    return found(await waitFor(alerts.changes, look, NOTICE_LEAD_MS), `alert "${id}"`);
  };

  /** Gives the alert as the action left it. */
  const act = async (grant: Grant, action: AlertAction, note?: string): Promise<Alert> => {
    const { id, structure } = await visible(grant, action.alertId);
    const entry = await commandAlerting(service, structure, action, grant, note);
    if (!wasAlreadySo(entry)) {
      applied(entry);
      const shown = (): unknown =>
        alerts.get(id)?.timeline.find(({ atMs, by }) => atMs === entry.atMs && by === entry.by);
      await waitFor(alerts.changes, shown, VIEW_LAG_MS);
    }
    return visible(grant, id);
  };

  const view = { access: 'view' } as const;
  const config = { access: 'operate' } as const;

  api.get(
    '/alerts',
    {
      config: view,
      schema: { summary: 'List alerts: the open ones, then the others, each newest first', querystring },
    },
    ({ grant, query: { from = -Infinity, to = Infinity, limit, ...wanted } }, reply) => {
      const matching = alerts
        .all()
        .filter((alert) => sees(grant, alert.structure) && alert.atMs >= from && alert.atMs < to)
        .filter(having<Alert>(wanted))
        .sort((a, b) => b.atMs - a.atMs);
      const closed = matching.filter(({ open }) => !open).slice(0, limit);
      const listed = [...matching.filter(({ open }) => open), ...closed];
      return reply.type('application/json; charset=utf-8').send(listOf(listed, matching.length));
    },
  );

  api.get('/alerts/:alertId', { config: view, schema: { summary: 'One alert', params } }, (request) =>
    visible(request.grant, request.params.alertId),
  );

  for (const [action, summary] of [
    ['acknowledge', 'Take up an alert, which stops its reminders'],
    ['close', 'Close an alert'],
    ['unshelve', 'End a shelving early'],
  ] as const) {
    api.post(
      `/alerts/:alertId/${action}`,
      { config, schema: { summary, params, body: z.strictObject({ comment }) } },
      ({ grant, params: { alertId }, body }) => act(grant, { action, alertId }, body.comment),
    );
  }

  api.post(
    '/alerts/:alertId/shelve',
    { config, schema: { summary: 'Hold back an alert for a while', params, body: shelving } },
    ({ grant, params: { alertId }, body }) =>
      act(grant, { action: 'shelve', alertId, untilMs: Date.now() + body.durationS * 1000 }, body.comment),
  );
};

/** Each revision is written out once, since every open page asks for the list again whenever one alert changes. */
const written = new WeakMap<Alert, Buffer>();

function listOf(alerts: Alert[], total: number): Buffer {
  const items = alerts.map((alert, index) => {
    const item = written.get(alert) ?? Buffer.from(`,${JSON.stringify(alert)}`);
    written.set(alert, item);
    return index === 0 ? item.subarray(1) : item;
  });
  return Buffer.concat([Buffer.from('{"alerts":['), ...items, Buffer.from(`],"total":${total}}`)]);
}

/** A second acknowledgement or closing, as from a retry or a colleague, is no error. */
function wasAlreadySo({ action, before }: AuditEntry): boolean {
  const { state, acknowledgedBy } = (before ?? {}) as Partial<Alert>;
  if (action === 'acknowledge' && acknowledgedBy !== undefined) return true;
  return state === 'closed' && (action === 'acknowledge' || action === 'close');
}
