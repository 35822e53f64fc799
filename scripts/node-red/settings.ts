import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';

export const USERNAME = 'admin';
const BCRYPT_ROUNDS = 10;
const PALETTE_ORDER = ['Spanwatch', 'subflows', 'common', 'function', 'network', 'sequence', 'parser', 'storage'];

/** Whoever can open the editor can run code, so it is on loopback and behind a login. Returns the file's path. */
export function writeSettings(userDir: string, nodeRedDir: string, port: number, password: string): string {
  const bcrypt = createRequire(join(nodeRedDir, 'red.js'))('bcryptjs');
  const hash: string = bcrypt.hashSync(password, BCRYPT_ROUNDS);
  const settings = {
    uiHost: '127.0.0.1',
    uiPort: port,
    // The launcher looks for a line of the log.
    lang: 'en-US',
    flowFile: 'flows.json',
    adminAuth: { type: 'credentials', users: [{ username: USERNAME, password: hash, permissions: '*' }] },
    // adminAuth does not cover `http in` nodes.
    httpNodeAuth: { user: USERNAME, pass: hash },
    // The alerts node keeps its cursor here.
    contextStorage: { default: { module: 'localfilesystem' } },
    telemetry: { enabled: false, updateNotification: false },
    diagnostics: { enabled: false, ui: false },
    functionExternalModules: false,
    externalModules: {
      autoInstall: false,
      palette: { allowInstall: false, allowUpload: false },
      modules: { allowInstall: false },
    },
    editorTheme: { palette: { catalogues: [], categories: PALETTE_ORDER }, projects: { enabled: false }, tours: false },
  };
  const path = join(userDir, 'settings.json');
  writeFileSync(path, JSON.stringify(settings, null, 2), { mode: 0o600 });
  return path;
}
