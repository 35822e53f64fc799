import { z } from 'zod';

const tls = z.strictObject({
  caFile: z.string().optional().describe("A PEM file of the authorities to trust, in place of Node's own."),
  certFile: z.string().optional().describe('A PEM client certificate, for mutual TLS.'),
  keyFile: z.string().optional().describe("The client certificate's PEM key."),
});

const sasl = z.strictObject({
  mechanism: z.enum(['plain', 'scram-sha-256', 'scram-sha-512']).default('scram-sha-512').describe('How to sign in.'),
  username: z.string().min(1).describe('The user to sign in as.'),
  password: z.string().min(1).describe("The user's password. Take it from an environment variable."),
});

export const kafkaSchema = z.strictObject({
  brokers: z
    .array(z.string().regex(/^[^\s:/]+:\d+$/, 'give host:port'))
    .default([])
    .describe('Brokers to ask for the rest, as host:port.'),
  topicPrefix: z
    .string()
    .regex(/^[\w.-]{1,100}$/, 'use letters, digits, ".", "_" and "-"')
    .default('spanwatch')
    .describe('Starts the name of every topic, consumer group and transactional id.'),
  partitions: z
    .int()
    .min(1)
    .max(1000)
    .default(12)
    .describe('Partitions of each topic that is created, and so the most workers that a role can use.'),
  replication: z.int().min(1).optional().describe('Copies of each topic that is created. By default, up to 3.'),
  retentionDays: z.number().positive().default(7).describe('How long the input topics that are created keep records.'),
  sessionTimeoutMs: z.int().min(1000).default(15_000).describe('How long a silent worker keeps its partitions.'),
  tls: z.union([z.boolean(), tls]).default(false).describe('Whether to use TLS, or the files to use it with.'),
  sasl: sasl.optional().describe('Credentials, if the brokers ask for them.'),
});

export type KafkaConfig = z.output<typeof kafkaSchema>;
