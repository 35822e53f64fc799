import { existsSync } from 'node:fs';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { z } from 'zod';
import { InputError } from '../../../../streams/model/input-error.js';
import type { Source } from '../survey.js';
import { longestPrefix, openingOf } from '../versions.js';

const VERSION = 1;
/** A file that drops out of the ledger is sent again after a restart, which the service ignores. */
const MOST_ENTRIES = 5000;

const entrySchema = z.object({
  opening: z.string(),
  /** The length and SHA-256 of the text that was read. */
  bytes: z.number(),
  digest: z.string(),
  /** How many rows the service has acknowledged, and when they end. */
  rows: z.number(),
  endMs: z.number().optional(),
  finished: z.boolean(),
  /** For a file with no absolute time: the digest that the service knows it by, and what is added to its times. */
  placed: z.object({ digest: z.string(), shiftMs: z.number() }).optional(),
});
const ledgerSchema = z.object({ version: z.literal(VERSION), entries: z.array(entrySchema) });

export type Entry = z.output<typeof entrySchema>;

/** How much of each file has been sent. Files are known by their content, so that renaming one changes nothing. */
export class Ledger {
  private saved = '';

  private constructor(
    private readonly path: string,
    private readonly entries: Entry[],
  ) {}

  static async open(path: string): Promise<Ledger> {
    if (!existsSync(path)) return new Ledger(path, []);
    const text = await readFile(path, 'utf8');
    try {
      return new Ledger(path, ledgerSchema.parse(JSON.parse(text)).entries);
    } catch {
      throw new InputError(`${path} is damaged, or from another release. Delete it to send every file again.`);
    }
  }

  /** Takes back what the service should hold but does not, as after its data folder was replaced. */
  forgetAfter(serviceEndMs: number): void {
    for (const entry of this.entries) {
      if ((entry.endMs ?? serviceEndMs) > serviceEndMs + 1) Object.assign(entry, { rows: 0, finished: false });
    }
  }

  /** The entry of a file that starts with what was read before, or else a new one. */
  async entryFor(source: Source): Promise<{ entry: Entry; hasGrown: boolean }> {
    const opening = openingOf(source);
    const known = await longestPrefix(
      source.path,
      this.entries.filter((entry) => entry.opening === opening && entry.bytes > 0),
    );
    if (known) return known;
    const entry = { opening, bytes: 0, digest: '', rows: 0, finished: false };
    this.entries.push(entry);
    if (this.entries.length > MOST_ENTRIES) this.entries.shift();
    return { entry, hasGrown: true };
  }

  async save(): Promise<void> {
    const text = JSON.stringify({ version: VERSION, entries: this.entries });
    if (text === this.saved) return;
    await mkdir(dirname(this.path), { recursive: true, mode: 0o700 });
    await writeFile(`${this.path}.new`, text, { flush: true });
    await rename(`${this.path}.new`, this.path);
    this.saved = text;
  }
}
