import { describe, expect, it } from 'vitest';
import { createWatcher } from '../support/cracks.js';
import { prepareFieldTrial } from '../support/field-cracks.js';

describe('measured healthy bridges', () => {
  it.each([
    ['lincoln-bridge, 25 and 50 mph', 24],
    ['ponca-bridge, R17 to R32', 22],
  ] as const)(
    '%s: no crack, and an injected -20% is located on %d gauges and never misplaced',
    async (split, least) => {
      const { run, channels } = await prepareFieldTrial(split);
      expect(run().report()).toMatchObject({ status: 'no-change', judged: true });
      const named = channels.map((channel) => run({ [channel]: 0.8 }).named());
      expect(named.filter((names, index) => names.includes(channels[index])).length).toBeGreaterThanOrEqual(least);
      expect(named.flatMap((names, index) => names.filter((name) => name !== channels[index]))).toEqual([]);
    },
  );

  it.each([0.9, 1.1])('lincoln-bridge: an injected gain of %d is located on 24 gauges', async (gain) => {
    const { run, channels } = await prepareFieldTrial('lincoln-bridge, 25 and 50 mph');
    const located = channels.filter(
      (channel) =>
        run({ [channel]: gain })
          .named()
          .join() === channel,
    );
    expect(located.length).toBeGreaterThanOrEqual(24);
  });

  it.each(['ponca-bridge, odd runs', 'ponca-bridge, even runs'] as const)(
    '%s: the unseen lane is unknown',
    async (split) => {
      const watcher = (await prepareFieldTrial(split)).run();
      expect(watcher.named()).toEqual([]);
      expect(watcher.report()).toMatchObject({ status: 'unknown', judged: false });
    },
  );

  it('waits for an operator to close a baseline of a few triggered records, and then measures an injected -30%', async () => {
    const { baseline, run } = await prepareFieldTrial('lincoln-bridge, 25 and 50 mph');
    expect(createWatcher().feed(baseline).flush().report().baseline.phase).toBe('learning');
    expect(run({ B7030_18A: 0.7 }).cracks()).toMatchObject([{ channel: 'B7030_18A', change: expect.closeTo(-0.3, 1) }]);
  });
});
