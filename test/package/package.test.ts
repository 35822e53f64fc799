import { readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { VERSION } from '../../src/version.js';
import { copyProject, installerEnv, ROOT, readProjectFile, run } from '../support/project.js';
import { scratchFolder, startService, until } from '../support/service.js';
import { createSite } from '../support/site.js';
import { type NodeMajor, nodeOf } from '../support/tools.js';

const INSTALL_TIMEOUT_MS = 600_000;
const SIZE_LIMIT_BYTES = 150_000_000;
const LIBRARY_EXAMPLE = /## Library\s+```js\n(.*?)```/s.exec(readProjectFile('docs/api.md'))?.[1] ?? '';

const npm = (major: NodeMajor, cwd: string, ...args: string[]) =>
  run('npm', args, { cwd, env: installerEnv(nodeOf(major)) });

/** Each makes something to install from a copy with no build in it. */
const SOURCES = {
  async tarball() {
    const cwd = copyProject('.gitignore');
    symlinkSync(join(ROOT, 'node_modules'), join(cwd, 'node_modules'));
    await npm(20, cwd, 'pack');
    return join(cwd, `spanwatch-${VERSION}.tgz`);
  },
  async git() {
    const cwd = copyProject('.gitignore');
    const author = ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid'];
    for (const args of [['init'], ['add', '.'], [...author, 'commit', '-qm', 'Test']]) await run('git', args, { cwd });
    return `git+file://${cwd}`;
  },
};

describe.each<{ source: keyof typeof SOURCES; majors: NodeMajor[] }>([
  { source: 'tarball', majors: [20, 22] },
  { source: 'git', majors: [24] },
])('installed from a $source, with no compiler', ({ source, majors }) => {
  const cwd = scratchFolder();
  const bin = join(cwd, 'node_modules/.bin/spanwatch');

  beforeAll(async () => {
    writeFileSync(join(cwd, 'package.json'), '{ "type": "module" }');
    await npm(majors[0], cwd, 'install', '--engine-strict', await SOURCES[source]());
    for (const ending of ['js', 'ts']) writeFileSync(join(cwd, `example.${ending}`), LIBRARY_EXAMPLE);
  }, INSTALL_TIMEOUT_MS);

  test('takes under 150 MB of disk', async () => {
    const bytes = 1024 * Number.parseInt((await run('du', ['-sk', 'node_modules'], { cwd })).stdout, 10);
    console.log(`${source}: ${Math.round(bytes / 1e6)} MB`);
    expect(bytes).toBeLessThan(SIZE_LIMIT_BYTES);
  });

  test('has its licence and dashboards', () => {
    expect(readFileSync(join(cwd, 'node_modules/spanwatch/LICENSE'), 'utf8')).toContain('Apache License');
    expect(readdirSync(join(cwd, 'node_modules/spanwatch/dashboards/json'))).toContain('fleet.json');
  });

  test('has types that pass the example, and catch a mistake in it', async () => {
    writeFileSync(join(cwd, 'mistake.ts'), LIBRARY_EXAMPLE.replace('finding.kind', 'finding.kidn'));
    const options = ['--noEmit', '--strict', '--module', 'nodenext', '--types', 'node', 'example.ts', 'mistake.ts'];
    const { stdout } = await run(join(ROOT, 'node_modules/.bin/tsc'), options, { cwd }).catch((error) => error);
    expect(stdout.match(/^\S.*/gm)).toEqual([expect.stringMatching(/^mistake.ts.*'kidn'/)]);
  });

  describe.each(majors)('on Node %i', (major) => {
    const env = { PATH: installerEnv(nodeOf(major)).PATH };
    async function start(command: 'serve' | 'demo') {
      const service = await startService({ command, program: [bin], env });
      onTestFinished(async () => void (await service.stop('SIGKILL')));
      return service;
    }

    test('runs the library example', async () => {
      const { stdout } = await run('node', ['--print', 'process.version'], { env });
      expect(stdout).toMatch(`v${major}.`);
      expect((await run('node', ['example.js'], { cwd, env })).stdout).toMatch(/^crack SG07$/m);
    });

    test('analyzes a file, and writes its report', async () => {
      const folder = scratchFolder();
      writeFileSync(join(folder, 'gauge.csv'), 'SG01\n-2\n1\n-3\n5\n-1\n3\n-4\n4\n-2\n');
      const args = ['analyze', '--rate', '1', '--gate', '0', '--json', '--report', 'report.html', 'gauge.csv'];
      const { channels } = JSON.parse((await run(bin, args, { cwd: folder, env })).stdout);
      expect(Object.fromEntries(channels[0].cycles)).toEqual({ 3: 0.5, 4: 1.5, 6: 0.5, 8: 1, 9: 0.5 });
      expect(readFileSync(join(folder, 'report.html'), 'utf8')).toContain('SG01');
    });

    test('serves its page, and finds a crack and, with its model, a pad', async () => {
      const service = await start('serve');
      await createSite().firstPart(service);
      const { alerts } = await service.get('/alerts');
      expect(alerts.map(({ kind }: { kind: string }) => kind).sort()).toEqual(['crack', 'deflection']);
      const script = /<script[^>]* src="(.+?)"/.exec(await (await fetch(service.url)).text())?.[1];
      expect((await (await fetch(`${service.url}/${script}`)).blob()).type).toContain('javascript');
      expect(await service.stop()).toBe(0);
    });

    test('runs the demo', async () => {
      const service = await start('demo');
      await until(async () => (await service.get('/structures')).structures.length >= 2);
      expect((await service.get('/structures/crane')).settings.simulated).toBe(true);
    });
  });
});
