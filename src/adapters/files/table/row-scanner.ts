import { countSkip, excerpt, type FileSummary } from '../summary.js';
import { StampReader } from '../timing/stamp-reader.js';
import type { DateOrder } from '../timing/stamps.js';
import { filledWidth, isMissing, looksCut, parseNumber, splitCells } from './cells.js';
import type { Column, Layout } from './layout.js';

// Not shared with other modules: V8 folds a constant into the loops below only if it is neither imported nor exported.
const LF = 0x0a;
const CR = 0x0d;
const SPACE = 0x20;
const QUOTE = 0x22;
const PLUS = 0x2b;
const MINUS = 0x2d;
const ZERO = 0x30;
const LOWER_E = 0x65;
const LOWER_CASE_BIT = 0x20;
const IRREGULAR = -1;

const SKIPPED = 0;
const NUMBER = 1;
const STAMP = 2;

/** The powers of ten that a double holds exactly. */
const POWERS_OF_TEN = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));

/** Takes the rows of a table. */
export interface RowSink {
  numberColumns: readonly Column[];
  stampColumns: readonly Column[];
  dateOrder?: DateOrder;
  /** `cells` has a value, or NaN, at the index of each column above. Returns why the row is of no use, if so. */
  add(cells: Float64Array): string | undefined;
  /** Passes on what has been added so far. */
  drain(): void;
  end(): void;
}

/**
 * Turns lines into rows of numbers. Plain rows are read straight from the bytes, which is over four times as fast as
 * making a string of each cell. Any other row goes through the CSV parser.
 */
export class RowScanner {
  private readonly kinds: Uint8Array;
  private readonly stamps: StampReader[] = [];
  private readonly cells: Float64Array;
  private readonly delimiter: number;
  private readonly decimalMark: number;
  /** The first cell of the current row that is neither a number nor a known mark for a missing one. */
  private unreadable: string | undefined;
  private line: number;

  constructor(
    private readonly layout: Layout,
    private readonly sink: RowSink,
    private readonly summary: FileSummary,
  ) {
    this.delimiter = layout.delimiter.charCodeAt(0);
    this.kinds = new Uint8Array(layout.columns.length);
    this.cells = new Float64Array(layout.columns.length);
    for (const { index } of sink.numberColumns) this.kinds[index] = NUMBER;
    for (const { index } of sink.stampColumns) {
      this.kinds[index] = STAMP;
      this.stamps[index] = new StampReader(sink.dateOrder ?? 'dmy', this.delimiter);
    }

    this.decimalMark = (layout.decimal === 'comma' ? ',' : '.').charCodeAt(0);
    // A mark that is also the delimiter can stand only within quotes, which the general parser reads.
    if (this.decimalMark === this.delimiter) this.decimalMark = IRREGULAR;
    this.line = layout.dataLine;
  }

  /** Reads whole lines: the last byte must end one. */
  scan(bytes: Buffer): void {
    for (let start = 0; start < bytes.length; ) {
      this.line++;
      this.unreadable = undefined;
      // Where the time column is left empty, a line with something in it belongs to the header of a later segment.
      const isHeader = this.layout.periodS !== undefined && bytes[start] !== this.delimiter;
      let end = isHeader ? IRREGULAR : this.scanPlainRow(bytes, start);
      if (end === IRREGULAR) {
        for (end = start; bytes[end] !== LF && bytes[end] !== CR; ) end++;
        if (!isHeader) this.readIrregularRow(bytes.toString('utf8', start, end));
      } else {
        const refusal = this.offerRow();
        if (refusal) this.skipLine(refusal, bytes.toString('utf8', start, end));
      }
      start = end + (bytes[end] === CR && bytes[end + 1] === LF ? 2 : 1);
    }
  }

  /** Reads a last line that has no line end, unless a logger seems to be in the middle of writing it. */
  scanUnfinished(text: string): void {
    const cells = splitCells(text, this.layout.delimiter);
    const last = this.layout.columns[cells.length - 1];
    const openQuote = text.split('"').length % 2 === 0;
    if (
      cells.length < this.layout.width ||
      openQuote ||
      (last && looksCut(cells[last.index], last.sample.slice(0, -1)))
    ) {
      this.line++;
      this.skipLine('a last line cut short', text);
    } else this.scan(Buffer.from(`${text}\n`));
  }

