import { RECORD_GAP_MS } from '../../streams/model/strain.js';
import type { SettingsCommand } from './settings-book.js';

type PlaceCommand = SettingsCommand & { action: 'file.place' };

/** The start times given to files that have none. Every replica works out the same from the settings topic. */
export class Placements {
  private readonly byStructure = new Map<string, { starts: Map<string, number>; endMs: number }>();

  startOf(structure: string, digest: string): number | undefined {
    return this.byStructure.get(structure)?.starts.get(digest);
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
    const { starts, endMs } = this.byStructure.get(structure) ?? { starts: new Map(), endMs: startMs };
    starts.set(placement.digest, startMs);
    this.byStructure.set(structure, { starts, endMs: Math.max(endMs, startMs + placement.durationMs) });
  }
}
