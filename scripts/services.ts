import { once } from 'node:events';
import { join, resolve } from 'node:path';
import { Command } from 'commander';
import { startInflux } from './services/influx.js';
import { KAFKA_VERSION, startKafka } from './services/kafka.js';
import { CACHE } from './services/server.js';

const options = new Command('npm run services --')
  .description(`Runs Apache Kafka ${KAFKA_VERSION} and InfluxDB on loopback, until interrupted.`)
  .option('--kafka-port <port>', "the broker's port", Number, 9092)
  .option('--influx-port <port>', "InfluxDB's port", Number, 8086)
  .option('--data-dir <dir>', 'where both keep their data and logs', join(CACHE, 'services'))
  .parse()
  .opts<{ kafkaPort: number; influxPort: number; dataDir: string }>();

const dataDir = resolve(options.dataDir);
const interrupted = Promise.race(['SIGINT', 'SIGTERM'].map((signal) => once(process, signal)));
const [kafka, influx] = await Promise.all([
  startKafka({ dataDir, ports: [options.kafkaPort] }),
  startInflux({ dataDir, port: options.influxPort }),
]);
console.log(`export SPANWATCH_KAFKA_BROKERS=${kafka.brokers} SPANWATCH_INFLUX_URL=${influx.url}`);
await interrupted;
await Promise.all([kafka.stop(), influx.server.stop()]);
