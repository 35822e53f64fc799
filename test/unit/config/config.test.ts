import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { configReference, REFERENCE_PATH } from '../../../scripts/config-reference.js';
import { loadConfig } from '../../../src/config/load.js';
import { settingsFor } from '../../../src/config/settings.js';
import { scratchFolder } from '../../support/service.js';

function load(text: string) {
  const path = join(scratchFolder(), 'spanwatch.yaml');
  writeFileSync(path, text);
  return loadConfig(path);
}

test('every error is reported with its path, unknown keys included', async () => {
  const text = `
prot: 1
port: high
defaults: { crack: { accuracy: 2 } }
structures:
  a: { gauges: { SG01: { membr: x } } }
`;
  const { message } = await load(text).catch((error) => error);
  expect(
    message
      .split('\n  ')
      .slice(1)
      .map((line) => line.split(':')[0])
      .sort(),
  ).toEqual(['defaults.crack.accuracy', 'port', 'prot', 'structures.a.gauges.SG01.membr']);
});

test('a syntax error names its line', async () => {
  await expect(load('port: 1\nport: 2\n')).rejects.toThrow(/line 2/);
});

test('values come from the environment, and a missing variable is an error', async () => {
  vi.stubEnv('SITE', 'North: "bridge"');
  expect((await load(`defaults:\n  name: \${SITE}`)).defaults.name).toBe('North: "bridge"');
  await expect(load(`host: \${NOT_SET_ANYWHERE}`)).rejects.toThrow(/NOT_SET_ANYWHERE is not set/);
});

test("operators' changes lie over the structure's entry, which lies over the defaults", async () => {
  const config = await load(
    'defaults: { lateBoundS: 1, silentAfterS: 100, name: x }\nstructures: { a: { lateBoundS: 2 } }',
  );
  expect(settingsFor(config, 'a', { silentAfterS: 300 })).toMatchObject({
    name: 'x',
    lateBoundS: 2,
    silentAfterS: 300,
  });
  expect(settingsFor(config, 'constructor')).toMatchObject({ lateBoundS: 1, silentAfterS: 100 });
});

test('the reference is up to date; `npm run docs` writes it', () => {
  expect(readFileSync(REFERENCE_PATH, 'utf8')).toBe(configReference());
});
