import { z } from 'zod';
import { LIMITS } from '../../../streams/model/limits.js';
import {
  frameFromPayload,
  parseInput,
  passFromPayload,
  passPayload,
  strainPayload,
} from '../../../streams/model/payloads.js';
import { samplesIn } from '../../../streams/model/strain.js';
import { decodeFrame, FRAME_CONTENT_TYPE } from '../../../streams/model/wire.js';
import { structureParams as params, type Routes } from './routes.js';

const strainBody = {
  content: {
    'application/json': { schema: strainPayload },
    [FRAME_CONTENT_TYPE]: { schema: z.any().meta({ type: 'string', format: 'binary' }) },
  },
};

const placement = z.strictObject({
  digest: z.string().min(1).max(200).describe("A hash of the file's content."),
  durationMs: z.number().min(0).max(LIMITS.timeMs),
  followingMs: z.number().min(0).max(LIMITS.timeMs).optional().describe('How much more data follows it.'),
  startMs: z.number().min(-LIMITS.timeMs).optional().describe('Where to place it, if it has not been placed before.'),
});

export const ingestRoutes: Routes = (api, { ingest, views }) => {
  const data = { config: { access: 'ingest' }, bodyLimit: LIMITS.bodyBytes } as const;

  api.post(
    '/structures/:id/strain',
    { ...data, schema: { summary: 'Store a frame of strain', params, body: strainBody } },
    async ({ params: { id }, body, headers }) => {
      const isBinary = headers['content-type']?.startsWith(FRAME_CONTENT_TYPE);
      const frame = isBinary ? decodeFrame(body as Buffer) : frameFromPayload(jsonBody(body));
      await ingest.strain(id, frame);
      return { channels: frame.channels.length, samples: samplesIn(frame) };
    },
  );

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

  api.post(
    '/structures/:id/placements',
    { config: data.config, schema: { summary: 'Get a start time for a file that has none', params, body: placement } },
    async ({ params: { id }, body }) => ({ startMs: await ingest.place(id, body) }),
  );
};

/** A request with no body has no content type, and so has met no schema. */
function jsonBody(body: unknown): z.output<typeof strainPayload> {
  return (body ?? parseInput(strainPayload, {})) as z.output<typeof strainPayload>;
}
