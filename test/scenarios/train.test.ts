import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { loadNetworks } from '../../src/adapters/models/index.js';
import { labelledFolder, learnedSpan, PAPER_DECK, paperPasses } from '../support/deflection.js';
import { runCli } from '../support/service.js';

it('trains on labelled passes, and a structure names its defects by that model', async () => {
  const folder = labelledFolder(paperPasses(3).filter(({ name }) => name === 'intact' || name === 'damage-1-2'));
  const model = join(folder, 'model.json');
  const { stdout, stderr } = await runCli(['train', folder, '--out', model, '--epochs', '8', '--backend', 'wasm']);
  expect(stderr).toContain('Epoch 8 of 8');
  // One whole pass of each class validates: 341 windows.
  const counts = /^ *damage-1-2 +(\d+) +(\d+)$/m.exec(stdout)?.slice(1).map(Number) ?? [];
  expect(counts[0] + counts[1]).toBe(341);

  const { span, run } = learnedSpan(await loadNetworks(), PAPER_DECK, { model });
  const defects = [4.85, 8].map((positionM) => ({ kind: 'pad' as const, positionM, sizeMm: 2 }));
  const labels = span
    .send(run({ defects, temperatureC: undefined }))
    .map((one) => one.kind === 'deflection' && one.label);
  expect(labels).toEqual(['damage-1-2', undefined]);

  writeFileSync(model, readFileSync(model, 'utf8').replace('damage-1-2', 'bearing'));
  expect(span.send(run({ defects, temperatureC: undefined }))[0]).toMatchObject({ label: 'bearing' });
});

it('says what is wrong with a folder before it trains', async () => {
  const [intact, damaged] = paperPasses(2);
  const refusal = (text: string) => ({ stderr: expect.stringContaining(text) });
  await expect(runCli(['train', labelledFolder([damaged])])).rejects.toMatchObject(refusal('a subfolder "intact"'));
  const unchanged = labelledFolder([intact, { ...intact, name: 'cracked' }]);
  await expect(runCli(['train', unchanged])).rejects.toMatchObject(refusal('No pass of "cracked" differs'));
});
