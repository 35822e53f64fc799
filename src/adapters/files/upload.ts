import { createWriteStream } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { InputError } from '../../../streams/model/input-error.js';
import type { StructureSettings } from '../../../streams/model/settings/index.js';
import type { Ingest } from '../../runtime/ingest.js';
import { deliver } from './deliver.js';
import { summarise } from './merge.js';
import { parseStart, type ReadOptions, withCompanions } from './options.js';
import type { FileSummary } from './summary.js';
import { surveyFile } from './survey.js';

const LARGEST_UPLOAD_BYTES = 2 ** 30;

export interface Upload {
  structure: string;
  settings: StructureSettings;
  name: string;
  body: AsyncIterable<Buffer>;
  reading: ReadOptions;
  start?: string;
}

/** Takes one uploaded file as `send` would. It is read through once first, so that a bad file changes nothing. */
export async function ingestUpload(upload: Upload, ingest: Ingest): Promise<FileSummary[]> {
  const options = withCompanions(upload.reading, upload.settings);
  const startMs = parseStart(upload.start, options);
  const folder = await mkdtemp(join(tmpdir(), 'spanwatch-upload-'));
  try {
    const path = join(folder, 'upload');
    await pipeline(bounded(upload.body), createWriteStream(path));
    const sources = await surveyFile(path, upload.name, options);
    // Any other file is read through by `deliver`, to find its length.
    for (const source of sources) if (source.absoluteTime) await summarise(source);
    const summaries: FileSummary[] = [];
    await deliver(sources, { ingest, structure: upload.structure, startMs }, { opened: (one) => summaries.push(one) });
    return summaries;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

async function* bounded(body: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let length = 0;
  for await (const chunk of body) {
    length += chunk.length;
    if (length > LARGEST_UPLOAD_BYTES) {
      throw new InputError(`body: over ${LARGEST_UPLOAD_BYTES} bytes. Gzip the file, or use spanwatch send.`, 'body');
    }
    yield chunk;
  }
}
