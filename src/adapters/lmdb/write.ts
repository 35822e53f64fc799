import type { RootDatabase } from 'lmdb';
import { Unavailable } from '../../runtime/log.js';

/** Runs writes as one transaction. If it fails, as on a full disk, none of them is kept. */
export async function writeDurably<Result>(root: RootDatabase, writes: () => Result): Promise<Result> {
  try {
    return await root.childTransaction(writes);
  } catch (error) {
    // A failed commit carries its cause as a promise, which would end the process if left unhandled.
    const cause = (await (error as { commitError?: Promise<never> }).commitError?.catch((inner) => inner)) ?? error;
    throw new Unavailable(`The disk is full or failing, so nothing was stored: ${(cause as Error).message}`);
  }
}
