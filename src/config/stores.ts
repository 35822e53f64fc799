import { InputError } from '../../streams/model/input-error.js';
import { parseInput } from '../../streams/model/payloads.js';
import type { InfluxConfig } from './influx.js';
import type { KafkaConfig } from './kafka.js';
import { type Config, configSchema } from './schema.js';
import { mergeLayers, type SettingsLayer } from './settings.js';

export interface StoreConfig {
  kafka?: KafkaConfig;
  influx?: InfluxConfig & { url: string };
}

const flag = (text: string): boolean | string => ({ true: true, false: false })[text] ?? text;

/** Each variable, and what it sets. */
const VARIABLES: Record<string, (text: string) => SettingsLayer> = {
  SPANWATCH_KAFKA_BROKERS: (text) => ({ kafka: { brokers: text.split(',').map((broker) => broker.trim()) } }),
  SPANWATCH_KAFKA_TOPIC_PREFIX: (topicPrefix) => ({ kafka: { topicPrefix } }),
  SPANWATCH_KAFKA_PARTITIONS: (text) => ({ kafka: { partitions: Number(text) } }),
  SPANWATCH_KAFKA_REPLICATION: (text) => ({ kafka: { replication: Number(text) } }),
  SPANWATCH_KAFKA_TLS: (text) => ({ kafka: { tls: flag(text) } }),
  SPANWATCH_KAFKA_CA_FILE: (caFile) => ({ kafka: { tls: { caFile } } }),
  SPANWATCH_KAFKA_SASL_MECHANISM: (mechanism) => ({ kafka: { sasl: { mechanism } } }),
  SPANWATCH_KAFKA_USERNAME: (username) => ({ kafka: { sasl: { username } } }),
  SPANWATCH_KAFKA_PASSWORD: (password) => ({ kafka: { sasl: { password } } }),
  SPANWATCH_INFLUX_URL: (url) => ({ influx: { url } }),
  SPANWATCH_INFLUX_DATABASE: (database) => ({ influx: { database } }),
  SPANWATCH_INFLUX_USERNAME: (username) => ({ influx: { username } }),
  SPANWATCH_INFLUX_PASSWORD: (password) => ({ influx: { password } }),
  SPANWATCH_INFLUX_TOKEN: (token) => ({ influx: { token } }),
};

/** The config's `kafka` and `influx` sections, with environment variables laid over them. */
export function storeConfig(config: Pick<Config, 'kafka' | 'influx'>, env = process.env): StoreConfig {
  const layers = Object.entries(VARIABLES).flatMap(([name, layer]) => (env[name] ? [layer(env[name])] : []));
  const merged = mergeLayers({ kafka: config.kafka ?? null, influx: config.influx ?? null }, ...layers);
  const { kafka, influx } = parseInput(configSchema.pick({ kafka: true, influx: true }), merged);
  if (kafka?.brokers.length === 0) {
    throw new InputError('kafka.brokers: missing; set it, or SPANWATCH_KAFKA_BROKERS', 'kafka.brokers');
  }
  if (!influx) return { kafka };
  if (!influx.url) throw new InputError('influx.url: missing; set it, or SPANWATCH_INFLUX_URL', 'influx.url');
  return { kafka, influx: { ...influx, url: influx.url } };
}
