import { z } from 'zod';

const topicFilter = z
  .string()
  .regex(/^(([^/+#]*|\+)\/)*([^/+#]+|\+|#)$/, 'use an MQTT topic filter, such as site/+/strain');

const mapping = z
  .strictObject({
    topic: topicFilter.describe('A topic filter. The first mapping that matches a message takes it.'),
    structure: z.string().min(1).describe('The structure id. `{1}` stands for what the first `+` matched, and so on.'),
    kind: z.enum(['strain', 'pass']).default('strain').describe('What the messages hold.'),
  })
  .refine(
    ({ topic, structure }) =>
      [...structure.matchAll(/\{(\d+)\}/g)].every(([, n]) => Number(n) >= 1 && Number(n) < topic.split('+').length),
    { path: ['structure'], message: 'it refers to a `+` that the topic does not have' },
  );

export const mqttConfig = z.strictObject({
  url: z.url({ protocol: /^(mqtts?|wss?)$/ }).describe('The broker, as in mqtts://broker.example:8883.'),
  username: z.string().optional().describe('The user name at the broker.'),
  password: z.string().optional().describe('The password at the broker.'),
  caFile: z.string().optional().describe('A PEM file with the certificate authority of a private broker.'),
  clientId: z
    .string()
    .min(1)
    .default('spanwatch')
    .describe('The broker keeps messages under this name while the service is away. Each process needs its own.'),
  topics: z.array(mapping).min(1).describe('Which topics feed which structures.'),
});

export type MqttConfig = z.output<typeof mqttConfig>;
export type TopicMapping = MqttConfig['topics'][number];
