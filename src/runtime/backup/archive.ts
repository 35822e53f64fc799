import { createReadStream } from 'node:fs';
import { pipeline, Readable } from 'node:stream';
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
  const entries = pipeline(
    createReadStream(path),
    createGunzip({ chunkSize: 2 ** 20 }),
    new UnpackrStream({ useRecords: false, copyBuffers: true }),
    // An error also ends the iteration below.
    () => {},
  );
  let version: number | undefined;
  let ended = false;
  try {
    for await (const entry of entries) {
      if (version === undefined) {
        if (entry.format !== FORMAT) break;
        version = entry.version;
      } else if (entry.end) ended = true;
      else if (version === VERSION) yield entry;
    }
  } catch (error) {
    if ((error as NodeJS.ErrnoException).syscall) throw error;
    version = undefined;
  }
  // Gzip's checksum comes last, and until then damage can pass for anything, a later version included.
  if (version !== undefined && version > VERSION) throw new NewerFormatError(path, version, VERSION);
  if (version !== VERSION || !ended) throw new InputError(`${path} is not a whole Spanwatch backup.`);
}
