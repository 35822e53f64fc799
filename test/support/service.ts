import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import type { StrainFrame } from '../../streams/model/strain.js';
import { encodeFrame, FRAME_CONTENT_TYPE } from '../../streams/model/wire.js';

export const BIN = fileURLToPath(new URL('../../dist/src/cli/main.js', import.meta.url));
export const ADMIN_TOKEN = 'test-admin-token';

const children = new Set<ChildProcess>();
process.on('exit', () => {
  for (const child of children) child.kill('SIGKILL');
});

export function scratchFolder() {
  return mkdtempSync(join(process.env.SPANWATCH_SCRATCH ?? tmpdir(), 'spanwatch-'));
}

/** Runs the built CLI to its end. It rejects on a non-zero exit, with `stderr` on the error. */
export function runCli(args: string[], env: Record<string, string> = {}) {
  return promisify(execFile)(process.execPath, [BIN, ...args], { env: { ...process.env, ...env }, maxBuffer: 2 ** 28 });
}

/** Polls until `look` gives something truthy. */
export async function until<Value>(look: () => Value | Promise<Value>, timeoutMs = 60_000) {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    const value = await look();
    if (value) return value as NonNullable<Value>;
    if (Date.now() > deadline) throw new Error(`Timed out waiting for ${look}`);
    await sleep(50);
  }
}

export interface ServiceOptions {
  /** How to call Spanwatch, if not as built in this checkout. */
  program?: string[];
  command?: 'serve' | 'demo';
  dataDir?: string;
  port?: number;
  config?: object;
  args?: string[];
  env?: Record<string, string>;
}

export type RunningService = Awaited<ReturnType<typeof startService>>;

/** Spawns the built service on a free loopback port. Pass its `dataDir` to a later one to restart it. */
export async function startService(options: ServiceOptions = {}) {
  const { command = 'serve', dataDir = scratchFolder(), port = 0, config, env } = options;
  const [program, ...programArgs] = options.program ?? [process.execPath, BIN];
  const args = [...programArgs, command, '--port', String(port), '--data-dir', dataDir, ...(options.args ?? [])];
  if (config) {
    const path = join(scratchFolder(), 'config.json');
    writeFileSync(path, JSON.stringify(config));
    args.push('--config', path);
  }
  const child = spawn(program, args, { env: { ...process.env, SPANWATCH_TOKEN: ADMIN_TOKEN, ...env } });
  children.add(child);
  const exited = once(child, 'close').finally(() => children.delete(child));
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
  const [, link, url] = await until(() => {
    if (!children.has(child)) throw new Error(`The service ended:\n${output}`);
    return /is running.*?((http:\/\/[^/]+)\S*)\n/.exec(output);
  });

  /** A path is taken under /api/v1. The reply's body is parsed where it is JSON. */
  async function request(method: string, path: string, body?: unknown, token: string | null = ADMIN_TOKEN) {
    const binary = body instanceof Uint8Array;
    const response = await fetch(`${url}/api/v1${path}`, {
      method,
      headers: {
        ...(token === null ? {} : { authorization: `Bearer ${token}` }),
        ...(body === undefined ? {} : { 'content-type': binary ? FRAME_CONTENT_TYPE : 'application/json' }),
      },
      body: binary || typeof body === 'string' ? body : JSON.stringify(body),
    });
    const text = await response.text();
    const isJson = response.headers.get('content-type')?.includes('json');
    return { status: response.status, body: isJson ? JSON.parse(text) : text };
  }

  /** Like `request`, but it gives the body alone and throws unless the status is 2xx. */
  async function call(method: string, path: string, body?: unknown) {
    const reply = await request(method, path, body);
    if (reply.status >= 300) throw new Error(`${method} ${path}: ${reply.status} ${JSON.stringify(reply.body)}`);
    return reply.body;
  }

  return {
    url,
    link,
    port: Number(new URL(url).port),
    dataDir,
    child,
    output: () => output,
    request,
    call,
    get: (path: string) => call('GET', path),
    post: (path: string, body?: unknown) => call('POST', path, body),
    sendFrame: (structure: string, frame: StrainFrame) =>
      call('POST', `/structures/${structure}/strain`, encodeFrame(frame)),
    /** Gives the exit code. */
    async stop(signal: NodeJS.Signals = 'SIGTERM') {
      child.kill(signal);
      return (await exited)[0] as number | null;
    },
  };
}
