import type { Heading } from '../table/headings.js';

/** What a file's header says of the table below it. */
export interface Header {
  delimiter: string;
  /** Empty for a bare table. */
  headings: Heading[];
  /** The index of the first line of data. */
  dataLine: number;
  /** The local date and time from which the time column counts. */
  origin?: string;
  /** The sample period of a table whose time column is left empty. */
  periodS?: number;
}

export interface Format {
  name: string;
  /** Matches the start of a file. */
  signature: RegExp;
  /** What the format's own software writes. */
  encoding: string;
  readHeader(lines: readonly string[]): Header;
}
