import { execFile } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { delimiter, dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import picomatch from 'picomatch';
import { scratchFolder } from './service.js';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

export const run = promisify(execFile);

export function readProjectFile(path: string) {
  return readFileSync(join(ROOT, path), 'utf8');
}

/** A copy of the project outside the checkout, as git or Docker would take it. */
export function copyProject(ignoreFile: '.gitignore' | '.dockerignore') {
  const depth = ignoreFile === '.gitignore' ? '**/' : '';
  const patterns = readProjectFile(ignoreFile).trim().split('\n');
  const isIgnored = picomatch(['.git', ...patterns.map((pattern) => depth + pattern)], { dot: true });
  const copy = scratchFolder();
  cpSync(ROOT, copy, { recursive: true, verbatimSymlinks: true, filter: (path) => !isIgnored(relative(ROOT, path)) });
  return copy;
}

/** An environment with this Node and its npm, no compiler, and none of the checkout's tools. */
export function installerEnv(node: string) {
  return {
    ...process.env,
    PATH: [dirname(node), '/usr/bin', '/bin'].join(delimiter),
    CC: 'false',
    CXX: 'false',
    NODE_ENV: undefined,
    npm_config_prefer_offline: 'true',
    npm_config_audit: 'false',
    npm_config_fund: 'false',
    npm_config_update_notifier: 'false',
  };
}
