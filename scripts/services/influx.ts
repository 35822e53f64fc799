import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { accepts, freePort, LOOPBACK, Server } from './server.js';

export interface InfluxOptions {
  dataDir: string;
  port: number;
  /** Whether requests need a user. The first one, an admin, can be created without. */
  auth?: boolean;
}

/** Starts the InfluxDB 1.x that is on PATH, on loopback. */
export async function startInflux({ dataDir, port, auth }: InfluxOptions): Promise<{ url: string; server: Server }> {
  const base = join(dataDir, 'influx');
  const folder = (name: string): string => JSON.stringify(join(base, name));
  // Unless both addresses are given, it listens on every interface.
  const config = `
    reporting-disabled = true
    bind-address = "${LOOPBACK}:${await freePort()}"
    [meta]
    dir = ${folder('meta')}
    [data]
    dir = ${folder('data')}
    wal-dir = ${folder('wal')}
    query-log-enabled = false
    [monitor]
    store-enabled = false
    [http]
    bind-address = "${LOOPBACK}:${port}"
    auth-enabled = ${auth ?? false}
    log-enabled = false
  `;
  await mkdir(dataDir, { recursive: true });
  await writeFile(`${base}.conf`, config);
  const args = ['run', '-config', `${base}.conf`];
  const server = new Server({ command: 'influxd', args, port, logFile: `${base}.log`, isReady: () => accepts(port) });
  await server.start().catch((cause) => {
    throw cause.code === 'ENOENT' ? new Error('influxd is not on PATH. On Debian: apt install influxdb') : cause;
  });
  return { url: `http://${LOOPBACK}:${port}`, server };
}
