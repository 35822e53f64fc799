import { InputError } from '../../../../streams/model/input-error.js';
import { countSkip, excerpt, type FileSummary } from '../summary.js';
import { StampReader } from '../timing/stamp-reader.js';
import type { DateOrder } from '../timing/stamps.js';
import { BytePattern } from './byte-pattern.js';
import { type DecimalMark, filledWidth, hasOpenQuote, isMissing, looksCut, parseNumber, splitCells } from './cells.js';
import { hasMark, lateDecimalMark } from './decimal-mark.js';
import { isSummaryLabel, SUMMARY_ROWS } from './foot.js';
import { type Column, type Layout, otherHeaderTest } from './layout.js';
import { NumberScanner } from './number-scanner.js';

const [LF, CR, SPACE, QUOTE, FIRST_LETTER] = Buffer.from('\n\r "A');
const IRREGULAR = -1;
const TEXT = 'lines of text';
/** Bytes are read four at a time, so that many must lie after the last line end. */
export const PADDING_BYTES = 4;

/** Takes the rows of a table. */
export interface RowSink {
  numberColumns: readonly Column[];
  stampColumns: readonly Column[];
  dateOrder?: DateOrder;
  /** True if no cell places a row, so that any line with numbers in it would pass for one. */
  isUntimed: boolean;
  /** Where rows are put: an equal stretch for each number column, and then for each stamp column. */
  cells: Float64Array;
  /** The place in those stretches of the next row. */
  row: number;
  /** Takes the row that was put there, with NaN for a cell with no value. Returns why it is of no use, if so. */
  add(): string | undefined;
  /** Passes on what has been added so far. */
  drain(): void;
  end(): void;
}

/**
 * Turns lines into rows of numbers. Plain rows are read straight from the bytes, which is many times as fast as making
 * a string of each cell. Any other row goes through the CSV parser.
 */
export class RowScanner {
  /** Each column's place in the sink's cells, or -1 if it is not read. */
  private readonly offsets: Int32Array;
  private readonly numbers: NumberScanner;
  private readonly stamps: (StampReader | undefined)[];
  // Copied from the layout, whose shape differs from file to file, which would have V8 compile the scanner anew.
  private readonly delimiter: number;
  private readonly width: number;
  private readonly hasEmptyTimes: boolean;
  private readonly isUntimed: boolean;
  private readonly isOtherHeader: (line: string) => boolean;
  /** How the last missing reading was marked, since a dead gauge has such a mark in every row. */
  private missingMark = new BytePattern('');
  /** The first cell of the current row that is neither a number nor a known mark for a missing one. */
  private unreadable: string | undefined;
  private decimal: DecimalMark | undefined;
  private awaitsMark: boolean;
  private line: number;

  constructor(
    private readonly layout: Layout,
    private readonly sink: RowSink,
    private readonly summary: FileSummary,
  ) {
    const { cells, numberColumns, stampColumns, dateOrder = 'dmy' } = sink;
    const stride = cells.length / (numberColumns.length + stampColumns.length);
    this.delimiter = layout.delimiter.charCodeAt(0);
    this.width = layout.width;
    this.hasEmptyTimes = layout.periodS !== undefined;
    this.isUntimed = sink.isUntimed;
    this.offsets = new Int32Array(layout.columns.length + 1).fill(-1);
    for (const [i, { index }] of numberColumns.entries()) this.offsets[index] = i * stride;
    this.numbers = new NumberScanner(cells, this.offsets.slice(), this.delimiter);
    this.decimal = layout.decimal;
    this.awaitsMark = layout.hasOnlyWholeNumbers;
    if (!this.awaitsMark) this.numbers.useMark(this.decimal);
    for (const [i, { index }] of stampColumns.entries()) this.offsets[index] = (numberColumns.length + i) * stride;
    this.stamps = layout.columns.map((column) =>
      stampColumns.includes(column) ? new StampReader(dateOrder, this.delimiter) : undefined,
    );
    this.isOtherHeader = otherHeaderTest(layout);
    this.line = layout.dataLine;
  }

