import { expect, it } from 'vitest';
import { gatherAppends } from '../../../src/runtime/gather.js';

it('writes a lone record by itself and a burst together, and goes on after a failure', async () => {
  const writes: string[][] = [];
  const log: Parameters<typeof gatherAppends>[0] = {
    append: async (records) => {
      if (writes.push(records.map(({ key }) => key)) === 2) throw new Error('disk full');
      return [];
    },
  };
  const gathered = gatherAppends(log, 5);
  const append = (key: string) => gathered({ topic: 'findings', key, value: null });
  await append('a');
  const burst = await Promise.allSettled([append('b'), Promise.resolve('c').then(append)]);
  await append('d');
  expect(burst.map(({ status }) => status)).toEqual(['rejected', 'rejected']);
  expect(writes).toEqual([['a'], ['b', 'c'], ['d']]);
});
