import { z } from 'zod';
import { LIMITS } from '../../../streams/model/limits.js';
import { frameFromPayload, passFromPayload, passPayload, strainPayload } from '../../../streams/model/payloads.js';
import { samplesIn } from '../../../streams/model/strain.js';
import { borrowFrame, FRAME_CONTENT_TYPE } from '../../../streams/model/wire.js';
import { type Api, structureParams as params, type Routes } from './routes.js';

const opening = z.string().max(200).describe('A hash of its channels and first row.');

const placement = z.strictObject({
  digest: z.string().min(1).max(200).describe("A hash of the file's content."),
  durationMs: z.number().min(0).max(LIMITS.timeMs),
  followingMs: z.number().min(0).max(LIMITS.timeMs).optional().describe('How much more data follows it.'),
  startMs: z.number().min(-LIMITS.timeMs).optional().describe('Where to place it, if it has not been placed before.'),
  bytes: z.int().min(0).optional().describe('The length of its text.'),
  opening: opening.optional(),
});

export const ingestRoutes: Routes = (api, { ingest, views }) => {
  const data = { config: { access: 'ingest' }, bodyLimit: LIMITS.bodyBytes } as const;

  api.register(async (scope: Api) => {
    scope.addContentTypeParser(FRAME_CONTENT_TYPE, { parseAs: 'buffer' }, async (_: unknown, body: Buffer) => body);
    const summary = `Store a frame of strain, as JSON or as ${FRAME_CONTENT_TYPE}`;
    scope.post(
      '/structures/:id/strain',
      { ...data, schema: { summary, params, body: strainPayload } },
      async ({ params: { id }, body }) => {
        const frame = Buffer.isBuffer(body) ? borrowFrame(body) : frameFromPayload(body);
        await ingest.strain(id, frame, Buffer.isBuffer(body) ? body : undefined);
        return { channels: frame.channels.length, samples: samplesIn(frame) };
      },
    );
  });

  api.post(
    '/structures/:id/passes',
    { ...data, schema: { summary: 'Store a deflection pass', params, body: passPayload } },
    async ({ params: { id }, body }) => {
      const pass = passFromPayload(body);
      await ingest.pass(id, pass);
      return { points: pass.deflectionMm.length };
    },
  );

  api.get(
    '/structures/:id/channels',
    { config: data.config, schema: { summary: 'What a sender must know of the channels that are not strain', params } },
    ({ params: { id } }) => {
      const { loadChannel, temperatureChannels, crane } = views.book.inForce(id).settings;
      return { loadChannel, temperatureChannels, crane };
    },
  );

  api.post(
    '/structures/:id/flush',
    { config: data.config, schema: { summary: 'Judge what is held now, without waiting for late data', params } },
    async ({ params: { id } }) => {
      await ingest.flush(id);
      return {};
    },
  );

  api.get(
    '/structures/:id/placements',
    {
      config: data.config,
      schema: { summary: 'The placed files that begin alike', params, querystring: z.object({ opening }) },
    },
    async ({ params: { id }, query }) => ({ files: await ingest.placedLike(id, query.opening) }),
  );

  api.post(
    '/structures/:id/placements',
    { config: data.config, schema: { summary: 'Get a start time for a file that has none', params, body: placement } },
    async ({ params: { id }, body }) => ({ startMs: await ingest.place(id, body) }),
  );
};
