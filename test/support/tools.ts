import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

/** The full path of a program on PATH. */
export function findProgram(name: string) {
  return [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin']
    .map((folder) => join(folder, name))
    .find((path) => existsSync(path));
}

/** The folder of public recordings. */
export const fieldData = process.env.SPANWATCH_FIELD_DATA ?? '';

/** The Python that has the peers and reference packages. */
export const python = process.env.SPANWATCH_PYTHON ?? 'python3';

export type NodeMajor = 20 | 22 | 24;

/** The path of one of the supported versions of Node. */
export const nodeOf = (major: NodeMajor) => process.env[`SPANWATCH_NODE${major}`] ?? '';
