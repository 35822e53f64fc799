import { frameEndMs, samplesIn } from '../../../../streams/model/strain.js';
import { sliceFrame } from '../merge.js';
import { RecordingParser } from '../parser.js';
import { inFile, type Recording } from '../read.js';
import { shifted } from '../records.js';
import type { Recorded } from '../summary.js';
import type { Source } from '../survey.js';
import { GrowingFile } from './growing-file.js';
import type { Entry } from './ledger.js';

interface Reading {
  parser: RecordingParser;
  file?: GrowingFile;
  rows: number;
}

/** The rows of one strain file that the service does not have yet. */
export class Tail {
  /** The length of one sample, once any has been read. */
  periodMs = 0;
  private reading: Reading | undefined;

  constructor(
    readonly source: Source,
    readonly entry: Entry,
  ) {}

  get shiftMs(): number {
    return this.entry.placed?.shiftMs ?? 0;
  }

  get isOpen(): boolean {
    return this.reading?.file !== undefined;
  }

  /** False unless the file is open and still holds what was read of it. */
  async isIntact(): Promise<boolean> {
    return (await this.reading?.file?.isIntact()) ?? false;
  }

  /**
   * Reads on to the file's present end. The ledger entry advances once the last item has been taken, so a consumer
   * that sends each item before it asks for the next never records more than was acknowledged.
   * With `finish`, a last line with no line end is judged too, and the file is closed.
   */
  read(finish: boolean): Recording {
    this.reading ??= { parser: new RecordingParser(this.source.name, this.source.options), rows: 0 };
    return { summary: this.reading.parser.summary, items: this.items(this.reading, finish) };
  }

  async close(): Promise<void> {
    const file = this.reading?.file;
    this.reading = undefined;
    await file?.close();
  }

  private async *items(reading: Reading, finish: boolean): AsyncGenerator<Recorded, void> {
    const { entry, source } = this;
    const { parser } = reading;
    try {
      reading.file ??= await GrowingFile.open(source.path, source.options.encoding);
      const { file } = reading;
      const finished = finish || file.gzipped;
      for await (const chunk of file.added()) yield* this.unsent(reading, parser.write(chunk));
      yield* this.unsent(reading, finished ? parser.end() : parser.drain());
      const endMs = parser.summary.endMs === undefined ? undefined : parser.summary.endMs + this.shiftMs;
      Object.assign(entry, { bytes: file.bytes, digest: file.digest, rows: reading.rows, endMs, finished });
      if (finished) await this.close();
    } catch (error) {
      await this.close();
      throw inFile(source.name, error);
    }
  }

  private *unsent(reading: Reading, items: Recorded[]): Generator<Recorded> {
    for (const item of items) {
      if (item.type !== 'frame') continue;
      const rows = samplesIn(item.frame);
      const sent = Math.max(0, this.entry.rows - reading.rows);
      reading.rows += rows;
      this.periodMs = (frameEndMs(item.frame) - item.frame.startMs) / rows;
      if (sent >= rows) continue;
      yield shifted({ type: 'frame', frame: sent > 0 ? sliceFrame(item.frame, sent, rows) : item.frame }, this.shiftMs);
    }
  }
}
