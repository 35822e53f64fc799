import { channelValues, frameEndMs, type StrainFrame, samplesIn } from '../../../streams/model/strain.js';
import { fileChunks, inFile, type Recording, readStream } from './read.js';
import type { FileSummary } from './summary.js';
import type { Source } from './survey.js';
import { refuseClockChange } from './timing/local-time.js';

/** Two frames this close are contiguous, up to floating-point error. */
const ABUTTING_MS = 0.01;
/** The ends of two files may each stray from their stamps; one repeated row is further off than this. */
const JOIN_TOLERANCES = 1.5;

export interface ReadHooks {
  opened(summary: FileSummary): void;
  progressed?(bytes: number): void;
}

interface Cursor {
  source: Source;
  recording?: Recording;
  /** The next frame, once the file is open. */
  head?: StrainFrame;
  /** When the next frame starts. */
  nextMs: number;
  /** False when the next frame comes after a silence, so that the pipeline is not waiting for it. */
  awaited: boolean;
}

export function openSource({ path, name, options }: Source, hooks: ReadHooks): Recording {
  async function* chunks(): AsyncGenerator<Buffer> {
    for await (const chunk of fileChunks(path)) {
      if (!options.clockIndex) hooks.progressed?.(chunk.length);
      yield chunk;
    }
  }
  const recording = readStream(chunks(), name, options);
  hooks.opened(recording.summary);
  return recording;
}

/** Reads a file through for its summary, and for any fault in it. */
export async function summarise(source: Source): Promise<FileSummary> {
  const { summary, items } = openSource(source, { opened: () => {} });
  while (!(await items.next()).done);
  return summary;
}

/**
 * The frames of several files in time order. A file is open only while its time is being passed.
 * `loggerEndsMs` carries on from an earlier merge.
 */
export async function* mergeByTime(
  sources: readonly Source[],
  open: (source: Source) => Recording,
  loggerEndsMs = new Map<string, number>(),
): AsyncGenerator<StrainFrame> {
  const cursors = sources.map((source): Cursor => ({ source, nextMs: source.startMs, awaited: false }));
  try {
    while (cursors.length > 0) {
      cursors.sort((a, b) => turnOf(a) - turnOf(b));
      const [cursor] = cursors;
      const logger = cursor.source.channels.join('\n');
      const { head } = cursor;
      if (head) {
        // What the pipeline has passed is closed to newcomers, so stop where another logger comes in.
        const newcomer = cursors.find((other) => !other.awaited && other.source.channels[0] !== head.channels[0]);
        const [frame, rest] = splitAt(head, newcomer?.nextMs ?? Number.POSITIVE_INFINITY);
        loggerEndsMs.set(logger, frameEndMs(frame));
        yield frame;
        cursor.head = rest ?? (await nextFrame(cursor.recording));
        cursor.awaited = Math.abs((cursor.head?.startMs ?? 0) - frameEndMs(frame)) < ABUTTING_MS;
      } else {
        cursor.recording = open(cursor.source);
        const first = await nextFrame(cursor.recording);
        cursor.head = first && joinTo(loggerEndsMs.get(logger), first, cursor.recording.summary);
      }
      if (cursor.head) cursor.nextMs = cursor.head.startMs;
      else cursors.shift();
    }
  } finally {
    for (const { recording } of cursors) await recording?.items.return();
  }
}

/** At the same instant, a newcomer goes first. */
function turnOf({ nextMs, awaited }: Cursor): number {
  return awaited ? nextMs + 2 * ABUTTING_MS : nextMs;
}

async function nextFrame(recording: Recording | undefined): Promise<StrainFrame | undefined> {
  const item = (await recording?.items.next())?.value;
  return item?.type === 'frame' ? item.frame : undefined;
}

/** Makes a file's first frame abut the same logger's last file, if only the rounding of stamps lies between them. */
function joinTo(endMs: number | undefined, frame: StrainFrame, summary: FileSummary): StrainFrame {
  if (endMs === undefined) return frame;
  try {
    if (summary.zoneUnknown) refuseClockChange(endMs, frame.startMs, summary.stampToleranceMs);
  } catch (error) {
    throw inFile(summary.file, error);
  }
  const offMs = Math.abs(frame.startMs - endMs);
  const spanMs = frameEndMs(frame) - endMs;
  if (offMs < ABUTTING_MS || offMs > JOIN_TOLERANCES * summary.stampToleranceMs || spanMs < offMs) return frame;
  return { ...frame, startMs: endMs, sampleRateHz: (samplesIn(frame) * 1000) / spanMs };
}

/** The readings before an instant and the rest, or the frame whole if either would be empty. */
function splitAt(frame: StrainFrame, timeMs: number): [StrainFrame, StrainFrame?] {
  const rows = Math.ceil(((timeMs - ABUTTING_MS - frame.startMs) * frame.sampleRateHz) / 1000);
  if (rows <= 0 || rows >= samplesIn(frame)) return [frame];
  return [sliceFrame(frame, 0, rows), sliceFrame(frame, rows, samplesIn(frame))];
}

export function sliceFrame(frame: StrainFrame, from: number, to: number): StrainFrame {
  const values = new Float64Array((to - from) * frame.channels.length);
  for (const c of frame.channels.keys()) values.set(channelValues(frame, c).subarray(from, to), c * (to - from));
  return { ...frame, startMs: frame.startMs + (from * 1000) / frame.sampleRateHz, values };
}
