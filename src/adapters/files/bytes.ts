import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { getBOMEncoding, TextDecoder } from '@exodus/bytes/encoding.js';
import { InputError } from '../../../streams/model/input-error.js';
import { formatOf } from './formats/index.js';

export const CHUNK_BYTES = 2 ** 18;
export const SIGNATURE_BYTES = 32;
/** Logger text shrinks 3 to 30 times; gzip can reach 1,000. Small files are harmless at any ratio. */
const DECOMPRESSION = { ratio: 200, freeBytes: 2 ** 20 };

export function isGzip(head: Buffer): boolean {
  return head[0] === 0x1f && head[1] === 0x8b;
}

/** Makes a function that turns the pieces of a file into UTF-8. */
export function utf8Converter(head: Buffer, encoding?: string): (bytes: Buffer) => Buffer {
  const declared = encoding ?? formatOf(head.toString('latin1', 0, SIGNATURE_BYTES)).encoding;
  const decoder = new TextDecoder(getBOMEncoding(head) ?? declared);
  if (decoder.encoding === 'utf-8') return (bytes) => bytes;
  return (bytes) => Buffer.from(decoder.decode(bytes, { stream: true }));
}

/** A file's text as UTF-8, whether or not it is gzipped. The first piece must hold its signature. */
export async function* utf8Chunks(source: AsyncGenerator<Buffer>, encoding?: string): AsyncGenerator<Buffer> {
  let convert: ((bytes: Buffer) => Buffer) | undefined;
  for await (const chunk of uncompressed(source)) {
    convert ??= utf8Converter(chunk, encoding);
    yield convert(chunk);
  }
}

export async function* uncompressed(chunks: AsyncGenerator<Buffer>): AsyncGenerator<Buffer> {
  try {
    const { value: head } = await chunks.next();
    if (!head) return;
    const all = (async function* () {
      yield head;
      yield* chunks;
    })();
    yield* isGzip(head) ? gunzipped(all) : all;
  } finally {
    await chunks.return(undefined);
  }
}

async function* gunzipped(source: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const gunzip = createGunzip({ chunkSize: CHUNK_BYTES });
  let length = 0;
  try {
    // An error anywhere in the pipeline also ends this iteration, so the callback has nothing to do.
    for await (const chunk of pipeline(copies(source), gunzip, () => {})) {
      length += chunk.length;
      if (length > DECOMPRESSION.freeBytes && length > DECOMPRESSION.ratio * gunzip.bytesWritten) {
        throw new InputError(`it unpacks to over ${DECOMPRESSION.ratio} times its size. Unpack it first.`);
      }
      yield chunk;
    }
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw code?.startsWith('Z_') ? new InputError(`the gzip data is damaged (${message}). Copy it again.`) : error;
  }
}

/** For a consumer that reads ahead, since a source may reuse its buffer. */
async function* copies(source: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  for await (const chunk of source) yield Buffer.from(chunk);
}
