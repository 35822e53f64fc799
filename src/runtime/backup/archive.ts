import { createReadStream } from 'node:fs';
import { Readable } from 'node:stream';
import { createGunzip, createGzip } from 'node:zlib';
import { PackrStream, UnpackrStream } from 'msgpackr';
import { InputError } from '../../../streams/model/input-error.js';
import type { NewRecord } from '../log.js';
import { NewerFormatError } from '../records.js';

const FORMAT = 'spanwatch-backup';
const VERSION = 1;

type Entry = { format: string; version: number } | NewRecord | { end: true };

/** A backup is the records that rebuild a service: gzipped MessagePack, between a header and an end mark. */
export function writeArchive(records: AsyncIterable<NewRecord>): Readable {
  async function* entries(): AsyncIterable<Entry> {
    yield { format: FORMAT, version: VERSION };
    yield* records;
    yield { end: true };
  }
  return Readable.from(entries())
    .compose<Readable>(new PackrStream({ useRecords: false }))
    .compose<Readable>(createGzip());
}

export async function* readArchive(path: string): AsyncIterable<NewRecord> {
  const entries = createReadStream(path)
    .compose<Readable>(createGunzip({ chunkSize: 2 ** 20 }))
    .compose<Readable>(new UnpackrStream({ useRecords: false, copyBuffers: true }));
  let stage: 'header' | 'records' | 'ended' = 'header';
  try {
    for await (const entry of entries) {
      if (stage === 'header') {
        if (entry?.format !== FORMAT) break;
        if (entry.version > VERSION) throw new NewerFormatError(path, entry.version, VERSION);
        stage = 'records';
      } else if (entry.end) stage = 'ended';
      else yield entry;
    }
  } catch (error) {
    if (!(error as NodeJS.ErrnoException).code?.startsWith('Z_')) throw error;
    stage = 'header';
  }
  if (stage !== 'ended') throw new InputError(`${path} is not a whole Spanwatch backup.`);
}
