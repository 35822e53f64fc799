import { RECORD_GAP_MS } from '../../streams/model/strain.js';
import type { SettingsCommand } from './settings-book.js';

type PlaceCommand = SettingsCommand & { action: 'file.place' };

/** A file with no absolute time, to be given one. */
export interface Placement {
  digest: string;
  durationMs: number;
  startMs?: number;
  /** How much more data follows it, so that a structure's first files can be placed to end now. */
  followingMs?: number;
  /** The length of its text, and a hash of its first row. By these it is known again once it has grown. */
  bytes?: number;
  opening?: string;
}

type Held = Placement & { startMs: number };

export interface PlacedFile extends Required<Pick<Held, 'digest' | 'bytes' | 'startMs' | 'durationMs'>> {
  /** Whether nothing has been placed after it, so that it has room to grow. */
  isLast: boolean;
}

/** The start times given to files that have none. Every replica works out the same from the settings topic. */
export class Placements {
  private readonly byStructure = new Map<string, { files: Map<string, Held>; endMs: number }>();

  startOf(structure: string, digest: string): number | undefined {
    return this.byStructure.get(structure)?.files.get(digest)?.startMs;
  }

  withOpening(structure: string, opening: string): PlacedFile[] {
    const files = [...(this.byStructure.get(structure)?.files.values() ?? [])];
    const lastStartMs = files.reduce((last, { startMs }) => Math.max(last, startMs), Number.NEGATIVE_INFINITY);
    return files
      .filter((file) => file.opening === opening)
      .map(({ digest, bytes = 0, startMs, durationMs }) => ({
        digest,
        bytes,
        startMs,
        durationMs,
        isLast: startMs === lastStartMs,
      }));
  }

  endMs(structure: string): number {
    return this.byStructure.get(structure)?.endMs ?? Number.NEGATIVE_INFINITY;
  }

  /** Where a file is, or would be placed now. */
  startFor({ structure, placement, lastDataMs, issued }: PlaceCommand): number {
    const ends = [this.byStructure.get(structure)?.endMs, lastDataMs].filter((endMs) => endMs !== undefined);
    const firstMs = issued.atMs - placement.durationMs - (placement.followingMs ?? 0);
    const afterLastMs = ends.length > 0 ? Math.max(...ends) + RECORD_GAP_MS : firstMs;
    return this.startOf(structure, placement.digest) ?? placement.startMs ?? Math.ceil(afterLastMs);
  }

  place(command: PlaceCommand): void {
    const { structure, placement } = command;
    const startMs = this.startFor(command);
    const { files, endMs } = this.byStructure.get(structure) ?? { files: new Map<string, Held>(), endMs: startMs };
    files.set(placement.digest, { ...files.get(placement.digest), ...placement, startMs });
    this.byStructure.set(structure, { files, endMs: Math.max(endMs, startMs + placement.durationMs) });
  }
}
