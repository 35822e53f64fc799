import { execFileSync } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import { expect, it } from 'vitest';
import { BIN } from '../support/service.js';
import { nodeOf } from '../support/tools.js';

const TUNE_V8 = new URL('tune-v8.js', pathToFileURL(BIN));

/** Keeps the compiler busy with fresh functions worth inlining, and tunes and untunes V8 all the while. */
const tuneWhileCompiling = (defaults: string) => `
  import { setFlagsFromString } from 'node:v8';
  import { tuneV8 } from '${TUNE_V8}';
  for (let round = 0; round < 150; round++) {
    const inner = 'x => {' + \`x = (x * 3 + \${round}) % 1001;\`.repeat(14) + 'return x }';
    const outer = new Function(\`const a = \${inner}, b = \${inner}; return x => a(x) + [1, 2].map(b)[0] + b(x)\`)();
    for (let call = 0; call < 40000; call++) {
      outer(call);
      if (call % 100 === 0) tuneV8(0);
      if (call % 100 === 50) setFlagsFromString('${defaults}');
    }
  }
  console.log('finished');`;

it.each([20, 22, 24] as const)('tuning V8 in the middle of a compile does not abort Node %i', (major) => {
  const run = (...args: string[]) => execFileSync(nodeOf(major), args, { encoding: 'utf8' });
  const defaults = run('--v8-options').match(/(?<=default: )--(max-inlined-bytecode|turbo-inline-array)\S+/g) ?? [];
  expect(defaults).toContain('--turbo-inline-array-builtins');
  expect(run('--input-type=module', '-e', tuneWhileCompiling(defaults.join(' ')))).toBe('finished\n');
});
