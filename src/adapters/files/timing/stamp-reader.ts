import { type DateOrder, type Stamp, stampParser } from './stamps.js';

const ZERO = 0x30;
const POINT = 0x2e;
const COMMA = 0x2c;

/** Reads one column of stamps. Most differ from the one before only in their seconds, and only those are read. */
export class StampReader {
  private readonly parse: (cell: string) => Stamp | undefined;
  private before = new Uint8Array();
  private after = new Uint8Array();
  private hasSeconds = false;
  private minuteMs = Number.NaN;

  constructor(order: DateOrder) {
    this.parse = stampParser(order);
  }

  /** Milliseconds as in `Stamp`, or NaN. */
  readText(cell: string): number {
    const stamp = this.parse(cell);
    if (!stamp) return Number.NaN;
    const [from, to] = stamp.secondsAt ?? [cell.length, cell.length];
    this.before = Buffer.from(cell.slice(0, from));
    this.after = Buffer.from(cell.slice(to));
    this.hasSeconds = from < to;
    this.minuteMs = stamp.minuteMs;
    return stamp.minuteMs + stamp.secondMs;
  }

  readBytes(bytes: Buffer, start: number, end: number): number {
    const from = start + this.before.length;
    const to = end - this.after.length;
    if (from <= to && holds(bytes, start, this.before) && holds(bytes, to, this.after)) {
      if (!this.hasSeconds && from === to) return this.minuteMs;
      const secondMs = this.hasSeconds ? secondsInMs(bytes, from, to) : Number.NaN;
      if (secondMs < 60_000) return this.minuteMs + secondMs;
    }
    return this.readText(bytes.toString('utf8', start, end).trim());
  }
}

function holds(bytes: Uint8Array, at: number, expected: Uint8Array): boolean {
  for (let i = 0; i < expected.length; i++) if (bytes[at + i] !== expected[i]) return false;
  return true;
}

function secondsInMs(bytes: Uint8Array, from: number, to: number): number {
  if (to - from < 2) return Number.NaN;
  let digits = 0;
  let divisor = 1;
  for (let i = from; i < to; i++) {
    const digit = bytes[i] - ZERO;
    if (i === from + 2) {
      if (bytes[i] !== POINT && bytes[i] !== COMMA) return Number.NaN;
    } else if (digit >= 0 && digit <= 9) {
      digits = digits * 10 + digit;
      if (i > from + 2) divisor *= 10;
    } else return Number.NaN;
  }
  return (digits * 1000) / divisor;
}
