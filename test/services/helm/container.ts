import { mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { freePort, LOOPBACK, Server } from '../../../scripts/services/server.js';
import { scratchFolder } from '../../support/service.js';
import { type Image, NODE, under } from './images.js';

export interface Container {
  image: Image;
  args?: string[];
  env: Record<string, string>;
  /** What is mounted, by path. */
  files?: Record<string, string>;
  /** Where the deployment expects it to listen, and the path that says that it is ready. */
  port: number;
  readyPath: string;
}

/**
 * Runs a container's command as a process, with its environment and no other, until the test ends. Only its paths and
 * its address differ: they move to a new folder and to a free port on loopback.
 */
export async function startContainer({ image, args = image.cmd, env, files = {}, ...probe }: Container) {
  const root = scratchFolder();
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), path.endsWith('.yaml') ? under(root, content) : content);
  }
  const cwd = join(root, image.workdir);
  mkdirSync(cwd, { recursive: true });

  const address = `--host 0.0.0.0 --port ${probe.port}`;
  expect(args.join(' ')).toContain(address);
  const port = await freePort();
  const ownArgs = under(root, args.join(' ')).replace(address, `--host ${LOOPBACK} --port ${port}`).split(' ');
  const PATH = [join(image.root, 'usr/local/bin'), dirname(NODE)].join(delimiter);
  const variables = Object.entries({ PATH, HOME: root, ...image.env, ...env }).map((entry) => entry.join('='));

  const url = `http://${LOOPBACK}:${port}`;
  const logFile = join(root, 'log');
  const server = new Server({
    command: 'env',
    args: ['-i', '-C', cwd, ...variables, ...image.entrypoint.map((word) => under(image.root, word)), ...ownArgs],
    port,
    logFile,
    isReady: () =>
      fetch(url + probe.readyPath).then(
        ({ ok }) => ok,
        () => false,
      ),
  });
  onTestFinished(() => server.stop('SIGKILL'));
  await server.start();
  return { url, root, logFile, server };
}
