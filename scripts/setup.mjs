// Installs and builds, so that `npm start` and `npm test` work in a fresh clone. It can use nothing but Node.
import { execSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

const run = (command) => execSync(command, { stdio: 'inherit' });
const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));

const { dependencies, devDependencies } = readJson('package.json');
const installed = Object.keys({ ...dependencies, ...devDependencies }).every((name) =>
  existsSync(`node_modules/${name}/package.json`),
);
// Installing from a git URL with -g passes that flag on to this script, and leaves out the tools that build.
if (!installed) run('npm ci --global=false --include=dev --ignore-scripts --no-audit --no-fund');
run('npm run --silent build');
