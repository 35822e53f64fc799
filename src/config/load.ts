import { readFile } from 'node:fs/promises';
import { parseDocument, visit } from 'yaml';
import type { z } from 'zod';
import { InputError } from '../../streams/model/input-error.js';
import { structureSettings } from '../../streams/model/settings/index.js';
import { type Config, configSchema } from './schema.js';
import { configuredLayer, mergeLayers, type SettingsLayer } from './settings.js';

/** Reads a YAML or JSON config, or gives the defaults. It throws one error that lists every fault with its path. */
export async function loadConfig(path?: string): Promise<Config> {
  if (path === undefined) return parseConfig({});
  const document = parseDocument(await readFile(path, 'utf8'));
  const problems = document.errors.map(({ message }) => message.split(':\n')[0]);
  // Secrets stay out of the file: "${NAME}" in a value stands for that environment variable.
  visit(document, {
    Scalar(_, scalar) {
      if (typeof scalar.value !== 'string') return;
      scalar.value = scalar.value.replaceAll(/\$\{(\w+)\}/g, (_, name: string) => {
        if (process.env[name] === undefined) problems.push(`the environment variable ${name} is not set`);
        return process.env[name] ?? '';
      });
    },
  });
  if (problems.length > 0) throw listed(path, problems);
  return parseConfig(document.toJS() ?? {}, path);
}

export function parseConfig(input: unknown, source = 'The config'): Config {
  const { data, error } = configSchema.safeParse(input);
  const problems = [...describe(error), ...settingsProblems(input)];
  if (!data || problems.length > 0) throw listed(source, problems);
  return data;
}

function settingsProblems(input: unknown): string[] {
  const layers = configSchema.pick({ defaults: true, structures: true }).strip().safeParse(input).data;
  if (!layers) return [];
  const check = (layer: SettingsLayer): string[] => describe(structureSettings.safeParse(layer).error);
  const shared = check(mergeLayers(layers.defaults));
  const own = Object.keys(layers.structures).flatMap((id) =>
    check(configuredLayer(layers, id))
      .filter((problem) => !shared.includes(problem))
      .map((problem) => `structures.${id}.${problem}`),
  );
  return [...shared.map((problem) => `defaults.${problem}`), ...own];
}

function describe(error: z.ZodError | undefined): string[] {
  const problems = error?.issues.flatMap((issue) =>
    issue.code === 'unrecognized_keys'
      ? issue.keys.map((key) => `${[...issue.path, key].join('.')}: unknown key`)
      : `${issue.path.join('.') || 'top level'}: ${issue.message}`,
  );
  return problems ?? [];
}

function listed(source: string, problems: string[]): InputError {
  return new InputError([`${source} has errors:`, ...problems].join('\n  '));
}
