// A logger's file grows, so the same recording comes again with more rows at its end.
import { createHash } from 'node:crypto';
import { deriveId } from '../../../streams/model/ids.js';
import { uncompressed } from './bytes.js';
import { fileChunks } from './read.js';
import type { Source } from './survey.js';

/** The length and SHA-256 of a file's text, as it once was. */
interface Version {
  bytes: number;
  digest: string;
}

/** Stands for a file's channels and first row, which all its versions share. */
export function openingOf({ channels, opening }: Source): string {
  return deriveId(...channels, ...opening.map(([first]) => String(first)));
}

/** The longest of these versions that a file starts with. */
export async function longestPrefix<Entry extends Version>(
  path: string,
  entries: Entry[],
): Promise<{ entry: Entry; hasGrown: boolean } | undefined> {
  if (entries.length === 0) return undefined;
  const hash = createHash('sha256');
  let length = 0;
  let found: Entry | undefined;
  for await (const chunk of uncompressed(fileChunks(path))) {
    for (const entry of entries.filter(({ bytes }) => bytes > length && bytes <= length + chunk.length)) {
      const digest = hash
        .copy()
        .update(chunk.subarray(0, entry.bytes - length))
        .digest('hex');
      if (digest === entry.digest && entry.bytes > (found?.bytes ?? 0)) found = entry;
    }
    hash.update(chunk);
    length += chunk.length;
  }
  return found && { entry: found, hasGrown: length > found.bytes };
}
