import { createHash } from 'node:crypto';
import { InputError } from '../../../streams/model/input-error.js';
import { RECORD_GAP_MS } from '../../../streams/model/strain.js';
import type { Ingest } from '../../runtime/ingest.js';
import type { Placement } from '../../runtime/placements.js';
import { uncompressed } from './bytes.js';
import type { ReadHooks } from './merge.js';
import { fileChunks } from './read.js';
import { endOf, type FileRecord, groupRecords, readRecord } from './records.js';
import { giveBackValues } from './spare-values.js';
import type { Recorded } from './summary.js';
import type { Source } from './survey.js';
import { type Placer, Timeline } from './timeline.js';
import { longestPrefix, openingOf } from './versions.js';

export interface Delivery {
  ingest: Ingest;
  structure: string;
  /** Where the first file with no absolute time starts. */
  startMs?: number;
}

export interface Measured {
  digest: string;
  bytes: number;
  durationMs: number;
}

/** Puts files into a service. Those with no absolute time are placed by the service, which knows them again. */
export async function deliver(sources: readonly Source[], delivery: Delivery, hooks: ReadHooks): Promise<void> {
  const { ingest, structure } = delivery;
  const measures = new Map<Source, Measured>();
  for (const record of groupRecords(sources)) {
    if (!record.absoluteTime) measures.set(record.sources[0], await measure(record));
  }
  let followingMs = totalMs(measures.values());
  let firstStartMs = delivery.startMs;
  /** One item is on its way while the next is read. */
  let sending = Promise.resolve();

  const place: Placer = async (record, { nextMs, binding }) => {
    const measured = measures.get(record.sources[0]);
    if (!measured) return record.startMs;
    await sending;
    const startMs = firstStartMs ?? (binding || delivery.startMs !== undefined ? nextMs : undefined);
    firstStartMs = undefined;
    followingMs -= measured.durationMs + RECORD_GAP_MS;
    return placeFile(record.sources[0], { ...measured, startMs, followingMs: Math.max(0, followingMs) }, delivery);
  };
  try {
    for await (const item of new Timeline(place).read(sources, hooks)) {
      await sending;
      sending = put(item, delivery);
      sending.catch(() => {}); // It is thrown where it is awaited.
    }
  } finally {
    await sending;
  }
  await ingest.flush(structure);
}

/** A file that has grown since it was sent keeps its start, so that the rows sent before count once. */
export async function placeFile(source: Source, placement: Placement, delivery: Delivery): Promise<number> {
  const { ingest, structure } = delivery;
  if (source.kind === 'pass') return ingest.place(structure, placement);
  const opening = openingOf(source);
  const { entry: earlier } = (await longestPrefix(source.path, await ingest.placedLike(structure, opening))) ?? {};
  const hasGrown = earlier && earlier.digest !== placement.digest && placement.durationMs > earlier.durationMs;
  if (hasGrown && !earlier.isLast) {
    throw new InputError(
      `${source.name}: it has grown since it was sent, and has no dates to say how its new rows lie among the files ` +
        'sent after it. Send those rows as a file of their own.',
    );
  }
  return ingest.place(structure, { ...placement, opening, startMs: earlier?.startMs ?? placement.startMs });
}

/** How long these records take when laid end to end. */
export function totalMs(records: Iterable<Measured>): number {
  return [...records].reduce((sum, { durationMs }) => sum + durationMs + RECORD_GAP_MS, 0);
}

/** A frame's values are overwritten afterwards. */
export async function put(item: Recorded, { ingest, structure }: Delivery): Promise<void> {
  if (item.type === 'pass') return ingest.pass(structure, item.pass);
  await ingest.strain(structure, item.frame);
  giveBackValues(item.frame.values);
}

/** The digest is of the text, so that a file is known again once it has been gzipped or renamed. */
export async function measure(record: FileRecord): Promise<Measured> {
  let endMs = record.startMs;
  for await (const item of readRecord(record, 0, { opened: () => {} })) endMs = Math.max(endMs, endOf(item));
  const hash = createHash('sha256');
  let bytes = 0;
  for await (const chunk of uncompressed(fileChunks(record.sources[0].path))) {
    hash.update(chunk);
    bytes += chunk.length;
  }
  return { digest: hash.digest('hex'), bytes, durationMs: endMs - record.startMs };
}
