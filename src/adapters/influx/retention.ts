import type { InfluxDB } from 'influx';
import { DAY_MS } from '../../../streams/model/time.js';
import type { HistoryRows } from '../../runtime/history.js';
import { encodeTag, measurementNamed, nanoseconds, STRUCTURE_TAG } from './points.js';
import type { Statement } from './query.js';

/**
 * The policy of a database that Spanwatch set up, and so may delete from. It has no duration: InfluxDB counts one
 * back from today, and would drop an old recording as it was loaded.
 */
export const OWN_POLICY = 'spanwatch';
/** A delete visits every shard, so it is made seldom. */
const PRUNE_EVERY_MS = 30 * DAY_MS;

export async function hasOwnPolicy(client: InfluxDB): Promise<boolean> {
  return (await client.showRetentionPolicies()).some((policy) => policy.default && policy.name === OWN_POLICY);
}

/** Says which rows are due for deletion, counting back from the newest of each structure's measurement. */
export class Retention {
  private readonly lastPeriods = new Map<string, number>();

  constructor(private readonly historyDays: number) {}

  deletionsAfter(written: HistoryRows[]): Statement[] {
    const deletions = new Map<string, Statement>();
    for (const { structure, points } of written) {
      for (const { measurement, timeMs } of points) {
        if (!measurementNamed(measurement)) continue;
        const name = `${structure}/${measurement}`;
        const period = Math.floor(timeMs / PRUNE_EVERY_MS);
        const last = this.lastPeriods.get(name);
        // The first row is no reason to delete, or each restart would do it for the whole fleet.
        if (last !== undefined && period > last) deletions.set(name, this.deletion(structure, measurement, timeMs));
        if (period > (last ?? Number.NEGATIVE_INFINITY)) this.lastPeriods.set(name, period);
      }
    }
    return [...deletions.values()];
  }

  private deletion(structure: string, measurement: string, newestMs: number): Statement {
    const cutoff = nanoseconds(newestMs - this.historyDays * DAY_MS);
    return {
      text: `DELETE FROM "${measurement}" WHERE "${STRUCTURE_TAG}" = $structure AND time < ${cutoff}`,
      placeholders: { structure: encodeTag(structure) },
    };
  }
}
