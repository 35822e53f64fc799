import type { Readable } from 'node:stream';
import { z } from 'zod';
import { InputError } from '../../streams/model/input-error.js';
import { describeAssumptions, describeFile, describeSkips } from '../adapters/files/describe.js';
import { readingFlags } from '../adapters/files/options.js';
import { ingestUpload } from '../adapters/files/upload.js';
import { type Api, structureParams as params, type Routes } from '../api/routes/routes.js';

const querystring = z.strictObject({
  name: z
    .string()
    .min(1)
    .max(255)
    .regex(/^\P{Cc}*$/u)
    .default('upload')
    .describe("The file's name."),
  start: z.string().optional().describe('When the file starts, if it has no absolute time.'),
  ...readingFlags.shape,
});

export const uploadRoute: Routes = (api, { ingest, views }) => {
  api.register(async (scope: Api) => {
    scope.removeAllContentTypeParsers();
    scope.addContentTypeParser('*', (_, stream, done) => done(null, stream));
    scope.post(
      '/structures/:id/uploads',
      { config: { access: 'ingest' }, schema: { summary: 'Store a logger file or a pass', params, querystring } },
      async ({ params: { id }, query: { name, start, ...reading }, body }) => {
        if (!body) throw new InputError('body: send the file as the body of the request', 'body');
        const { settings } = views.book.inForce(id);
        const upload = { structure: id, settings, name, body: body as Readable, reading, start };
        const files = await ingestUpload(upload, ingest);
        const notes = [...files.map(describeFile), ...describeAssumptions(files)];
        return { files, notes, warnings: files.flatMap(describeSkips) };
      },
    );
  });
};
