import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from '../../../../streams/model/input-error.js';
import { type Delivery, deliver, put } from '../deliver.js';
import { describeAssumptions, describeFile, describeSkips } from '../describe.js';
import { mergeByTime } from '../merge.js';
import type { ReadOptions } from '../options.js';
import type { Recording } from '../read.js';
import { RefusedError } from '../service-client.js';
import type { FileSummary, Recorded } from '../summary.js';
import { OPENING_ROWS, type Source, surveyFile } from '../survey.js';
import type { Ledger } from './ledger.js';
import { TailPlacer } from './placing.js';
import { Tail } from './tail.js';
import { SETTLED_MS, type Sighting, Watcher } from './watcher.js';

const POLL_MS = 500;
const SAVE_EVERY_MS = 2000;

export interface FollowOptions {
  paths: readonly string[];
  reading: ReadOptions;
  delivery: Delivery;
  ledger: Ledger;
  report(message: string): void;
}

interface Followed {
  sighting: Sighting;
  seenMs: number;
  /** The version of the file that was last dealt with. */
  handled?: string;
  /** One for each clock. None for a pass, or a file that cannot be read yet. */
  tails: Tail[];
  said: Set<string>;
}

interface Job {
  file: Followed;
  tail: Tail;
  finish: boolean;
}

/** Sends what loggers add to files and folders, until it is stopped. */
export class Follower {
  private readonly files = new Map<string, Followed>();
  private readonly loggerEndsMs = new Map<string, number>();
  private readonly watcher: Watcher;
  private readonly placer: TailPlacer;
  private savedMs = 0;

  constructor(private readonly options: FollowOptions) {
    this.watcher = new Watcher(options.paths);
    this.placer = new TailPlacer(options.delivery);
  }

  async run(signal: AbortSignal): Promise<void> {
    try {
      for (;;) {
        await this.poll();
        await sleep(POLL_MS, undefined, { signal });
      }
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      await this.options.ledger.save();
      for (const tail of this.tails()) await tail.close();
    }
  }

  private async poll(): Promise<void> {
    const sightings = await this.watcher.look();
    await this.retireReplaced(new Map(sightings.map((sighting) => [sighting.path, sighting])));
    for (const sighting of sightings) {
      const file = this.files.get(sighting.path) ?? {
        sighting,
        seenMs: Date.now(),
        tails: [],
        said: new Set<string>(),
      };
      this.files.set(sighting.path, Object.assign(file, { sighting }));
      if (file.tails.length === 0 && file.handled !== sighting.version)
        await this.guarded(file, () => this.adopt(file));
    }
    await this.send(this.dueJobs());
    if (Date.now() - this.savedMs < SAVE_EVERY_MS) return;
    this.savedMs = Date.now();
    await this.options.ledger.save();
  }

  private tails(): Tail[] {
    return [...this.files.values()].flatMap(({ tails }) => tails);
  }

  /** Finishes files that were rotated away or written anew. Whatever has their name now is adopted afresh. */
  private async retireReplaced(sightings: Map<string, Sighting>): Promise<void> {
    for (const [path, file] of this.files) {
      const now = sightings.get(path);
      if (now && (now.version === file.sighting.version || file.tails.length === 0)) continue;
      const intact = await Promise.all(file.tails.map((tail) => tail.isIntact()));
      if (now?.inode === file.sighting.inode && intact.every(Boolean)) continue;
      await this.send(file.tails.filter((tail) => tail.isOpen).map((tail) => ({ file, tail, finish: true })));
      this.files.delete(path);
    }
  }

  private async adopt(file: Followed): Promise<void> {
    const { reading, delivery, ledger } = this.options;
    const { path, settled, version } = file.sighting;
    const sources = await surveyFile(path, path, reading).catch((error) => (settled ? Promise.reject(error) : []));
    const rows = sources[0]?.opening[0]?.length ?? 0;
    if (sources[0]?.kind === 'pass' && settled) {
      const summaries: FileSummary[] = [];
      await deliver(sources, { ...delivery, startMs: undefined }, { opened: (summary) => summaries.push(summary) });
      this.describe(file, summaries[0]);
      file.handled = version;
    }
    // The rate has to be read off the first rows, so a file that is just beginning is given a moment.
    if (rows < (settled ? 1 : Date.now() - file.seenMs > SETTLED_MS ? 2 : OPENING_ROWS)) return;
    for (const source of sources) {
      const { entry, hasGrown } = await ledger.entryFor(source);
      file.tails.push(new Tail(source, entry));
      if (entry.finished && !hasGrown) file.handled = version;
    }
  }