  /** Reads the whole lines in the first `length` bytes, after which there must be `PADDING_BYTES` more. */
  scan(bytes: Buffer, length: number): void {
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    for (let start = 0; start < length; ) start = this.scanLine(bytes, view, start);
  }

  /** Reads a last line that has no line end, unless a logger seems to be in the middle of writing it. */
  scanUnfinished(text: string): void {
    const cells = splitCells(text, this.layout.delimiter);
    const last = this.layout.columns[cells.length - 1];
    if (
      cells.length < this.width ||
      hasOpenQuote(text) ||
      (last && looksCut(cells[last.index], last.sample.slice(0, -1)))
    ) {
      this.line++;
      this.skipLine('a last line cut short', text);
    } else this.scan(Buffer.from(text + '\n'.repeat(1 + PADDING_BYTES)), Buffer.byteLength(text));
  }

  /** Returns where the next line starts. */
  private scanLine(bytes: Buffer, view: DataView, start: number): number {
    this.line++;
    this.unreadable = undefined;
    // Where the time column is left empty, a line with something in it belongs to the header of a later segment.
    const isHeader = this.hasEmptyTimes && bytes[start] !== this.delimiter;
    const isRow = !isHeader && !(this.isUntimed && this.skipsSummary(bytes, start));
    let end = isRow ? this.scanPlainRow(bytes, view, start) : IRREGULAR;
    if (end === IRREGULAR) {
      end = indexOrLineEnd(bytes, LF, start);
      if (isRow && end > start) this.readIrregularRow(bytes.toString('utf8', start, end));
    } else {
      const refusal = this.offerRow();
      if (refusal) this.skipLine(refusal, bytes.toString('utf8', start, end));
    }
    return end + (bytes[end] === CR && bytes[end + 1] === LF ? 2 : 1);
  }

  private skipsSummary(bytes: Buffer, start: number): boolean {
    let first = start;
    while (bytes[first] === this.delimiter || bytes[first] === QUOTE || bytes[first] === SPACE) first++;
    if (bytes[first] < FIRST_LETTER) return false;
    const text = bytes.toString('utf8', first, indexOrLineEnd(bytes, LF, first));
    if (!isSummaryLabel(text)) return false;
    this.skipLine(SUMMARY_ROWS, text);
    return true;
  }

  /** Puts a row into the sink's cells and returns the index of its line end, or gives up. */
  private scanPlainRow(bytes: Buffer, view: DataView, start: number): number {
    const { numbers, stamps, offsets, delimiter } = this;
    let end = start - 1;
    let column = 0;
    do {
      if (offsets[column] >= 0 && !stamps[column]) {
        end = numbers.scan(view, end, column, this.sink.row);
        if (numbers.column > column) {
          column = numbers.column;
          continue;
        }
      }
      end = this.scanCell(bytes, view, end + 1, column++);
      if (end === IRREGULAR) return IRREGULAR;
    } while (bytes[end] === delimiter && column < stamps.length);

    if (column < this.width || end - start === column - 1) return IRREGULAR;
    for (; column < stamps.length; column++) this.put(column, Number.NaN);
    while (bytes[end] === delimiter || bytes[end] === SPACE) end++;
    return this.endsCell(bytes[end]) ? end : IRREGULAR;
  }

  /** Reads a cell that is no plain number, and returns the index of the byte after it. */
  private scanCell(bytes: Buffer, view: DataView, from: number, column: number): number {
    let start = from;
    while (bytes[start] === SPACE) start++;
    const stamps = this.stamps[column];
    if (stamps) {
      const end = stamps.readSimilar(view, start);
      if (end > start && this.endsCell(bytes[end])) {
        this.put(column, stamps.similarMs);
        return end;
      }
    } else if (this.missingMark.standsAt(view, start) && this.endsCell(bytes[start + this.missingMark.length])) {
      this.put(column, Number.NaN);
      return start + this.missingMark.length;
    }
    return this.scanAsText(bytes, start, column);
  }

