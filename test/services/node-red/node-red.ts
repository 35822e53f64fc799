import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { ADMIN_TOKEN, type RunningService, scratchFolder, until } from '../../support/service.js';
import { nodeOf } from '../../support/tools.js';

const LAUNCHER = fileURLToPath(new URL('../../../scripts/node-red.ts', import.meta.url));
const INSTALL_TIMEOUT_MS = 170_000;

export type NodeRed = Awaited<ReturnType<typeof startNodeRed>>;

/** Starts real Node-RED with the packed nodes, as `npm run node-red` does. */
export async function startNodeRed(service: RunningService, major: 4 | 5, userDir = scratchFolder()) {
  const node = major === 5 ? nodeOf(22) : process.execPath;
  const flags = ['--url', service.url, '--port', '0', '--user-dir', userDir, '--major', `${major}`];
  const child = spawn(node, ['--import', 'tsx', LAUNCHER, ...flags], {
    env: { ...process.env, SPANWATCH_TOKEN: ADMIN_TOKEN },
  });
  const closed = once(child, 'close');
  process.once('exit', () => child.kill());
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
  const [, url, username, password] = await until(() => {
    if (child.exitCode !== null) throw new Error(`Node-RED ended:\n${output}`);
    return (
      output.includes('Started flows') && /Open (\S+)\/ and log in as (\S+) with the password (\S+)\n/.exec(output)
    );
  }, INSTALL_TIMEOUT_MS).then((match) => match as RegExpExecArray);

  const login = new URLSearchParams({
    client_id: 'node-red-admin',
    grant_type: 'password',
    scope: '*',
    username,
    password,
  });
  const { access_token } = await (await fetch(`${url}/auth/token`, { method: 'POST', body: login })).json();
  const admin = (method: string, path: string, body?: unknown) =>
    fetch(url + path, {
      method,
      headers: {
        authorization: `Bearer ${access_token}`,
        'content-type': 'application/json',
        accept: 'application/json',
      },
      body: JSON.stringify(body),
    });
  const starts = () => output.split('Started flows').length;

  return {
    url,
    username,
    password,
    userDir,
    admin,
    output: () => output,
    async deploy(flows: object[]) {
      const before = starts();
      await admin('POST', '/flows', flows);
      await until(() => starts() > before);
    },
    async stop() {
      child.kill();
      await closed;
    },
  };
}

const START_MS = Date.parse('2024-05-01T00:00:00Z');
const RATE_HZ = 10;

/** The `index`th half minute of three gauges that swing by 100, 30 and 5 microstrain. */
export function strainPayload(index: number) {
  const wave = (peak: number) =>
    Array.from({ length: 30 * RATE_HZ }, (_, i) => peak * Math.sin((2 * Math.PI * i) / 50));
  return {
    startTime: new Date(START_MS + index * 30_000).toISOString(),
    sampleRateHz: RATE_HZ,
    channels: { SG01: wave(100), SG02: wave(30), SG03: wave(5) },
  };
}

export async function sendStrain(service: RunningService, structure: string, index: number) {
  await service.post(`/structures/${structure}/strain`, strainPayload(index));
  await service.post(`/structures/${structure}/flush`);
}
