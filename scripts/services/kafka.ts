import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { CACHE, freePort, LOOPBACK, Server } from './server.js';

const run = promisify(execFile);

export const KAFKA_VERSION = '4.1.1';
/** It must match the slf4j-api that Kafka brings, or the broker logs nothing. */
const SLF4J_VERSION = '1.7.36';
const CLUSTER_ID = 'c3BhbndhdGNoLWRldi0wMQ';
/** A small heap and only the quick compiler: it starts in half the time. */
const JVM_OPTIONS = ['-Xmx768m', '-XX:+UseSerialGC', '-XX:TieredStopAtLevel=1'];

export interface KafkaOptions {
  dataDir: string;
  /** One broker is started for each. */
  ports: number[];
  /** More listeners, by name. Clients are told `advertisedPort`, where a proxy may stand. */
  listeners?: Record<string, { protocol: string; port: number; advertisedPort?: number }>;
  properties?: Record<string, string | number | boolean>;
  /** More arguments for formatting the storage, such as SCRAM users. */
  formatArgs?: string[];
}

export interface KafkaCluster {
  brokers: string[];
  servers: Server[];
  stop(signal?: NodeJS.Signals): Promise<void>;
}

/** Starts Apache Kafka on loopback. Each broker is a controller too. */
export async function startKafka(options: KafkaOptions): Promise<KafkaCluster> {
  const java = [...JVM_OPTIONS, '-cp', join(await fetchKafka(), '*')];
  const controllerPorts = await Promise.all(options.ports.map(freePort));
  await mkdir(options.dataDir, { recursive: true });
  const servers = await Promise.all(
    options.ports.map(async (port, node) => {
      const base = join(options.dataDir, `kafka-${node}`);
      const file = `${base}.properties`;
      const entries = Object.entries({ ...properties(options, node, controllerPorts), 'log.dirs': base });
      await writeFile(file, entries.map(([name, value]) => `${name}=${value}\n`).join(''));
      const format = ['format', '--ignore-formatted', '-t', CLUSTER_ID, '-c', file, ...(options.formatArgs ?? [])];
      await run('java', [...java, 'kafka.tools.StorageTool', ...format]);
      const isReady = (log: string): boolean => log.includes('Kafka Server started');
      return new Server({
        command: 'java',
        args: [...java, 'kafka.Kafka', file],
        port,
        logFile: `${base}.log`,
        isReady,
      });
    }),
  );
  await Promise.all(servers.map((server) => server.start()));
  return {
    brokers: options.ports.map((port) => `${LOOPBACK}:${port}`),
    servers,
    stop: async (signal) => void (await Promise.all(servers.map((server) => server.stop(signal)))),
  };
}

function properties(options: KafkaOptions, node: number, controllerPorts: number[]): Record<string, unknown> {
  const listeners: NonNullable<KafkaOptions['listeners']> = {
    PLAINTEXT: { protocol: 'PLAINTEXT', port: options.ports[node] },
    CONTROLLER: { protocol: 'PLAINTEXT', port: controllerPorts[node] },
    ...options.listeners,
  };
  const all = Object.entries(listeners);
  const copies = Math.min(3, options.ports.length);
  return {
    'node.id': node,
    'process.roles': 'broker,controller',
    'controller.quorum.voters': controllerPorts.map((port, voter) => `${voter}@${LOOPBACK}:${port}`),
    'controller.listener.names': 'CONTROLLER',
    listeners: all.map(([name, { port }]) => `${name}://${LOOPBACK}:${port}`),
    'advertised.listeners': all.map(([name, { port, advertisedPort: told = port }]) => `${name}://${LOOPBACK}:${told}`),
    'listener.security.protocol.map': all.map(([name, { protocol }]) => `${name}:${protocol}`),
    'auto.create.topics.enable': false,
    'offsets.topic.num.partitions': 2,
    'offsets.topic.replication.factor': copies,
    'transaction.state.log.num.partitions': 2,
    'transaction.state.log.replication.factor': copies,
    'transaction.state.log.min.isr': Math.ceil(copies / 2),
    'group.initial.rebalance.delay.ms': 0,
    'group.min.session.timeout.ms': 1000,
    'log.cleaner.dedupe.buffer.size': 8_388_608,
    ...options.properties,
  };
}

/** Copies the broker's jars from Maven Central once, and gives their folder. */
async function fetchKafka(): Promise<string> {
  const folder = join(CACHE, `kafka-${KAFKA_VERSION}`);
  if (existsSync(folder)) return folder;
  await mkdir(CACHE, { recursive: true });
  const draft = await mkdtemp(`${folder}-`);
  const dependency = (group: string, artifact: string, version: string): string =>
    `<dependency><groupId>${group}</groupId><artifactId>${artifact}</artifactId><version>${version}</version></dependency>`;
  const pom = `<project><modelVersion>4.0.0</modelVersion>
    <groupId>spanwatch</groupId><artifactId>broker</artifactId><version>1</version><dependencies>
    ${dependency('org.apache.kafka', 'kafka_2.13', KAFKA_VERSION)}
    ${dependency('org.slf4j', 'slf4j-simple', SLF4J_VERSION)}
    </dependencies></project>`;
  try {
    await writeFile(join(draft, 'pom.xml'), pom);
    const goal = ['dependency:copy-dependencies', '-DincludeScope=runtime', '-DoutputDirectory=jars'];
    await run('mvn', ['--quiet', '--batch-mode', ...goal], { cwd: draft });
    await rename(join(draft, 'jars'), folder);
  } catch (cause) {
    // Another process may have fetched it meanwhile.
    if (!existsSync(folder)) throw new Error('Kafka could not be fetched. It needs Java 17 and Maven.', { cause });
  } finally {
    await rm(draft, { recursive: true });
  }
  return folder;
}
