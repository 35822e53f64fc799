import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Admin, Producer } from 'kafkajs';
import { pino } from 'pino';
import type { z } from 'zod';
import { LOOPBACK } from '../../scripts/services/server.js';
import { openKafkaLog } from '../../src/adapters/kafka/open.js';
import { connector } from '../../src/adapters/kafka/session.js';
import { kafkaSchema } from '../../src/config/kafka.js';
import { scratchFolder } from './service.js';

export type KafkaInput = z.input<typeof kafkaSchema>;

/** A config with topics of its own. */
export function freshConfig(brokers: string[], more: KafkaInput = {}) {
  const topicPrefix = `t${randomUUID().slice(0, 8)}`;
  return kafkaSchema.parse({ brokers, topicPrefix, partitions: 3, sessionTimeoutMs: 3000, ...more });
}

/** The adapter by itself, with what it logs. */
export async function openLog(config: KafkaInput, groups = ['strain']) {
  const logged: string[] = [];
  const logger = pino({}, { write: (line) => void logged.push(line) });
  const log = await openKafkaLog({ config: kafkaSchema.parse(config), recordDays: 10, groups }, logger);
  return Object.assign(log, { logged });
}

/** Runs a task with plain kafkajs clients. */
export async function withClients<Result>(
  brokers: string[],
  task: (clients: { admin: Admin; producer: Producer }) => Promise<Result>,
) {
  const session = connector(kafkaSchema.parse({ brokers }))();
  try {
    const admin = session.kafka.admin();
    await admin.connect();
    return await task({ admin, producer: await session.producer({}) });
  } finally {
    session.close();
  }
}

export function scratchFile(content: string | Uint8Array, name = 'message') {
  const path = join(scratchFolder(), name);
  writeFileSync(path, content);
  return path;
}

/** Gives what kcat prints. */
export async function kcat(brokers: string[], args: string[], input = '') {
  const running = promisify(execFile)('kcat', ['-b', brokers.join(), ...args], { maxBuffer: 2 ** 28 });
  // Given a file, kcat never reads its input, and may have ended already. Its exit status tells of any failure.
  running.child.stdin?.on('error', () => {}).end(input);
  return (await running).stdout;
}

/** Every message of a topic that holds JSON. */
export async function readJson(brokers: string[], topic: string) {
  const lines = await kcat(brokers, ['-C', '-t', topic, '-e', '-q']);
  return lines.split('\n').flatMap((line) => (line ? JSON.parse(line) : []));
}

const FETCH_API_KEY = 1;

/** A loopback proxy that can swallow fetch requests, as a connection does that dies with no error. */
export async function startFetchTrap(targetPort: number) {
  const sockets = new Set<Socket>();
  const server = createServer((client) => {
    const broker = connect(targetPort, LOOPBACK);
    for (const socket of [client, broker]) {
      sockets.add(socket);
      socket.on('error', () => undefined).on('close', () => [client, broker].map((end) => end.destroy()));
    }
    broker.pipe(client);
    client.on('data', (bytes) => {
      const isFetch = bytes.length > 6 && bytes.readInt16BE(4) === FETCH_API_KEY && bytes.length < 10_000;
      if (!(trap.armed && isFetch)) broker.write(bytes);
    });
  });
  await once(server.listen(0, LOOPBACK), 'listening');
  const trap = {
    armed: false,
    port: (server.address() as AddressInfo).port,
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
  return trap;
}
