import type { TopicMapping } from '../../config/mqtt.js';

export interface Route {
  structure: string;
  kind: TopicMapping['kind'];
}

/** Where the first mapping that matches a topic sends it. */
export function routeOf(topic: string, mappings: readonly TopicMapping[]): Route | undefined {
  for (const mapping of mappings) {
    const wildcards = match(mapping.topic, topic);
    if (!wildcards) continue;
    return { kind: mapping.kind, structure: mapping.structure.replace(/\{(\d+)\}/g, (_, n) => wildcards[n - 1]) };
  }
  return undefined;
}

/** The levels that each `+` matched. A shared subscription's prefix is not part of its messages' topics. */
function match(filter: string, topic: string): string[] | undefined {
  const wanted = filter.replace(/^\$share\/[^/]+\//, '').split('/');
  const levels = topic.split('/');
  const open = wanted.at(-1) === '#';
  const fixed = open ? wanted.slice(0, -1) : wanted;
  if (open ? levels.length < fixed.length : levels.length !== fixed.length) return undefined;
  if (!fixed.every((level, i) => level === '+' || level === levels[i])) return undefined;
  return levels.filter((_, i) => fixed[i] === '+');
}
