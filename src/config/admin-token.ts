import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DEFAULT_DATA_DIR } from './schema.js';

export function newToken(): string {
  return `sw_${randomBytes(24).toString('base64url')}`;
}

/** The admin token from SPANWATCH_TOKEN, or else the one that a service generated in this data folder. */
export function findAdminToken(dataDir: string = DEFAULT_DATA_DIR): string | undefined {
  const path = tokenPath(dataDir);
  return process.env.SPANWATCH_TOKEN || (existsSync(path) ? readFileSync(path, 'utf8').trim() : undefined);
}

export function createAdminToken(dataDir: string): string {
  const token = newToken();
  const draft = `${tokenPath(dataDir)}.new`;
  writeFileSync(draft, `${token}\n`, { mode: 0o600, flush: true });
  renameSync(draft, tokenPath(dataDir));
  return token;
}

function tokenPath(dataDir: string): string {
  return join(dataDir, 'admin-token');
}
