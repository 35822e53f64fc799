import pLimit from 'p-limit';
import { z } from 'zod';
import type { StructureSettings } from '../../../streams/model/settings/index.js';
import { settingsFor } from '../../config/settings.js';
import { issue } from '../../runtime/desk.js';
import type { Service } from '../../runtime/service.js';
import type { Grant, Revision, SettingsChange } from '../../runtime/settings-book.js';
import { applied, found, HttpError } from '../errors.js';
import { comment, structureParams as params, type Routes } from './routes.js';

type Change = Extract<SettingsChange, { action: `settings.${string}` }>;

export interface SettingsReply {
  revision: number;
  settings: StructureSettings;
  /** Each change that operators have made, oldest first. Revision 0 is the config alone. */
  history: readonly Revision[];
}

export const settingsPatch = z
  .record(z.string(), z.unknown())
  .describe("A JSON merge patch over the structure's settings. Null puts a key back to the config's value.");

/** The settings that a change would put in force. It throws if they are not valid. */
export function proposedSettings({ views, config }: Service, change: Change): StructureSettings {
  return settingsFor(config, change.structure, found(views.book.overridesAfter(change), 'such revision'));
}

export const settingsRoutes: Routes = (api, service) => {
  const { book } = service.views;
  const current = (id: string): SettingsReply => ({ ...book.inForce(id), history: book.history(id) });
  // Two patches that are each valid may not be so together, so each is checked on the outcome of the last.
  const inTurn = pLimit(1);
  const apply = (change: Change, grant: Grant, note?: string): Promise<SettingsReply> =>
    inTurn(async () => {
      const { revision, settings } = book.inForce(change.structure);
      const { model } = proposedSettings(service, change).deflection;
      if (model !== settings.deflection.model && grant.role !== 'admin') {
        throw new HttpError(403, "Only an admin may name a file on the service's disk.", 'deflection.model');
      }
      applied(await service.desk.change({ ...change, checkedAt: revision }, issue(grant.name, note)));
      return current(change.structure);
    });
  const config = { access: 'operate' } as const;

  api.get(
    '/structures/:id/settings',
    { config: { access: 'view' }, schema: { summary: 'Thresholds and other settings, with their history', params } },
    (request) => current(request.params.id),
  );

  api.patch(
    '/structures/:id/settings',
    {
      config,
      schema: {
        summary: 'Change thresholds or other settings',
        params,
        body: z.strictObject({ patch: settingsPatch, comment }),
      },
    },
    ({ params: { id }, body, grant }) =>
      apply({ action: 'settings.change', structure: id, patch: body.patch }, grant, body.comment),
  );

  api.post(
    '/structures/:id/settings/rollback',
    {
      config,
      schema: { summary: 'Go back to a revision', params, body: z.strictObject({ revision: z.int().min(0), comment }) },
    },
    ({ params: { id }, body, grant }) =>
      apply({ action: 'settings.rollback', structure: id, revision: body.revision }, grant, body.comment),
  );
};
