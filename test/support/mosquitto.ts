import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { connectAsync } from 'mqtt';
import { freePort, LOOPBACK } from '../../scripts/services/server.js';
import { folderOf } from './logger-files.js';
import { until } from './service.js';
import { findProgram } from './tools.js';

/** A broker with an open listener on loopback, then `settings`, and a logger that publishes to it at QoS 1. */
export async function startMosquitto(settings: string[] = [], knownPort?: number) {
  const port = knownPort ?? (await freePort());
  const open = [`user ${userInfo().username}`, `listener ${port} ${LOOPBACK}`, 'allow_anonymous true'];
  const folder = folderOf({ conf: [...open, ...settings, ''].join('\n') });
  const broker = spawn(findProgram('mosquitto') ?? 'mosquitto', ['-c', join(folder, 'conf')], { stdio: 'ignore' });
  const url = `mqtt://${LOOPBACK}:${port}`;
  const logger = await until(() => connectAsync(url, { reconnectPeriod: 0 }, false).catch(() => undefined));
  return {
    port,
    url,
    publish: (topic: string, payload: string | Buffer) => logger.publishAsync(topic, payload, { qos: 1 }),
    async stop() {
      await logger.endAsync();
      broker.kill();
      await once(broker, 'exit');
    },
  };
}
