import { InputError } from '../../../streams/model/input-error.js';
import { CHUNK_BYTES } from './bytes.js';
import type { ReadOptions } from './options.js';
import { isPassLayout, PassTable } from './pass-table.js';
import { giveBackBytes, giveBackValues, takeBytes } from './spare-values.js';
import { StrainTable } from './strain-table.js';
import type { FileSummary, Recorded } from './summary.js';
import { readLayout } from './table/layout.js';
import { PADDING_BYTES, RowScanner, type RowSink } from './table/row-scanner.js';

const [CR, LF] = Buffer.from('\r\n');
const LINE_END = /\r\n?|\n/;
const GROWTH = 1.25;
const FIRST_BUFFER_BYTES = GROWTH * CHUNK_BYTES;
const LONGEST_LINE_BYTES = 2 ** 18;
/** The header has to lie within the head of the file. */
const HEAD = { lines: 300, bytes: 2 ** 20 };

/** Turns the UTF-8 bytes of one file, given in pieces of any size, into frames or a pass. */
export class RecordingParser {
  readonly summary: FileSummary;
  private table: { sink: RowSink; scanner: RowScanner } | undefined;
  /** Starts with the `length` bytes that are not yet scanned. */
  private buffer: Buffer = takeBytes(FIRST_BUFFER_BYTES);
  private length = 0;
  private headLines = 0;
  private ready: Recorded[] = [];

  constructor(
    file: string,
    private readonly options: ReadOptions,
  ) {
    this.summary = {
      file,
      format: '',
      kind: 'strain',
      absoluteTime: false,
      zoneUnknown: false,
      stampToleranceMs: 0,
      clocks: 1,
      columns: [],
      ignoredColumns: [],
      rows: 0,
      gaps: 0,
      missingReadings: 0,
      assumptions: [],
      skipped: [],
    };
  }

  write(bytes: Buffer): Recorded[] {
    const length = this.length + bytes.length;
    if (length + PADDING_BYTES > this.buffer.length)
      this.buffer = Buffer.concat([this.pending], Math.ceil(length * GROWTH) + PADDING_BYTES);
    this.buffer.set(bytes, this.length);
    this.length = length;
    if (this.table || this.headIsComplete(bytes)) this.scanWholeLines(false);
    return this.take();
  }

  /** Gives up every whole line so far, for a file that is still being written. */
  drain(): Recorded[] {
    this.scanWholeLines(false).sink.drain();
    return this.take();
  }

  end(): Recorded[] {
    const { scanner, sink } = this.scanWholeLines(true);
    if (this.length > 0) scanner.scanUnfinished(this.pending.toString());
    sink.end();
    this.release();
    return this.take();
  }

  /** Ends the reading early, and leaves its memory to the next file. */
  release(): void {
    if (this.table) giveBackValues(this.table.sink.cells);
    this.table = undefined;
    if (this.buffer.length === FIRST_BUFFER_BYTES) giveBackBytes(this.buffer);
    this.buffer = Buffer.alloc(PADDING_BYTES);
    this.length = 0;
  }

  private get pending(): Buffer {
    return this.buffer.subarray(0, this.length);
  }

  private discard(bytes: number): void {
    this.buffer.copyWithin(0, bytes, this.length);
    this.length -= bytes;
  }

  private take(): Recorded[] {
    return this.ready.splice(0);
  }

  private headIsComplete(added: Buffer): boolean {
    this.headLines += lineStarts(added, HEAD.lines + 2).length - 1;
    return this.headLines > HEAD.lines || this.length >= HEAD.bytes;
  }

  private scanWholeLines(atEnd: boolean): { sink: RowSink; scanner: RowScanner } {
    // A CR at the very end may be half of a CRLF.
    const whole = (bytes: Buffer): number =>
      1 + bytes.findLastIndex((byte, i) => byte === LF || (byte === CR && (atEnd || i < bytes.length - 1)));
    if (this.length - whole(this.pending) > LONGEST_LINE_BYTES) throw lineTooLong();
    this.table ??= this.openTable(atEnd);
    const length = whole(this.pending);
    this.table.scanner.scan(this.buffer, length);
    this.discard(length);
    return this.table;
  }

  private openTable(atEnd: boolean): { sink: RowSink; scanner: RowScanner } {
    const { pending, options, summary } = this;
    const starts = lineStarts(pending, HEAD.lines + 1);
    if (atEnd && starts.length <= HEAD.lines) starts.push(pending.length);
    if (starts.some((start, i) => start - starts[i - 1] > LONGEST_LINE_BYTES)) throw lineTooLong();
    const lines = pending
      .toString('utf8', 0, starts.at(-1))
      .replace(/^\uFEFF/, '')
      .split(LINE_END, starts.length - 1);
    const layout = readLayout(lines, options);
    summary.format = layout.format;
    const emit = (recorded: Recorded): number => this.ready.push(recorded);
    const sink = isPassLayout(layout)
      ? new PassTable(layout, options, summary, emit)
      : new StrainTable(layout, options, summary, emit);
    const marked = layout.dataLine === 0 && pending.toString('utf8', 0, 3) === '\uFEFF';
    this.discard(marked ? 3 : starts[layout.dataLine]);
    return { sink, scanner: new RowScanner(layout, sink, summary) };
  }
}

function lineStarts(bytes: Buffer, most: number): number[] {
  const starts = [0];
  let [cr, lf] = [bytes.indexOf(CR), bytes.indexOf(LF)];
  while (starts.length < most && (cr >= 0 || lf >= 0)) {
    const start = 1 + (lf < 0 || (cr >= 0 && cr + 1 < lf) ? cr : lf);
    starts.push(start);
    if (cr >= 0 && cr < start) cr = bytes.indexOf(CR, start);
    if (lf >= 0 && lf < start) lf = bytes.indexOf(LF, start);
  }
  return starts;
}

function lineTooLong(): InputError {
  return new InputError(`a line is longer than ${LONGEST_LINE_BYTES} bytes, so this is no table of readings.`);
}
