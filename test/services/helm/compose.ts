import { randomBytes } from 'node:crypto';
import { scratchFile } from '../../support/kafka.js';
import { ROOT, readProjectFile, run } from '../../support/project.js';

/** The example's variables, each with a secret of its own. */
export function newSecrets() {
  const names = readProjectFile('.env.example').match(/^\w+(?==$)/gm) ?? [];
  return Object.fromEntries(names.map((name) => [name, randomBytes(16).toString('hex')]));
}

/** What Compose makes of compose.yaml. It needs no Docker engine. */
export async function composeConfig(secrets: Record<string, string>) {
  const envFile = scratchFile(
    Object.entries(secrets)
      .map((entry) => `${entry.join('=')}\n`)
      .join(''),
  );
  const options = { cwd: ROOT, env: { PATH: process.env.PATH } };
  const { stdout } = await run('docker-compose', ['--env-file', envFile, 'config', '--format', 'json'], options);
  return JSON.parse(stdout);
}
