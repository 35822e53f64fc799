import { BytePattern } from '../table/byte-pattern.js';
import { type DateOrder, parseStamp, stampMs } from './stamps.js';

const ZERO = 0x30;
const POINT = 0x2e;
const COMMA = 0x2c;

/** Reads one column of stamps. Most differ from the one before only in their seconds, and only those are read. */
export class StampReader {
  /** The value of the last stamp that `readSimilar` took. */
  similarMs = Number.NaN;
  private before = new BytePattern('');
  private after = this.before;
  private hasSeconds = false;
  private minuteMs = Number.NaN;

  constructor(
    private readonly order: DateOrder,
    private readonly delimiter: number,
  ) {}

  /** Milliseconds as in `Stamp`, or NaN. `quote` is what stood on either side of the cell. */
  read(cell: string, quote = ''): number {
    const stamp = parseStamp(cell, this.order);
    if (!stamp) return Number.NaN;
    const [from, to] = stamp.secondsAt;
    this.before = new BytePattern(quote + cell.slice(0, from));
    this.after = new BytePattern(cell.slice(to) + quote);
    this.hasSeconds = from < to;
    this.minuteMs = stamp.minuteMs;
    return stampMs(stamp);
  }

  /** Returns the index after a stamp that is like the last one but for its seconds. Otherwise `similarMs` is NaN. */
  readSimilar(view: DataView, start: number): number {
    const { before, after } = this;
    this.similarMs = Number.NaN;
    if (!before.standsAt(view, start)) return start;
    let at = start + before.length;
    let digits = 0;
    let divisor = 1;
    if (this.hasSeconds) {
      const tens = view.getUint8(at++) ^ ZERO;
      const ones = view.getUint8(at++) ^ ZERO;
      if (tens > 5 || ones > 9) return start;
      digits = tens * 10 + ones;
      const mark = view.getUint8(at);
      if (mark === POINT || (mark === COMMA && this.delimiter !== COMMA)) {
        for (let digit = view.getUint8(++at) ^ ZERO; digit < 10; digit = view.getUint8(++at) ^ ZERO) {
          digits = digits * 10 + digit;
          divisor *= 10;
        }
      }
    }
    if (!after.standsAt(view, at)) return start;
    this.similarMs = this.minuteMs + (digits * 1000) / divisor;
    return at + after.length;
  }
}
