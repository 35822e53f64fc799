import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { run } from '../../support/project.js';

test('the Prometheus rules fire when they should, and only then', async () => {
  const { stdout } = await run('promtool', [
    'test',
    'rules',
    fileURLToPath(new URL('rule-cases.yaml', import.meta.url)),
  ]);
  expect(stdout).toContain('SUCCESS');
});
