import { InputError } from '../../streams/model/input-error.js';
import { LIMITS } from '../../streams/model/limits.js';
import type { Pass } from '../../streams/model/pass.js';
import { checkNotAhead, checkPass, parseInput } from '../../streams/model/payloads.js';
import { structureId } from '../../streams/model/settings/index.js';
import { frameEndMs, type StrainFrame } from '../../streams/model/strain.js';
import { checkChannelNames, checkFrame, encodeFrame } from '../../streams/model/wire.js';
import type { StrainReport } from '../../streams/strain/stage.js';
import { type Desk, issue } from './desk.js';
import { encodePackedInput } from './inputs.js';
import type { Metrics } from './metrics.js';
import type { PlacedFile, Placement } from './placements.js';
import { deadLetter, encodeJson } from './records.js';
import type { StageName } from './stages.js';

/**
 * How data enters the service. Each call resolves once its data is durable. It rejects with an InputError if the data
 * is bad, and with any other error if trying again may help.
 */
export interface Ingest {
  /** `encoded` is the frame in the binary format, if it came so. The frame may then be a borrowed one. */
  strain(structure: string, frame: StrainFrame, encoded?: Uint8Array): Promise<void>;
  pass(structure: string, pass: Pass): Promise<void>;
  /** Says that no more data is on its way, so that what is held can be judged now. */
  flush(structure: string): Promise<void>;
  /** The start time for a file that has none: the same for the same digest. */
  place(structure: string, placement: Placement): Promise<number>;
  /** The files placed so far that begin alike, and so may be earlier versions of one. */
  placedLike(structure: string, opening: string): Promise<PlacedFile[]>;
}

export class LogIngest implements Ingest {
  private readonly channelsOf = new Map<string, Set<string>>();
  /** Structures with accepted data that no stage has reported yet. They count towards the limit. */
  private readonly unreported = new Set<string>();

  constructor(
    private readonly desk: Desk,
    private readonly metrics: Metrics,
  ) {
    desk.views.status.changes.subscribe(({ structure }) => this.unreported.delete(structure));
  }

  async strain(structure: string, frame: StrainFrame, encoded?: Uint8Array): Promise<void> {
    this.checkStructure(structure);
    checkNotAhead('startTime', frameEndMs(checkFrame(frame)), Date.now());
    this.addChannels(structure, frame.channels);
    await this.store(structure, 'strain', encoded ?? encodeFrame(frame));
    this.metrics.accepted.inc(frame.values.length);
  }

  async pass(structure: string, pass: Pass): Promise<void> {
    this.checkStructure(structure);
    checkNotAhead('time', checkPass(pass).timeMs, Date.now());
    await this.store(structure, 'deflection', encodePackedInput({ type: 'pass', pass }));
  }

  async flush(structure: string): Promise<void> {
    if (this.desk.has(structure, 'strain')) await this.desk.write(structure, 'strain', encodeJson({ type: 'flush' }));
  }

  async place(structure: string, placement: Placement): Promise<number> {
    this.checkStructure(structure);
    const { placements } = this.desk.views.book;
    const known = placements.startOf(structure, placement.digest);
    // A file that has grown keeps its start, and takes more room.
    if (known !== undefined && known + placement.durationMs <= placements.endMs(structure)) return known;
    const report = await this.desk.document<StrainReport>(structure, 'strain');
    const change = { action: 'file.place', structure, placement, lastDataMs: report?.lastSampleMs } as const;
    const issued = issue('ingest');
    if (placements.startFor({ ...change, issued }) + placement.durationMs > issued.atMs + LIMITS.futureMs) {
      throw new InputError('startMs: the file would end over a day from now; give an earlier --start', 'startMs');
    }
    await this.desk.change(change, issued);
    return placements.startOf(structure, placement.digest) as number;
  }

  async placedLike(structure: string, opening: string): Promise<PlacedFile[]> {
    return this.desk.views.book.placements.withOpening(structure, opening);
  }

  /** Keeps a message whose sender cannot be told of its refusal, and counts it for whoever watches the service. */
  async deadLetter(source: string, key: string, value: Uint8Array | null, error: InputError): Promise<void> {
    await this.desk.log.append([deadLetter(source, { key, value, partition: -1, offset: -1 }, error)]);
    this.metrics.deadLetters.inc({ stage: source });
  }

  private store(structure: string, stage: StageName, value: Uint8Array): Promise<void> {
    if (!this.desk.views.status.structures.has(structure)) this.unreported.add(structure);
    return this.desk.write(structure, stage, value);
  }

  private checkStructure(structure: string): void {
    const { structures } = this.desk.views.status;
    if (structures.has(structure) || this.unreported.has(structure)) return;
    parseInput(structureId, structure, 'id');
    if (structures.size + this.unreported.size >= LIMITS.structures) {
      throw new InputError(`id: the service has ${LIMITS.structures} structures, which is its limit`, 'id');
    }
  }

  /** The worker would refuse too many channels as well, but only after the sender had been told that all was well. */
  private addChannels(structure: string, channels: readonly string[]): void {
    const known = this.channelsOf.get(structure) ?? new Set(this.reportedChannels(structure));
    if (!channels.every((channel) => known.has(channel))) {
      checkChannelNames([...new Set([...known, ...channels])]);
      for (const channel of channels) known.add(channel);
    }
    this.channelsOf.set(structure, known);
  }

  private reportedChannels(structure: string): string[] {
    const report = this.desk.views.status.document<StrainReport>(structure, 'strain');
    return report?.channels.map(({ name }) => name) ?? [];
  }
}
