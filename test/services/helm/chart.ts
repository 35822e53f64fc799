import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { scratchFile } from '../../support/kafka.js';
import { ROOT, run } from '../../support/project.js';

export const NAMESPACE = 'bridges';
export const CHART = join(ROOT, 'helm');

export const PROFILES = {
  kafka: [],
  'single-node': ['--values', join(CHART, 'values-single-node.yaml')],
  full: ['--values', join(CHART, 'values-full.yaml')],
};
export type Profile = keyof typeof PROFILES;

/** Helm is given no cluster. */
export function helm(...args: string[]) {
  return run('helm', args, { env: { ...process.env, KUBECONFIG: '/dev/null' } });
}

export async function render(profile: Profile, values: object = {}) {
  const own = ['--values', scratchFile(JSON.stringify(values), 'values.json')];
  const { stdout } = await helm('template', 'spanwatch', CHART, '-n', NAMESPACE, ...PROFILES[profile], ...own);
  const manifests = parseAllDocuments(stdout).flatMap((document) => document.toJS() ?? []);
  const all = (kind: string) => manifests.filter((manifest) => manifest.kind === kind);
  return {
    text: stdout,
    all,
    get: (kind: string, name: string) => all(kind).find(({ metadata }) => metadata.name === name),
  };
}

export type Rendered = Awaited<ReturnType<typeof render>>;
