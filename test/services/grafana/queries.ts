import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, readProjectFile } from '../../support/project.js';

interface Part {
  title?: string;
  name?: string;
  datasource?: { type: string };
  query?: string;
  expr?: string;
  target?: Part;
  targets?: Part[];
}

/** Every query of one kind of source in the shipped JSON: those of variables, annotations and panels. */
export function queriesOf(source: string) {
  return readdirSync(join(ROOT, 'dashboards/json')).flatMap((file) => {
    const { templating, annotations, panels } = JSON.parse(readProjectFile(`dashboards/json/${file}`));
    const parts: Part[] = [...templating.list, ...annotations.list, ...panels];
    return parts
      .filter(({ datasource }) => datasource?.type === source)
      .flatMap((part) =>
        (part.targets ?? [part.target ?? part]).map(({ query, expr }) => ({
          name: `${file}: ${part.title ?? part.name}`,
          text: query ?? expr ?? '',
        })),
      );
  });
}

/** Fills in macros and variables as Grafana does. One that is not given is an error. */
export function expand(text: string, values: Record<string, string>) {
  return text.replaceAll(/\$\{?([\w:]+)\}?/g, (macro, name) => {
    if (name in values) return values[name];
    throw new Error(`Unknown macro ${macro}`);
  });
}

/** Grafana's `regex` format of a value. */
export function asPattern(value: string) {
  return value.replaceAll(/[\\^$*+?.()|[\]{}/]/g, '\\$&');
}
