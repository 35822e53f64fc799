import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '../../../streams/model/input-error.js';
import { channelValues } from '../../../streams/model/strain.js';
import { naturalOrder } from '../../../streams/model/text.js';
import { utf8Chunks } from './bytes.js';
import type { ReadOptions } from './options.js';
import { RecordingParser } from './parser.js';
import { fileChunks, inFile } from './read.js';
import { describeRefusals, type FileSummary, type Recorded } from './summary.js';
import { gaugeNames, NoStrainError } from './table/channels.js';
import { NoDataError, NoRowsError } from './table/layout.js';

/** What the head of a file shows, which is enough to put it in order with others. */
export interface Source {
  path: string;
  /** What to call the file. */
  name: string;
  bytes: number;
  options: ReadOptions;
  kind: FileSummary['kind'];
  absoluteTime: boolean;
  /** The first sample's time, by the file's own clock. */
  startMs: number;
  channels: readonly string[];
  /** The first readings of each channel, which tell a second copy of a record from another record. */
  opening: number[][];
}

export interface Survey {
  sources: Source[];
  /** Why each file that was left out is of no use. */
  leftOut: string[];
  /** The gauges named by tables that have no rows. */
  emptyGauges: string[];
}

const DATA_EXTENSION = /\.(csv|tsv|txt|dat|asc|lvm|gz)$/i;
export const OPENING_ROWS = 16;
const PEEK_BYTES = 2 ** 14;

/** The files of each path: itself, or a folder's visible files in natural name order. */
export async function listFiles(paths: readonly string[]): Promise<{ path: string; inFolder: boolean }[]> {
  const files = [];
  for (const path of paths) {
    try {
      const info = await stat(path);
      if (info.isDirectory()) files.push(...(await filesIn(path)).map((file) => ({ path: file, inFolder: true })));
      else if (info.isFile()) files.push({ path, inFolder: false });
      else throw new InputError('it is neither a file nor a folder. Save the data to a file first.');
    } catch (error) {
      throw inFile(path, error);
    }
  }
  return files;
}

async function filesIn(folder: string): Promise<string[]> {
  const names = (await readdir(folder)).filter((name) => !/^(\.|~\$)/.test(name)).sort(naturalOrder);
  const paths = names.map((name) => join(folder, name));
  // A logger may rotate a file away at any moment.
  const infos = await Promise.all(paths.map((path) => stat(path).catch(() => undefined)));
  return paths.filter((_, i) => infos[i]?.isFile());
}

/**
 * Looks at the head of every file, so that a fault in any of them shows before the long work starts.
 * Finding no readings at all is an error, unless `emptyIsFine` and a table at least names its gauges.
 */
export async function survey(paths: readonly string[], options: ReadOptions, emptyIsFine = false): Promise<Survey> {
  const found: Survey = { sources: [], leftOut: [], emptyGauges: [] };
  for (const { path, inFolder } of await listFiles(paths)) {
    try {
      found.sources.push(...(await surveyFile(path, path, options)));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const foreign = inFolder && (error instanceof NoStrainError || !DATA_EXTENSION.test(path));
      if (!foreign && !(error instanceof NoDataError)) throw error;
      found.leftOut.push(error.message);
      if (error instanceof NoRowsError) found.emptyGauges = gaugeNames(error.columns, options);
    }
  }
  if (found.sources.length > 0 || (emptyIsFine && found.emptyGauges.length > 0) || paths.length === 0) return found;
  throw new InputError(found.leftOut.join('\n') || `${paths.join(', ')}: there are no files in it.`);
}

/** One source for each of the file's clocks. */
export async function surveyFile(path: string, name: string, options: ReadOptions): Promise<Source[]> {
  const sources: Source[] = [];
  const { size } = await stat(path).catch((error) => Promise.reject(inFile(name, error)));
  for (let clockIndex = 0, clocks = 1; clockIndex < clocks; clockIndex++) {
    const own = { ...options, clockIndex };
    const parser = new RecordingParser(name, own);
    const first = await firstItem(path, parser, own).catch((error) => Promise.reject(inFile(name, error)));
    parser.release();
    const { kind, absoluteTime } = parser.summary;
    const frame = first?.type === 'frame' ? first.frame : undefined;
    const opening = frame?.channels.map((_, c) => Array.from(channelValues(frame, c).subarray(0, OPENING_ROWS))) ?? [];
    const { startMs = 0, channels = [] } = frame ?? {};
    sources.push({
      path,
      name,
      bytes: clockIndex === 0 ? size : 0,
      options: own,
      kind,
      absoluteTime,
      startMs,
      channels,
      opening,
    });
    clocks = parser.summary.clocks;
  }
  return sources;
}

async function firstItem(path: string, parser: RecordingParser, options: ReadOptions): Promise<Recorded | undefined> {
  const { summary } = parser;
  for await (const chunk of utf8Chunks(fileChunks(path, PEEK_BYTES), options.encoding)) {
    const items = parser.write(chunk);
    if (summary.format === '') continue;
    const [first] = [...items, ...parser.drain()];
    if (first || summary.kind === 'pass') return first;
  }
  const [first] = parser.end();
  if (first) return first;
  throw new NoDataError(`none of its rows can be used.${describeRefusals(summary)}`);
}

export function totalBytes({ sources }: Survey): number {
  return sources.reduce((sum, { bytes }) => sum + bytes, 0);
}
