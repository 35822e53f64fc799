import { z } from 'zod';

export const influxSchema = z.strictObject({
  url: z
    .url({ protocol: /^https?$/, error: 'give an http or https address, such as http://127.0.0.1:8086' })
    .optional()
    .describe("The server's address."),
  database: z
    .string()
    .regex(/^[\w-]{1,64}$/, 'use letters, digits, "_" and "-"')
    .default('spanwatch')
    .describe('The database, or in InfluxDB 2 the bucket.'),
  username: z.string().optional().describe('The user, in InfluxDB 1.'),
  password: z.string().optional().describe("The user's password. Take it from an environment variable."),
  token: z.string().optional().describe('The token, in InfluxDB 2 and 3. Take it from an environment variable.'),
});

export type InfluxConfig = z.output<typeof influxSchema>;
