// Writes docs/configuration.md from the schemas. A test fails when the file is stale.
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { z } from 'zod';
import { configSchema } from '../src/config/schema.js';
import { structureSettings } from '../streams/model/settings/index.js';

type Schema = z.core.JSONSchema.JSONSchema;

export const REFERENCE_PATH = fileURLToPath(new URL('../docs/configuration.md', import.meta.url));

const INTRODUCTION = `# Configuration

The service needs no config file. \`spanwatch init FILE\` writes one from a logger file, and \`spanwatch check-config
FILE\` lists every error in one. It is YAML or JSON, unknown keys are errors, and \`\${NAME}\` in a value stands for that
environment variable.

\`\`\`yaml
defaults:
  fatigue: { category: 71 }
structures:
  north-bridge:
    name: North bridge
    gauges:
      SG07: { member: bottom chord 3, strainLimitMicrostrain: 600 }
\`\`\`

A structure's settings are the built-in defaults, then \`defaults\`, then its entry under \`structures\`, then what
operators have changed [through the API](api.md#settings). The tables are written by \`npm run docs\`.
`;

function accepted(schema: Schema): string {
  const choices = schema.anyOf ?? schema.oneOf;
  if (choices) return [...new Set(choices.map(accepted))].join(' or ');
  const values = schema.enum ?? (schema.const === undefined ? undefined : [schema.const]);
  if (values) return values.map((value) => `\`${value}\``).join(', ');
  const { items } = schema;
  return typeof items === 'object' && !Array.isArray(items)
    ? `list of ${accepted(items)}`
    : String(schema.type ?? 'any');
}

function rows(schema: Schema, path: string): string[] {
  const isSection = typeof schema.default === 'object' && !Array.isArray(schema.default);
  const initial = schema.default === undefined || isSection ? '' : `\`${JSON.stringify(schema.default)}\``;
  const own = schema.description ? [`| \`${path}\` | ${accepted(schema)} | ${initial} | ${schema.description} |`] : [];
  const children: [string, unknown][] = [
    ...Object.entries(schema.properties ?? {}).map(([key, child]): [string, unknown] => [
      path ? `${path}.${key}` : key,
      child,
    ]),
    [`${path}.NAME`, schema.additionalProperties],
    [`${path}[]`, schema.items],
    ...(schema.anyOf ?? schema.oneOf ?? []).map((choice): [string, unknown] => [path, choice]),
  ];
  return [...own, ...children.flatMap(([key, child]) => (typeof child === 'object' ? rows(child as Schema, key) : []))];
}

function table(title: string, schema: z.ZodType): string {
  const lines = new Set(rows(z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' }), ''));
  return [`## ${title}\n`, '| Key | Takes | Default | Meaning |', '|---|---|---|---|', ...lines, ''].join('\n');
}

export function configReference(): string {
  return [INTRODUCTION, table('The service', configSchema), table('A structure', structureSettings)].join('\n');
}

if (process.argv[1] === fileURLToPath(import.meta.url)) writeFileSync(REFERENCE_PATH, configReference());
