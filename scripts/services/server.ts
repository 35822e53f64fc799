import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

export const LOOPBACK = '127.0.0.1';
export const CACHE = process.env.SPANWATCH_CACHE ?? resolve(import.meta.dirname, '../../.cache');

const START_TIMEOUT_MS = 150_000;

/** Below the ports that the kernel hands out, which any socket could take while a server is still starting. */
const PORTS = { first: 11_000, count: 20_000, forEachProcess: 50 };
let portsTried = process.pid * PORTS.forEachProcess;

export async function freePort(): Promise<number> {
  for (;;) {
    const port = PORTS.first + (portsTried++ % PORTS.count);
    try {
      await checkFree(port);
      return port;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw error;
    }
  }
}

/** Fails if something else listens there, which would otherwise be taken for the server being started. */
async function checkFree(port: number): Promise<void> {
  const server = createServer().listen(port, LOOPBACK);
  await once(server, 'listening');
  await once(server.close(), 'close');
}

export async function accepts(port: number): Promise<boolean> {
  const socket = connect(port, LOOPBACK);
  return once(socket, 'connect')
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}

export interface ServerOptions {
  command: string;
  args: string[];
  port: number;
  logFile: string;
  isReady(log: string): boolean | Promise<boolean>;
}

/** A server in a child process, which can be stopped and started again on the same data. */
export class Server {
  private child?: ChildProcess;
  private readonly killChild = (): void => void this.child?.kill('SIGKILL');

  constructor(private readonly options: ServerOptions) {}

  get pid(): number | undefined {
    return this.child?.pid;
  }

  async start(): Promise<void> {
    const { command, args, port, logFile, isReady } = this.options;
    await checkFree(port);
    const output = openSync(logFile, 'w');
    this.child = spawn(command, args, { stdio: ['ignore', output, output] });
    closeSync(output);
    await once(this.child, 'spawn');
    process.once('exit', this.killChild);
    const deadlineMs = Date.now() + START_TIMEOUT_MS;
    while (!(await isReady(readFileSync(logFile, 'utf8')))) {
      if (!this.running() || Date.now() > deadlineMs) {
        await this.stop('SIGKILL');
        const log = readFileSync(logFile, 'utf8');
        // A long shutdown can follow the error that caused it.
        const causes = log.match(/^.*(ERROR|Exception).*$/gm)?.slice(0, 5) ?? [];
        throw new Error([`${command} did not start:`, ...causes, log.slice(-3000)].join('\n'));
      }
      await sleep(100);
    }
  }

  async stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<void> {
    process.off('exit', this.killChild);
    if (this.running() && this.child?.kill(signal)) await once(this.child, 'exit');
  }

  private running(): boolean {
    return this.child?.exitCode === null && this.child.signalCode === null;
  }
}
