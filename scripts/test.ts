// Runs every suite that this machine has the tools for. Arguments go to Vitest.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fieldData, findProgram, python } from '../test/support/tools.js';

const PYTHON_PACKAGES = ['numpy', 'sklearn', 'rainflow', 'fatpack', 'pandas'];

const programs = (...names: string[]): string[] => names.filter((name) => !findProgram(name));
const paths = (...names: string[]): string[] => names.filter((name) => !existsSync(process.env[name] ?? ''));

function pythonPackages(): string[] {
  const { status } = spawnSync(python, ['-c', `import ${PYTHON_PACKAGES.join(', ')}`]);
  return status === 0 ? [] : [`Python with ${PYTHON_PACKAGES.join(', ')}`];
}

/** What each suite needs beyond Node, and does not find here. */
const lacking: Record<string, string[]> = {
  'test/field': existsSync(fieldData) ? [] : ['SPANWATCH_FIELD_DATA'],
  'test/reference': pythonPackages(),
  'test/browser': programs('chromium'),
  'test/browser/field': paths('SPANWATCH_FIELD_DATA'),
  'test/services/kafka': programs('java', 'mvn', 'kcat', 'openssl', 'influxd'),
  'test/services/influx': programs('influxd'),
  'test/services/mqtt': programs('mosquitto', 'openssl'),
  'test/services/tls': programs('openssl'),
  'test/services/alertmanager': programs('prometheus-alertmanager'),
  'test/services/node-red': [...programs('chromium'), ...paths('SPANWATCH_NODE22')],
  'test/services/tfjs-node': paths('SPANWATCH_TFJS_NODE'),
  'test/services/full-disk': programs('prlimit'),
  'test/services/grafana': programs('influxd', 'prometheus', 'promtool'),
  'test/services/helm': [
    ...programs('helm', 'kube-apiserver', 'kubectl', 'etcd', 'docker-compose', 'java', 'mvn', 'openssl', 'influxd'),
    ...paths('SPANWATCH_NODE24'),
  ],
  'test/package': [...programs('git'), ...paths('SPANWATCH_NODE20', 'SPANWATCH_NODE22', 'SPANWATCH_NODE24')],
};

const leftOut = Object.entries(lacking).filter(([, needs]) => needs.length > 0);
const notice = leftOut.map(([suite, needs]) => `Left out ${suite}, which needs ${needs.join(', ')}.`).join('\n');
if (leftOut.length > 0 && process.env.CI === 'true') {
  console.error(`${notice}\nWith CI=true every suite must run.`);
  process.exit(1);
}

const scratch = mkdtempSync(join(tmpdir(), 'spanwatch-test-'));
const excluded = leftOut.flatMap(([suite]) => ['--exclude', `${suite}/**`]);
const vitest = spawnSync(
  process.execPath,
  ['node_modules/vitest/vitest.mjs', 'run', ...excluded, ...process.argv.slice(2)],
  {
    stdio: 'inherit',
    env: { ...process.env, SPANWATCH_SCRATCH: scratch },
  },
);
rmSync(scratch, { recursive: true, force: true });
if (leftOut.length > 0) console.log(notice);
process.exit(vitest.status ?? 1);
