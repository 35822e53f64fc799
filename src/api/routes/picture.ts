import { interval } from 'rxjs';
import { type Picture, pictureSchema } from '../../present/picture.js';
import { issue } from '../../runtime/desk.js';
import { decodeJson, jsonRecord } from '../../runtime/records.js';
import type { Service } from '../../runtime/service.js';
import { waitFor } from '../../runtime/views/wait.js';
import { VIEW_LAG_MS } from './alerting.js';
import { structureParams as params, type Routes, requireStructure } from './routes.js';

const LARGEST_BODY_BYTES = 2 ** 21;
const LOOK_EVERY_MS = 20;

export async function pictureOf({ desk, views }: Service, id: string): Promise<Picture | undefined> {
  const position = views.pictures.get(id);
  const record = position && (await desk.log.read('pictures', position));
  return record?.value ? decodeJson<Picture>(record.value) : undefined;
}

export const pictureRoutes: Routes = (api, service) => {
  const config = { access: 'operate' } as const;
  const store = async (id: string, by: string, picture?: Picture): Promise<void> => {
    const structure = requireStructure(service, id);
    const entry = { ...issue(by), structure, action: picture ? 'picture.set' : 'picture.delete' };
    const [{ offset }] = await service.desk.log.append([
      picture ? jsonRecord('pictures', structure, picture) : { topic: 'pictures', key: structure, value: null },
      jsonRecord('audit', structure, { entry }),
    ]);
    const { pictures } = service.views;
    const shown = (): true | undefined =>
      (picture ? (pictures.get(id)?.offset ?? -1) >= offset : !pictures.has(id)) || undefined;
    await waitFor(interval(LOOK_EVERY_MS), shown, VIEW_LAG_MS);
  };

  api.get(
    '/structures/:id/picture',
    { config: { access: 'view' }, schema: { summary: "The owner's picture of a structure, if there is one", params } },
    async ({ params: { id } }) => ({ picture: await pictureOf(service, requireStructure(service, id)) }),
  );

  api.put(
    '/structures/:id/picture',
    {
      config,
      bodyLimit: LARGEST_BODY_BYTES,
      schema: { summary: 'Set the picture, and the places of the gauges on it', params, body: pictureSchema },
    },
    async ({ params: { id }, body, grant }) => {
      await store(id, grant.name, body);
      return {};
    },
  );

  api.delete(
    '/structures/:id/picture',
    { config, schema: { summary: 'Remove the picture', params } },
    async ({ params: { id }, grant }) => {
      await store(id, grant.name);
      return {};
    },
  );
};
