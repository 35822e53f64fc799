import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const NODE_RED_VERSIONS = { 4: '4.1.18', 5: '5.0.7' };
export const CACHE = fileURLToPath(new URL('../../.cache/node-red', import.meta.url));
const NODES = fileURLToPath(new URL('../../nodes', import.meta.url));

/** Node-RED reads the token from this variable, so that no file holds it. */
export const TOKEN_VARIABLE = 'SPANWATCH_OPERATOR_TOKEN';

interface FlowNode {
  id: string;
  type: string;
}

function npm(folder: string, ...args: string[]): void {
  execFileSync('npm', [...args, '--no-audit', '--no-fund', '--loglevel=error'], {
    cwd: folder,
    stdio: ['ignore', 'ignore', 'inherit'],
  });
}

/** Without a package.json, npm would install into the project above. */
function makePackage(folder: string): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (!existsSync(join(folder, 'package.json'))) writeFileSync(join(folder, 'package.json'), '{ "private": true }\n');
}

/** Returns the folder of Node-RED's package. */
export function installNodeRed(version: string): string {
  const folder = join(CACHE, version);
  makePackage(folder);
  npm(folder, 'install', '--prefer-offline', '--save-exact', `node-red@${version}`);
  return join(folder, 'node_modules', 'node-red');
}

/** Builds and packs the nodes, and installs the package as a user would. */
export function installNodes(userDir: string): void {
  const { name, version } = JSON.parse(readFileSync(join(NODES, 'package.json'), 'utf8'));
  makePackage(userDir);
  npm(NODES, 'ci', '--prefer-offline');
  npm(NODES, 'pack', '--pack-destination', userDir);
  npm(userDir, 'install', '--prefer-offline', `./${name}-${version}.tgz`);
}

/** The first run starts with the examples. Later runs keep the user's flows, and point the connection at `url`. */
export function writeFlows(userDir: string, url: string): void {
  const read = (path: string): FlowNode[] => JSON.parse(readFileSync(path, 'utf8'));
  const examples = readdirSync(join(NODES, 'examples')).flatMap((name) => read(join(NODES, 'examples', name)));
  const connection = examples.find(({ type }) => type === 'spanwatch-connection') as FlowNode;
  const flowFile = join(userDir, 'flows.json');
  const isFirstRun = !existsSync(flowFile);
  const others = (isFirstRun ? examples : read(flowFile)).filter(({ id }) => id !== connection.id);
  writeFileSync(flowFile, JSON.stringify([...others, { ...connection, url }], null, 2));
  if (!isFirstRun) return;
  const credentials = { [connection.id]: { token: `\${${TOKEN_VARIABLE}}` } };
  writeFileSync(join(userDir, 'flows_cred.json'), JSON.stringify(credentials));
}