  /** Fills `cells` and returns the index of the line end, or gives up. */
  private scanPlainRow(bytes: Buffer, start: number): number {
    const { kinds, cells, delimiter, decimalMark } = this;
    let at = start;
    for (let column = 0; column < kinds.length; column++) {
      let byte = bytes[at];
      while (byte === SPACE) byte = bytes[++at];
      const cellStart = at;
      const kind = kinds[column];
      let value = Number.NaN;

      if (kind === NUMBER) {
        const negative = byte === MINUS;
        if (negative || byte === PLUS) byte = bytes[++at];
        const digitsStart = at;
        let mantissa = 0;
        let decimals = 0;
        for (; (byte - ZERO) >>> 0 < 10; byte = bytes[++at]) mantissa = mantissa * 10 + (byte - ZERO);
        let digits = at - digitsStart;
        if (byte === decimalMark) {
          const fractionStart = ++at;
          for (byte = bytes[at]; (byte - ZERO) >>> 0 < 10; byte = bytes[++at]) mantissa = mantissa * 10 + (byte - ZERO);
          decimals = at - fractionStart;
          digits += decimals;
        }
        if ((byte | LOWER_CASE_BIT) === LOWER_E) {
          const sign = bytes[++at];
          if (sign === MINUS || sign === PLUS) at++;
          const exponentStart = at;
          let exponent = 0;
          for (byte = bytes[at]; (byte - ZERO) >>> 0 < 10; byte = bytes[++at]) exponent = exponent * 10 + (byte - ZERO);
          decimals += sign === MINUS ? exponent : -exponent;
          if (at === exponentStart) digits = 0;
        }
        if (digits > 0 && decimals < POWERS_OF_TEN.length && decimals > -POWERS_OF_TEN.length) {
          value = decimals >= 0 ? mantissa / POWERS_OF_TEN[decimals] : mantissa * POWERS_OF_TEN[-decimals];
          if (negative) value = 0 - value;
        }
      } else if (kind === STAMP) {
        at = this.stamps[column].readSimilar(bytes, at);
        byte = bytes[at];
        value = this.stamps[column].similarMs;
      }

      if (Number.isNaN(value) || (byte !== delimiter && byte !== LF && byte !== CR)) {
        at = this.scanOtherCell(bytes, cellStart, column);
        if (at === IRREGULAR) return IRREGULAR;
        byte = bytes[at];
      } else cells[column] = value;

      if (byte !== delimiter) {
        if (column + 1 < this.layout.width || at - start === column) return IRREGULAR;
        for (let rest = column + 1; rest < cells.length; rest++) cells[rest] = Number.NaN;
        return at;
      }
      at++;
    }
    while (bytes[at] === delimiter || bytes[at] === SPACE) at++;
    return bytes[at] === LF || bytes[at] === CR ? at : IRREGULAR;
  }

  /** Reads a cell that is no bare number, and returns the index of the byte after it. */
  private scanOtherCell(bytes: Buffer, start: number, column: number): number {
    const quoted = bytes[start] === QUOTE;
    const closer = quoted ? QUOTE : this.delimiter;
    const from = quoted ? start + 1 : start;
    let to = from;
    for (let byte = bytes[to]; byte !== closer && byte !== LF && byte !== CR; ) byte = bytes[++to];
    const end = quoted ? to + 1 : to;
    if (quoted && (bytes[to] !== QUOTE || (bytes[end] !== this.delimiter && bytes[end] !== LF && bytes[end] !== CR))) {
      return IRREGULAR;
    }
    const kind = this.kinds[column];
    if (kind === SKIPPED) return end;
    const cell = from === to ? '' : bytes.toString('utf8', from, to).trim();
    this.cells[column] = kind === STAMP ? this.stamps[column].read(cell, quoted ? '"' : '') : this.readNumber(cell);
    return end;
  }

  private readNumber(cell: string): number {
    if (isMissing(cell)) return Number.NaN;
    const value = parseNumber(cell, this.layout.decimal);
    if (Number.isNaN(value)) this.unreadable ??= cell;
    return value;
  }

  private readIrregularRow(text: string): void {
    const { columns, delimiter, width } = this.layout;
    const cells = splitCells(text, delimiter);
    if (filledWidth(cells) === 0) return;
    this.unreadable = undefined;
    if (filledWidth(cells) > columns.length) {
      this.skipLine('rows with more cells than the header', text);
      return;
    }
    const last = cells.length - 1;
    if (cells.length < width && looksCut(cells[last], columns[last].sample)) cells[last] = '';
    for (const [index, kind] of this.kinds.entries()) {
      const cell = cells[index] ?? '';
      if (kind !== SKIPPED) this.cells[index] = kind === STAMP ? this.stamps[index].read(cell) : this.readNumber(cell);
    }
    const refusal = this.offerRow();
    if (refusal) this.skipLine(refusal, text);
  }

  private offerRow(): string | undefined {
    if (
      this.unreadable !== undefined &&
      !this.sink.numberColumns.some(({ index }) => !Number.isNaN(this.cells[index]))
    ) {
      return 'lines of text';
    }
    const refusal = this.sink.add(this.cells);
    if (!refusal && this.unreadable !== undefined) {
      this.skipLine('rows with a cell that is not a number, which is read as missing', this.unreadable);
    }
    return refusal;
  }

  private skipLine(reason: string, text: string): void {
    if (/[^\s,;|"]/.test(text)) countSkip(this.summary, reason, `line ${this.line}: ${excerpt(text)}`);
  }
}
