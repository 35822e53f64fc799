import { z } from 'zod';
import { notPreviewed, PREVIEW_RULES, type PreviewedAlert, previewAlerts } from '../../../streams/alerts/preview.js';
import { InputError } from '../../../streams/model/input-error.js';
import type { StructureSettings } from '../../../streams/model/settings/index.js';
import { DAY_MS } from '../../../streams/model/time.js';
import { summaryOf } from '../../runtime/views/summary.js';
import { comment, structureParams as params, type Routes, requireHistory, requireStructure, timeMs } from './routes.js';
import { proposedSettings, settingsPatch } from './settings.js';

const DEFAULT_PERIOD_MS = 30 * DAY_MS;
/** With 256 gauges this stays under the history's limit on rows. Each step keeps its worst value. */
const STEPS = 1500;

const body = z.strictObject({
  patch: settingsPatch,
  from: timeMs.optional().describe('Without it, 30 days before `to`.'),
  to: timeMs.optional().describe('Without it, the end of the data.'),
  comment: comment.describe('Ignored, so that one body serves the preview and the change.'),
});

export interface Preview {
  fromMs: number;
  toMs: number;
  /** A gauge's times are rounded down to this. */
  stepMs: number;
  /** How many rows of history there were. With none, an empty list says nothing. */
  rows: number;
  /** Under the settings in force, and under the proposed ones. */
  current: PreviewedAlert[];
  proposed: PreviewedAlert[];
  notPreviewed: string[];
}

export const previewRoutes: Routes = (api, service) => {
  api.post(
    '/structures/:id/settings/preview',
    {
      config: { access: 'operate' },
      schema: { summary: 'Which alerts the stored history would have raised under other thresholds', params, body },
    },
    async ({ params: { id }, body: { patch, from, to } }): Promise<Preview> => {
      const { views } = service;
      const structure = requireStructure(service, id);
      const proposed = proposedSettings(service, { action: 'settings.change', structure, patch });
      const history = requireHistory(service);
      const toMs = to ?? Math.ceil(summaryOf(views, id).lastDataMs ?? Date.now()) + 1;
      const fromMs = from ?? toMs - DEFAULT_PERIOD_MS;
      if (fromMs >= toMs) throw new InputError('from: give a time before "to", or before the end of the data', 'from');
      const stepMs = Math.ceil((toMs - fromMs) / STEPS);

      const tables = await Promise.all(
        PREVIEW_RULES.map(({ measurement: { name, tag } }) =>
          history.query({ structure, measurement: name, fromMs, toMs, stepMs: tag && stepMs }),
        ),
      );
      const under = (settings: StructureSettings): PreviewedAlert[] =>
        PREVIEW_RULES.flatMap((rule, index) => previewAlerts(rule, tables[index], settings)).sort(
          (a, b) => a.atMs - b.atMs,
        );
      return {
        fromMs,
        toMs,
        stepMs,
        rows: tables.reduce((sum, { length }) => sum + length, 0),
        current: under(views.book.inForce(id).settings),
        proposed: under(proposed),
        notPreviewed: notPreviewed(patch),
      };
    },
  );
};
