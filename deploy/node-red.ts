// The entry point of the Node-RED image: the editor behind a login, with its flows in the working folder.
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { parseArgs } from 'node:util';
import { TOKEN_VARIABLE, writeFlows } from '../scripts/node-red/install.js';
import { writeSettings } from '../scripts/node-red/settings.js';

function required(variable: string): string {
  const value = process.env[variable];
  if (value) return value;
  console.error(`Set the environment variable ${variable}.`);
  process.exit(1);
}

const { host, port } = parseArgs({
  options: { host: { type: 'string', default: '127.0.0.1' }, port: { type: 'string', default: '1880' } },
}).values;
const [url, password] = ['SPANWATCH_URL', 'NODE_RED_PASSWORD', TOKEN_VARIABLE].map(required);
// Flows can read the environment.
delete process.env.NODE_RED_PASSWORD;

const require = createRequire(import.meta.url);
const program = require.resolve('node-red/red.js');
const userDir = process.cwd();
writeFlows(userDir, url);
const settings = writeSettings(userDir, dirname(program), Number(port), password);

// In this process, so that it gets the container's signals.
process.argv = [process.execPath, program, '--userDir', userDir, '--settings', settings, '--define', `uiHost=${host}`];
require(program);
