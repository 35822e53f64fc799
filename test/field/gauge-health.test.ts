import { describe, expect, it } from 'vitest';
import { GAUGE_FAULTS } from '../../streams/model/screened.js';
import { HEALTHY_RECORDINGS, readRecords, screenRecords, withFault } from '../support/field-gauges.js';

it.each(Object.keys(HEALTHY_RECORDINGS) as (keyof typeof HEALTHY_RECORDINGS)[])(
  'sets no gauge of %s aside, and changes no reading',
  async (folder) => {
    const { findings, setAside, repaired, series } = screenRecords(await readRecords(folder));
    expect(series).toBeGreaterThan(100);
    expect({ findings, setAside, repaired }).toEqual({ findings: [], setAside: 0, repaired: 0 });
  },
);

describe.each(['lincoln-bridge', 'ponca-bridge'] as const)('a fault injected into %s', async (folder) => {
  const records = await readRecords(folder);

  it.each(GAUGE_FAULTS)('is named %s, whether there from the start or not', (fault) => {
    for (const [gauge, from] of [
      [2, 0],
      [7, 10],
    ]) {
      const found = screenRecords(withFault(records, gauge, fault, from)).faults();
      expect(found).toEqual([`${records[0].channels[gauge]} ${fault}`]);
    }
  });
});
