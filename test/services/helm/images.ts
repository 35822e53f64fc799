import { cpSync, mkdirSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { copyProject, installerEnv, readProjectFile, run } from '../../support/project.js';
import { scratchFolder } from '../../support/service.js';
import { nodeOf } from '../../support/tools.js';

/** The Node of the base image. */
export const NODE = nodeOf(24);

/** A stage of the Dockerfile, in a folder that stands for its file system. */
export interface Image {
  root: string;
  workdir: string;
  env: Record<string, string>;
  user?: string;
  entrypoint: string[];
  cmd: string[];
}

/** Moves every absolute path in a text under a folder. */
export function under(root: string, text: string) {
  return text.replaceAll(/(?<=^|\s)\/(?=\w)/g, `${root}/`);
}

/** Follows the Dockerfile's steps without Docker, with its stages side by side. Gives each stage by its name. */
export async function buildImages() {
  const context = copyProject('.dockerignore');
  const stages = new Map<string, Promise<Image>>();
  for (const text of readProjectFile('Dockerfile')
    .split(/^FROM /m)
    .slice(1)) {
    const [parent, , name] = text.split(/\s/);
    stages.set(name, buildStage(text, stages.get(parent), context, stages));
  }
  return Object.fromEntries(
    await Promise.all(Array.from(stages, async ([name, image]) => [name, await image] as const)),
  );
}

/** It knows only the instructions that our Dockerfile uses. */
async function buildStage(
  text: string,
  parent: Promise<Image> | undefined,
  context: string,
  stages: Map<string, Promise<Image>>,
) {
  const image: Image = { workdir: '/', env: {}, entrypoint: [], cmd: [], ...(await parent), root: scratchFolder() };
  mkdirSync(join(image.root, 'usr/local/bin'), { recursive: true });
  const steps: Record<string, (text: string) => unknown> = {
    WORKDIR(path) {
      image.workdir = path;
      mkdirSync(join(image.root, path), { recursive: true });
    },
    async COPY(line) {
      const from = (await stages.get(/--from=(\S+)/.exec(line)?.[1] ?? ''))?.root ?? context;
      const paths = line.split(' ').filter((word) => !word.startsWith('--'));
      const [target] = paths.splice(-1);
      const to = join(image.root, resolve(image.workdir, target));
      for (const path of paths.map((own) => join(from, own))) {
        const intoFolder = target.endsWith('/') && statSync(path).isFile();
        cpSync(path, intoFolder ? join(to, basename(path)) : to, { recursive: true, verbatimSymlinks: true });
      }
    },
    RUN: (command) =>
      run('sh', ['-c', under(image.root, command)], {
        cwd: join(image.root, image.workdir),
        env: { ...installerEnv(NODE), ...image.env },
      }),
    ENV: (pair) => (image.env = { ...image.env, ...Object.fromEntries([pair.split('=')]) }),
    USER: (user) => (image.user = user),
    ENTRYPOINT: (json) => (image.entrypoint = JSON.parse(json)),
    CMD: (json) => (image.cmd = JSON.parse(json)),
    EXPOSE: () => undefined,
  };
  for (const [, instruction, rest] of text.matchAll(/^([A-Z]+) (.*)$/gm)) await steps[instruction](rest);
  return image;
}