  /** A file is finished once it has settled and its logger has moved on to another. */
  private dueJobs(): Job[] {
    const newest = new Map<string, Followed>();
    const loggerOf = ({ source }: Tail): string => source.channels.join('\n');
    for (const file of [...this.files.values()].sort((a, b) => a.sighting.modifiedMs - b.sighting.modifiedMs)) {
      for (const tail of file.tails) newest.set(loggerOf(tail), file);
    }
    return [...this.files.values()].flatMap((file) =>
      file.tails
        .map((tail) => ({ file, tail, finish: file.sighting.settled && newest.get(loggerOf(tail)) !== file }))
        .filter(({ tail, finish }) => file.handled !== file.sighting.version || (finish && tail.isOpen)),
    );
  }

  private async send(jobs: Job[]): Promise<void> {
    const tails = this.tails();
    const undated = jobs.filter(({ tail }) => this.placer.needsPlace(tail, tails.slice(0, tails.indexOf(tail))));
    await this.sendMerged(jobs.filter((job) => !undated.includes(job)));
    for (const { file, tail } of undated) await this.guarded(file, () => this.placer.expect(tail));
    for (const job of undated) await this.guarded(job.file, () => this.sendPlaced(job));
  }

  private async sendMerged(jobs: Job[]): Promise<void> {
    const bySource = new Map<Source, Job>();
    for (const job of jobs) {
      const { source, entry } = job.tail;
      bySource.set({ ...source, startMs: (entry.rows > 0 && entry.endMs) || source.startMs }, job);
    }
    const open = (source: Source): Recording => this.read(bySource.get(source) as Job);
    for await (const frame of mergeByTime([...bySource.keys()], open, this.loggerEndsMs)) {
      await put({ type: 'frame', frame }, this.options.delivery);
    }
  }

  private async sendPlaced(job: Job): Promise<void> {
    const { tail, finish } = job;
    const isNew = !tail.entry.placed;
    await this.placer.place(tail);
    if (!tail.entry.placed) return;
    // A file that grew before a restart could not be recognised without this.
    if (isNew) await this.options.ledger.save();
    for await (const item of this.read(job).items) await put(item, this.options.delivery);
    await this.placer.reportLength(tail, finish);
  }

  /** A fault in one file is reported, and holds up no other. */
  private read({ file, tail, finish }: Job): Recording {
    const { summary, items } = tail.read(finish);
    const done = (error?: unknown): void => {
      if (error) this.setAside(file, error);
      else this.describe(file, summary);
      file.handled = file.sighting.version;
    };
    async function* reported(): AsyncGenerator<Recorded, void> {
      try {
        yield* items;
      } catch (error) {
        return done(error);
      }
      done();
    }
    return { summary, items: reported() };
  }

  private async guarded(file: Followed, work: () => Promise<void>): Promise<void> {
    await work().catch((error) => this.setAside(file, error));
  }

  /** Leaves a file alone until it changes. */
  private setAside(file: Followed, error: unknown): void {
    const aboutAccess = error instanceof RefusedError && error.status !== 400;
    if (!(error instanceof InputError) || aboutAccess) throw error;
    file.handled = file.sighting.version;
    this.sayOnce(file, error.message, `Not sent: ${error.message}`);
  }

  private describe(file: Followed, summary: FileSummary): void {
    this.sayOnce(file, 'opened', [describeFile(summary), ...describeAssumptions([summary])].join('\n'));
    for (const [i, line] of describeSkips(summary).entries()) this.sayOnce(file, summary.skipped[i].reason, line);
  }

  private sayOnce({ said }: Followed, subject: string, message: string): void {
    if (!said.has(subject)) this.options.report(message);
    said.add(subject);
  }
}
