import { type DateOrder, type Stamp, stampParser } from './stamps.js';

const ZERO = 0x30;
const POINT = 0x2e;
const COMMA = 0x2c;

/** Reads one column of stamps. Most differ from the one before only in their seconds, and only those are read. */
export class StampReader {
  /** The value of the last stamp that `readSimilar` took. */
  similarMs = Number.NaN;
  private readonly parse: (cell: string) => Stamp | undefined;
  private before: Uint8Array = Buffer.alloc(0);
  private after: Uint8Array = Buffer.alloc(0);
  private hasSeconds = false;
  private minuteMs = Number.NaN;

  constructor(
    order: DateOrder,
    private readonly delimiter?: number,
  ) {
    this.parse = stampParser(order);
  }

  /** Milliseconds as in `Stamp`, or NaN. `quote` is what stood on either side of the cell. */
  read(cell: string, quote = ''): number {
    const stamp = this.parse(cell);
    if (!stamp) return Number.NaN;
    const [from, to] = stamp.secondsAt ?? [cell.length, cell.length];
    this.before = Buffer.from(quote + cell.slice(0, from));
    this.after = Buffer.from(cell.slice(to) + quote);
    this.hasSeconds = from < to;
    this.minuteMs = stamp.minuteMs;
    return stamp.minuteMs + stamp.secondMs;
  }

  /** Returns the index after a stamp that is like the last one but for its seconds. Otherwise `similarMs` is NaN. */
  readSimilar(bytes: Uint8Array, start: number): number {
    const { before, after } = this;
    this.similarMs = Number.NaN;
    let at = start;
    for (let i = 0; i < before.length; i++) if (bytes[at++] !== before[i]) return start;
    let digits = 0;
    let divisor = 1;
    if (this.hasSeconds) {
      const tens = bytes[at++] - ZERO;
      if (tens >>> 0 > 5 || (bytes[at] - ZERO) >>> 0 > 9) return start;
      digits = tens * 10 + (bytes[at++] - ZERO);
      if (bytes[at] === POINT || (bytes[at] === COMMA && this.delimiter !== COMMA)) {
        for (at++; (bytes[at] - ZERO) >>> 0 < 10; divisor *= 10) digits = digits * 10 + (bytes[at++] - ZERO);
      }
    }
    for (let i = 0; i < after.length; i++) if (bytes[at++] !== after[i]) return start;
    this.similarMs = this.minuteMs + (digits * 1000) / divisor;
    return at;
  }
}
