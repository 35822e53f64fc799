import { z } from 'zod';
import type { DeflectionReport } from '../../../streams/deflection/report.js';
import { MEASUREMENTS } from '../../../streams/model/measurements/index.js';
import type { BaselineAction } from '../../../streams/model/messages.js';
import { channelName, type StructureSettings } from '../../../streams/model/settings/index.js';
import type { ChannelReport, StrainReport } from '../../../streams/strain/report.js';
import { issue } from '../../runtime/desk.js';
import type { Service } from '../../runtime/service.js';
import { type StructureSummary, summaryOf } from '../../runtime/views/summary.js';
import { sees } from '../access.js';
import { applied, found, HttpError } from '../errors.js';
import { comment, structureParams as params, type Routes, requireHistory, requireStructure, timeMs } from './routes.js';

export interface StructureDetail extends StructureSummary {
  channels: ChannelReport[];
  strain?: Omit<StrainReport, 'channels'>;
  deflection?: DeflectionReport;
  settings: StructureSettings;
}

export async function structureDetail(service: Service, id: string): Promise<StructureDetail> {
  const { desk, views } = service;
  requireStructure(service, id);
  const [report, deflection] = await Promise.all([
    desk.document<StrainReport>(id, 'strain'),
    desk.document<DeflectionReport>(id, 'deflection'),
  ]);
  const { channels = [], ...strain } = report ?? {};
  const { settings } = views.book.inForce(id);
  return { ...summaryOf(views, id), channels, strain: report && (strain as StrainReport), deflection, settings };
}

const historyQuery = z.object({
  measurement: z.enum(MEASUREMENTS.map(({ name }) => name)),
  tag: channelName.optional().describe('One channel, or one kind of alert.'),
  from: timeMs,
  to: timeMs,
  stepMs: z.coerce.number().int().min(1).optional().describe('Combine the rows of each step into one.'),
});

const whose = { of: z.enum(['strain', 'deflection']).default('strain').describe('Which baseline.'), comment };
const baselineBody = z.discriminatedUnion('action', [
  z.strictObject({ action: z.enum(['close', 'open']), ...whose }),
  z.strictObject({ action: z.literal('extend'), from: timeMs, to: timeMs, ...whose }),
  z.strictObject({ action: z.literal('redo'), channel: channelName.optional(), ...whose }),
]);

export const structureRoutes: Routes = (api, service) => {
  const { desk, views } = service;
  const config = { access: 'view' } as const;
  const strainDocument = async <Document>(id: string, name: string): Promise<Document> =>
    found(await desk.document<Document>(id, 'strain', name), `strain data for "${id}"`);

  api.get('/structures', { config, schema: { summary: 'List the structures' } }, ({ grant }) => ({
    structures: [...views.status.structures].filter((id) => sees(grant, id)).map((id) => summaryOf(views, id)),
  }));

  api.get('/structures/:id', { config, schema: { summary: "A structure's state", params } }, (request) =>
    structureDetail(service, request.params.id),
  );

  api.get(
    '/structures/:id/trace',
    { config, schema: { summary: 'The last 30 s of strain, thinned', params } },
    (request) => strainDocument(request.params.id, 'trace'),
  );

  api.get(
    '/structures/:id/evidence',
    { config, schema: { summary: 'The points behind the pair accuracies', params } },
    async (request) => ({ evidence: await strainDocument(request.params.id, 'evidence') }),
  );

  api.get(
    '/structures/:id/fatigue.csv',
    { config, schema: { summary: 'Fatigue totals, histograms and lifts', params } },
    async (request, reply) => {
      const csv = await strainDocument<string>(request.params.id, 'fatigue-csv');
      return reply.type('text/csv; charset=utf-8').send(Buffer.from(csv));
    },
  );

  api.get(
    '/structures/:id/captures/:findingId',
    {
      config,
      schema: {
        summary: "The raw strain or pass behind a finding; an alert's id is that of its first",
        params: params.extend({ findingId: z.string() }),
      },
    },
    async ({ params: { id, findingId } }) => found(await desk.capture(id, findingId), 'such capture'),
  );

  api.get(
    '/structures/:id/history',
    { config, schema: { summary: 'Stored history', params, querystring: historyQuery } },
    async ({ params: { id }, query: { from, to, ...query } }) => ({
      points: await requireHistory(service).query({ structure: id, fromMs: from, toMs: to, ...query }),
    }),
  );

  api.post(
    '/structures/:id/baseline',
    {
      config: { access: 'operate' },
      schema: { summary: 'Close, extend or redo a baseline', params, body: baselineBody },
    },
    async ({ params: { id }, body, grant }) => {
      if (!desk.has(id, body.of)) throw new HttpError(404, `There is no ${body.of} data for "${id}".`, 'id');
      if (body.action !== 'close') refuseDuringAlert(service, id, body.of);
      const command = { type: 'baseline', issued: issue(grant.name, body.comment), ...actionOf(body) };
      return applied(await desk.command(id, body.of, command));
    },
  );
};

function actionOf(body: z.output<typeof baselineBody>): BaselineAction {
  if (body.action === 'extend') return { action: 'extend', fromMs: body.from, toMs: body.to };
  return body.action === 'redo' ? { action: 'redo', channel: body.channel } : { action: body.action };
}

/** Learning while damage is suspected would make the damage normal. */
function refuseDuringAlert({ views }: Service, id: string, baseline: 'strain' | 'deflection'): void {
  const kinds = baseline === 'strain' ? ['crack'] : ['deflection', 'sag'];
  const alert = views.alerts.open(id).find(({ kind }) => kinds.includes(kind));
  if (alert) throw new HttpError(409, `A baseline never learns during an alert. Close "${alert.title}" first.`);
}
