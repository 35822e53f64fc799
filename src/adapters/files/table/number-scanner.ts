import type { DecimalMark } from './cells.js';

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
const FOUR_ZEROS = 0x30303030;
const NO_BYTE = -1;

/** The powers of ten that a double holds exactly. */
const MOST_DECIMALS = 22;
const POWERS_OF_TEN = Float64Array.from({ length: MOST_DECIMALS + 1 }, (_, power) => Number(`1e${power}`));
/** A mantissa of so many digits is exact too, so one division gives the correctly rounded number. */
const EXACT_DIGITS = 15;
/** Adding up digits below this loses less than 2^31, so that the last 32 bits of the true sum show how much. */
const LARGEST_MANTISSA = 1e23;

/** Reads runs of plain numbers straight from the bytes of a row, to the same doubles as `Number` gives. */
export class NumberScanner {
  /** The first column that `scan` left unread. */
  column = 0;
  private quotedMark = NO_BYTE;
  private bareMark = NO_BYTE;

  /** `offsets` gives each number column's place in `cells`. It is negative for other columns, and after the last. */
  constructor(
    private readonly cells: Float64Array,
    private readonly offsets: Int32Array,
    private readonly delimiter: number,
  ) {}

  /** Until this is called, only whole numbers are read. */
  useMark(decimal: DecimalMark | undefined): void {
    this.quotedMark = (decimal === 'comma' ? ',' : '.').charCodeAt(0);
    this.bareMark = this.quotedMark === this.delimiter ? NO_BYTE : this.quotedMark;
  }

  /** Starts after the delimiter at `from`, and returns the index of the byte after the last cell that it read. */
  scan(view: DataView, from: number, firstColumn: number, row: number): number {
    const { cells, offsets, delimiter, bareMark, quotedMark } = this;
    // `| 0` lets V8 keep these in plain registers.
    let end = from | 0;
    let column = firstColumn | 0;
    for (let offset = offsets[column]; offset >= 0; offset = offsets[column]) {
      let at = end + 1;
      let byte = view.getUint8(at);
      let quoted = false;
      let negative = false;
      if (byte < MINUS) {
        while (byte === SPACE) byte = view.getUint8(++at);
        quoted = byte === QUOTE;
        if (quoted) byte = view.getUint8(++at);
        if (byte === PLUS && view.getUint8(at + 1) !== MINUS) byte = view.getUint8(++at);
      }
      if (byte === MINUS) {
        negative = true;
        byte = view.getUint8(++at);
      }

      const digitsStart = at;
      let mantissa = 0;
      let decimals = 0;
      for (; (byte ^ ZERO) < 10; byte = view.getUint8(++at)) mantissa = mantissa * 10 + (byte ^ ZERO);
      let digits = at - digitsStart;
      if (byte === (quoted ? quotedMark : bareMark)) {
        const fractionStart = ++at;
        let word = view.getInt32(at, true) ^ FOUR_ZEROS;
        for (; ((word | (word + 0x76767676)) & 0x80808080) === 0; word = view.getInt32(at, true) ^ FOUR_ZEROS) {
          // Neighbouring digits are joined into two pairs, and then the pairs, with one multiplication each.
          const pairs = (Math.imul(word, 10 * 0x100 + 1) >> 8) & 0x00ff00ff;
          mantissa = mantissa * 10_000 + (Math.imul(pairs, 100 * 0x10000 + 1) >> 16);
          at += 4;
        }
        for (; (word & 0xff) < 10; word >>= 8, at++) mantissa = mantissa * 10 + (word & 0xff);
        byte = (word & 0xff) ^ ZERO;
        decimals = at - fractionStart;
        digits += decimals;
      }
      if (digits === 0) break;
      const digitsEnd = at;

      if (byte !== delimiter || quoted) {
        if ((byte | LOWER_CASE_BIT) === LOWER_E) {
          const sign = view.getUint8(++at);
          if (sign === MINUS || sign === PLUS) at++;
          const exponentStart = at;
          let exponent = 0;
          for (byte = view.getUint8(at); (byte ^ ZERO) < 10; byte = view.getUint8(++at)) {
            exponent = exponent * 10 + (byte ^ ZERO);
          }
          if (at === exponentStart || exponent > MOST_DECIMALS) break;
          decimals = sign === MINUS ? decimals + exponent : decimals - exponent;
        }
        if (quoted && byte !== QUOTE) break;
        if (quoted) byte = view.getUint8(++at);
        while (byte === SPACE && delimiter !== SPACE) byte = view.getUint8(++at);
        if (byte !== delimiter && byte !== LF && byte !== CR) break;
      }
      if (decimals > MOST_DECIMALS) break;

      let value = decimals >= 0 ? mantissa / POWERS_OF_TEN[decimals] : mantissa * POWERS_OF_TEN[-decimals];
      if (digits > EXACT_DIGITS) {
        if (decimals < 0 || mantissa > LARGEST_MANTISSA) break;
        const lost = (lastBitsOf(view, digitsStart, digitsEnd) - (mantissa | 0)) | 0;
        value = roundedQuotient(mantissa, lost, POWERS_OF_TEN[decimals]);
        if (Number.isNaN(value)) break;
      }
      cells[offset + row] = negative ? 0 - value : value;
      end = at;
      column++;
      if (byte !== delimiter) break;
    }
    this.column = column;
    return end;
  }
}

/** The last 32 bits of the whole number that these digits spell, leaving out a decimal mark. */
function lastBitsOf(view: DataView, from: number, to: number): number {
  let bits = 0;
  for (let at = from; at < to; at++) {
    const digit = view.getUint8(at) ^ ZERO;
    if (digit < 10) bits = (Math.imul(bits, 10) + digit) | 0;
  }
  return bits;
}

/** Far more than the error of a correction. */
const CORRECTION_MARGIN = 2 ** -20;

/** The double nearest to `(high + low) / divisor`, or NaN if that lies too near the middle between two to tell. */
function roundedQuotient(high: number, low: number, divisor: number): number {
  const quotient = high / divisor;
  const correction = (high - quotient * divisor - productError(quotient, divisor) + low) / divisor;
  const rounded = quotient + correction * (1 - CORRECTION_MARGIN);
  return rounded === quotient + correction * (1 + CORRECTION_MARGIN) ? rounded : Number.NaN;
}

/** What rounding takes off `a * b`, exactly (Dekker's product). */
function productError(a: number, b: number): number {
  const aHigh = upperHalf(a);
  const bHigh = upperHalf(b);
  return aHigh * bHigh - a * b + aHigh * (b - bHigh) + (a - aHigh) * bHigh + (a - aHigh) * (b - bHigh);
}

function upperHalf(value: number): number {
  const spread = value * (2 ** 27 + 1);
  return spread - (spread - value);
}