  private scanAsText(bytes: Buffer, start: number, column: number): number {
    const quoted = bytes[start] === QUOTE;
    const from = quoted ? start + 1 : start;
    const to = indexOrLineEnd(bytes, quoted ? QUOTE : this.delimiter, from);
    const end = quoted ? to + 1 : to;
    if (quoted && (bytes[to] !== QUOTE || !this.endsCell(bytes[end]))) return IRREGULAR;
    if (this.offsets[column] < 0) return end;
    const cell = from === to ? '' : bytes.toString('utf8', from, to).trim();
    if (cell !== '' && isMissing(cell)) this.missingMark = new BytePattern(bytes.toString('utf8', start, end));
    this.readCell(column, cell, quoted ? '"' : '');
    return end;
  }

  private endsCell(byte: number): boolean {
    return byte === this.delimiter || byte === LF || byte === CR;
  }

  private readCell(column: number, cell: string, quote = ''): void {
    this.put(column, this.stamps[column]?.read(cell, quote) ?? this.readNumber(column, cell));
  }

  private readNumber(column: number, cell: string): number {
    if (isMissing(cell)) return Number.NaN;
    if (this.awaitsMark && hasMark(cell)) {
      this.decimal = lateDecimalMark(cell, this.layout.columns[column].sample, this.layout.delimiter);
      this.numbers.useMark(this.decimal);
      this.awaitsMark = false;
    }
    const value = parseNumber(cell, this.decimal);
    if (Number.isNaN(value)) this.unreadable ??= cell;
    return value;
  }

  private put(column: number, value: number): void {
    const offset = this.offsets[column];
    if (offset >= 0) this.sink.cells[offset + this.sink.row] = value;
  }

  private readIrregularRow(text: string): void {
    const { columns, delimiter, width } = this.layout;
    const cells = splitCells(text, delimiter);
    if (filledWidth(cells) === 0) return;
    this.unreadable = undefined;
    // A remark typed after a row does no harm, but a further number may mean that the cells have slipped.
    if (cells.slice(columns.length).some((cell) => /^[+-]?\.?\d/.test(cell))) {
      this.skipLine('rows with more cells than the header', text);
      return;
    }
    const last = cells.length - 1;
    if (cells.length < width && looksCut(cells[last], columns[last].sample)) cells[last] = '';
    for (const { index } of columns) if (this.offsets[index] >= 0) this.readCell(index, cells[index] ?? '');
    const refusal = this.offerRow();
    if (refusal) this.skipLine(refusal, text);
  }

  private offerRow(): string | undefined {
    return this.unreadable === undefined ? this.sink.add() : this.offerFlawedRow(this.unreadable);
  }

  private offerFlawedRow(unreadable: string): string | undefined {
    const { cells, row, numberColumns } = this.sink;
    if (numberColumns.every(({ index }) => Number.isNaN(cells[this.offsets[index] + row]))) return TEXT;
    const refusal = this.sink.add();
    if (!refusal) this.skipLine('rows with a cell that is not a number, which is read as missing', unreadable);
    return refusal;
  }

  private skipLine(reason: string, text: string): void {
    if (reason === TEXT && this.isOtherHeader(text)) {
      throw new InputError(`the columns change at line ${this.line}, to ${excerpt(text)}. Split the file there.`);
    }
    if (/[^\s,;|"]/.test(text)) countSkip(this.summary, reason, `line ${this.line}: ${excerpt(text)}`);
  }
}

function indexOrLineEnd(bytes: Buffer, wanted: number, from: number): number {
  let at = from;
  for (let byte = bytes[at]; byte !== wanted && byte !== LF && byte !== CR; ) byte = bytes[++at];
  return at;
}
