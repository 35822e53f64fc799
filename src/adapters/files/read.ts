import { closeSync, openSync, readSync } from 'node:fs';
import { setImmediate as yieldToLoop } from 'node:timers/promises';
import { InputError } from '../../../streams/model/input-error.js';
import { CHUNK_BYTES, utf8Chunks } from './bytes.js';
import type { ReadOptions } from './options.js';
import { RecordingParser } from './parser.js';
import { giveBackBytes, takeBytes } from './spare-values.js';
import type { FileSummary, Recorded } from './summary.js';

/** One file as it is read. Its times are the file's own. */
export interface Recording {
  /** Complete once `items` has ended. */
  summary: FileSummary;
  items: AsyncGenerator<Recorded, void>;
}

export function readStream(source: AsyncGenerator<Buffer>, name: string, options: ReadOptions = {}): Recording {
  const parser = new RecordingParser(name, options);
  async function* items(): AsyncGenerator<Recorded, void> {
    try {
      for await (const chunk of utf8Chunks(source, options.encoding)) yield* parser.write(chunk);
      yield* parser.end();
    } catch (error) {
      throw inFile(name, error);
    }
  }
  return { summary: parser.summary, items: items() };
}

export function readPath(path: string, options: ReadOptions = {}): Recording {
  return readStream(fileChunks(path), path, options);
}

/**
 * Opens the file only when the first piece is asked for. Each piece is overwritten by the next, since fresh buffers
 * cost more in page faults and garbage collection than the reading itself. So does handing each read to another thread,
 * and a read blocks for less time than its parsing.
 */
export async function* fileChunks(path: string, pieceBytes = CHUNK_BYTES): AsyncGenerator<Buffer> {
  const file = openSync(path, 'r');
  const buffer = takeBytes(pieceBytes);
  try {
    for (let length = readSync(file, buffer); length > 0; length = readSync(file, buffer)) {
      yield buffer.subarray(0, length);
      await yieldToLoop();
    }
  } finally {
    closeSync(file);
    giveBackBytes(buffer);
  }
}

const FILE_SYSTEM_FAULTS = new Map([
  ['ENOENT', 'there is no such file or folder.'],
  ['ENOTDIR', 'there is no such file or folder.'],
  ['EACCES', 'permission to read it is denied.'],
]);

/** Puts the file's name before an error that the user can act on. */
export function inFile(name: string, error: unknown): unknown {
  if (error instanceof InputError) return Object.assign(error, { message: `${name}: ${error.message}` });
  const fault = FILE_SYSTEM_FAULTS.get((error as NodeJS.ErrnoException).code ?? '');
  return fault ? new InputError(`${name}: ${fault}`) : error;
}
