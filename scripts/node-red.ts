// Opens Node-RED with the Spanwatch nodes and example flows, connected to a running service.
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { Command, Option } from 'commander';
import { findAdminToken } from '../src/config/admin-token.js';
import { DEFAULT_DATA_DIR, DEFAULT_PORT } from '../src/config/schema.js';
import { InputError } from '../streams/model/input-error.js';
import {
  CACHE,
  installNodeRed,
  installNodes,
  NODE_RED_VERSIONS,
  TOKEN_VARIABLE,
  writeFlows,
} from './node-red/install.js';
import { USERNAME, writeSettings } from './node-red/settings.js';

interface Options {
  url: string;
  dataDir: string;
  port: number;
  userDir: string;
  major: '4' | '5';
}

const OLDEST_NODE_FOR_5 = 22;

/** Flows get an operator's token of their own, and never the admin's. */
async function lendToken({ url, dataDir }: Options): Promise<{ token: string; revoke(): Promise<unknown> }> {
  const adminToken = findAdminToken(dataDir);
  if (!adminToken)
    throw new InputError(`There is no token in ${dataDir}. Run "npm start" first, or set SPANWATCH_TOKEN.`);
  const name = `node-red-${randomBytes(3).toString('hex')}`;
  const route = `${url.replace(/\/+$/, '')}/api/v1/tokens`;
  const authorization = `Bearer ${adminToken}`;
  const response = await fetch(route, {
    method: 'POST',
    headers: { authorization, 'content-type': 'application/json' },
    body: JSON.stringify({ name, role: 'operator' }),
  }).catch(() => {
    throw new InputError(`No service answers at ${url}. Run "npm start" first, or give --url.`);
  });
  if (!response.ok)
    throw new InputError(
      `${url} answered ${response.status}. Give its --data-dir, or set SPANWATCH_TOKEN to its admin token.`,
    );
  const { token } = (await response.json()) as { token: string };
  const revoke = (): Promise<unknown> =>
    fetch(`${route}/${name}`, { method: 'DELETE', headers: { authorization } }).catch(() =>
      console.error(`The service has gone, so the token ${name} was not revoked.`),
    );
  return { token, revoke };
}

async function runNodeRed({ url, port, userDir, major }: Options, token: string): Promise<number> {
  console.log(
    `Installing Node-RED ${NODE_RED_VERSIONS[major]} and the Spanwatch nodes. The first time takes a minute.`,
  );
  const nodeRedDir = installNodeRed(NODE_RED_VERSIONS[major]);
  installNodes(userDir);
  writeFlows(userDir, url);
  const password = randomBytes(12).toString('base64url');
  const args = [
    join(nodeRedDir, 'red.js'),
    '--userDir',
    userDir,
    '--settings',
    writeSettings(userDir, nodeRedDir, port, password),
  ];
  const env = { ...process.env, SPANWATCH_TOKEN: undefined, [TOKEN_VARIABLE]: token };
  const nodeRed = spawn(process.execPath, args, { env, stdio: ['ignore', 'pipe', 'inherit'] });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.on(signal, () => nodeRed.kill('SIGTERM'));
  createInterface(nodeRed.stdout).on('line', (line) => {
    console.log(line);
    const editorUrl = /Server now running at (\S+)/.exec(line)?.[1];
    if (editorUrl) console.log(`\nOpen ${editorUrl} and log in as ${USERNAME} with the password ${password}\n`);
  });
  const [code] = await once(nodeRed, 'close');
  return code ?? 1;
}

const command = new Command('npm run node-red --')
  .option('--url <url>', 'the service', `http://127.0.0.1:${DEFAULT_PORT}`)
  .option('--data-dir <dir>', "the service's data, which holds its admin token", DEFAULT_DATA_DIR)
  .option('--port <n>', "the editor's port", Number, 1880)
  .option('--user-dir <dir>', 'where flows are kept', (dir) => resolve(dir), join(CACHE, 'user'))
  .addOption(
    new Option('--major <n>', "Node-RED's version; 5 needs Node 22")
      .choices(Object.keys(NODE_RED_VERSIONS))
      .default(Number.parseInt(process.versions.node, 10) >= OLDEST_NODE_FOR_5 ? '5' : '4'),
  )
  .parse();

try {
  const options = command.opts<Options>();
  const { token, revoke } = await lendToken(options);
  process.exitCode = await runNodeRed(options, token).finally(revoke);
} catch (error) {
  if (!(error instanceof InputError)) throw error;
  command.error(error.message);
}
