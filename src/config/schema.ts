import { z } from 'zod';
import { structureId } from '../../streams/model/settings/index.js';
import { influxSchema } from './influx.js';
import { kafkaSchema } from './kafka.js';
import { mqttConfig } from './mqtt.js';

export const ROLES = ['api', 'strain', 'fog', 'alerting', 'writer'] as const;
export type Role = (typeof ROLES)[number];

export const DEFAULT_PORT = 8080;
export const DEFAULT_DATA_DIR = '.spanwatch';

/** Checked once they are laid over one another, since each may hold only part of a section. */
const partialSettings = z.record(z.string(), z.unknown());

export const configSchema = z.strictObject({
  host: z.string().default('127.0.0.1').describe('The address to listen on.'),
  port: z.int().min(0).max(65_535).default(DEFAULT_PORT).describe('The port to listen on; 0 picks a free one.'),
  dataDir: z.string().default(DEFAULT_DATA_DIR).describe('Where the embedded mode keeps everything.'),
  logLevel: z.enum(['debug', 'info', 'warn', 'error']).default('info').describe('The least that is logged.'),
  roles: z
    .array(z.enum(ROLES))
    .min(1)
    .default([...ROLES])
    .describe('What this process does. The embedded mode does it all.'),
  retention: z
    .strictObject({
      historyDays: z.number().positive().default(400).describe('How long history is kept, back from its newest row.'),
      recordDays: z.number().positive().default(3650).describe('How long audit entries and raw captures are kept.'),
    })
    .prefault({}),
  kafka: kafkaSchema.optional().describe('Keeps the log and all state in Kafka, in place of the data folder.'),
  influx: influxSchema.optional().describe('Writes history to InfluxDB. With Kafka, the page reads it from there.'),
  mqtt: mqttConfig.optional().describe('A broker to take data from.'),
  defaults: partialSettings.default({}).describe('Settings for every structure.'),
  structures: z.record(structureId, partialSettings).default({}).describe('Settings for single structures, by id.'),
});

export type Config = z.output<typeof configSchema>;
