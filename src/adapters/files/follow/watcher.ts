import { stat } from 'node:fs/promises';
import { listFiles } from '../survey.js';

/** A file that has not changed for this long is taken to be whole, where that has to be known. */
export const SETTLED_MS = 3000;

export interface Sighting {
  path: string;
  inode: number;
  modifiedMs: number;
  /** Changes whenever the file does. */
  version: string;
  settled: boolean;
}

/** Lists the files under some paths, again and again. It polls, because network shares do not report changes. */
export class Watcher {
  private changes = new Map<string, { version: string; atMs: number }>();

  constructor(private readonly paths: readonly string[]) {}

  async look(): Promise<Sighting[]> {
    const sightings: Sighting[] = [];
    const changes: typeof this.changes = new Map();
    // A path may be missing for a while: between two rotations, or while its share is down.
    const lists = await Promise.all(this.paths.map((path) => listFiles([path]).catch(() => [])));
    for (const { path } of lists.flat()) {
      const info = await stat(path).catch(() => undefined);
      if (!info || changes.has(path)) continue;
      const version = `${info.ino} ${info.size} ${info.mtimeMs}`;
      const known = this.changes.get(path);
      const atMs = known?.version === version ? known.atMs : Math.min(Date.now(), known ? Infinity : info.mtimeMs);
      changes.set(path, { version, atMs });
      const settled = Date.now() - atMs >= SETTLED_MS;
      sightings.push({ path, inode: info.ino, modifiedMs: info.mtimeMs, version, settled });
    }
    this.changes = changes;
    return sightings;
  }
}
