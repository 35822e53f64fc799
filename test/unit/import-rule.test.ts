import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../support/service.js';

function breaksImportRule(file: string, imported: string) {
  const folder = scratchFolder();
  copyFileSync('biome.json', join(folder, 'biome.json'));
  mkdirSync(dirname(join(folder, file)), { recursive: true });
  writeFileSync(join(folder, file), `export * from '${imported}';\n`);
  const biome = resolve('node_modules/@biomejs/biome/bin/biome');
  const { stderr } = spawnSync(process.execPath, [biome, 'lint', '--vcs-enabled=false', file], { cwd: folder });
  return stderr.includes('noRestrictedImports');
}

test.each([
  ['streams/strain/a.ts', 'node:fs', true],
  ['streams/strain/a.ts', '../../src/runtime/log.js', true],
  ['src/runtime/a.ts', '../adapters/lmdb/log.js', true],
  ['src/api/a.ts', '../cli/launch.js', true],
  ['src/adapters/kafka/a.ts', '../lmdb/log.js', true],
  ['src/adapters/files/table/a.ts', '../../lmdb/log.js', true],
  ['src/adapters/kafka/a.ts', '../../runtime/log.js', false],
  ['src/cli/a.ts', '../adapters/lmdb/log.js', false],
])('%s importing %s: refused is %s', (file, imported, refused) => {
  expect(breaksImportRule(file, imported)).toBe(refused);
});
