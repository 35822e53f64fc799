import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, it, onTestFinished } from 'vitest';
import { send } from '../../../src/adapters/delivery/index.js';
import { startDispatcher } from '../../../src/runtime/dispatcher.js';
import { AlertingRig, finding, target } from '../../support/alerting.js';
import { startReceiver } from '../../support/receiver.js';
import { findProgram } from '../../support/tools.js';

const PATIENCE = { timeout: 100_000, interval: 200 };

/** An Alertmanager that forgets, within a second, any alert that does not say when it ends. */
async function startAlertmanager(receiverUrl: string, address = '127.0.0.1:0') {
  const folder = mkdtempSync(join(tmpdir(), 'spanwatch-alertmanager-'));
  const config = {
    global: { resolve_timeout: '1s' },
    route: { receiver: 'hook', group_by: ['...'], group_wait: '0s', group_interval: '1s' },
    receivers: [{ name: 'hook', webhook_configs: [{ url: receiverUrl }] }],
  };
  writeFileSync(join(folder, 'config.yml'), JSON.stringify(config));
  const child = spawn(findProgram('prometheus-alertmanager') ?? 'alertmanager', [
    `--config.file=${join(folder, 'config.yml')}`,
    `--storage.path=${folder}`,
    `--web.listen-address=${address}`,
    '--cluster.listen-address=',
  ]);
  const exited = once(child, 'exit');
  const stop = async () => {
    child.kill('SIGKILL');
    await exited;
    rmSync(folder, { recursive: true, force: true });
  };
  onTestFinished(stop);
  for await (const line of createInterface(child.stderr)) {
    const listening = /Listening on.*address=(\S+)/.exec(line)?.[1];
    if (listening) return { address: listening, stop };
  }
  throw new Error('Alertmanager did not start');
}

it('accepts an alert, keeps it firing through its own restart, and resolves it on closing', async () => {
  const receiver = await startReceiver();
  const first = await startAlertmanager(receiver.url);
  const url = `http://${first.address}`;
  const rig = new AlertingRig([target('am', { format: 'alertmanager', url })]);
  const dispatcher = startDispatcher({
    owned: () => [rig.state],
    targets: () => rig.targets,
    send,
    record: async (_structure, input) => void rig.input(input),
    logger: console,
    onFailure: (error) => expect.unreachable(String(error)),
  });
  onTestFinished(dispatcher.stop);
  const firing = async () => {
    const alerts = (await (await fetch(`${url}/api/v2/alerts`)).json()) as { labels: Record<string, string> }[];
    return alerts.map(({ labels }) => `${labels.kind} ${labels.severity}`);
  };
  const notified = () =>
    receiver.requests.map(({ body }) => JSON.parse(body)).map((each) => `${each.status} ${each.commonLabels.severity}`);

  rig.find(finding('overload'));
  await expect.poll(notified, PATIENCE).toEqual(['firing warning']);
  rig.find(finding('overload', { updatedS: 5, loadKg: 13_000 }));
  await expect
    .poll(() => notified().sort(), PATIENCE)
    .toEqual(['firing critical', 'firing warning', 'resolved warning']);
  rig.act('acknowledge');
  await expect.poll(() => rig.state.pending.size, PATIENCE).toBe(0);
  expect(await firing()).toEqual(['overload critical']);

  await first.stop();
  await startAlertmanager(receiver.url, first.address);
  await expect.poll(firing, PATIENCE).toEqual(['overload critical']);

  rig.act('close');
  await expect.poll(firing, PATIENCE).toEqual([]);
  rig.command({ action: 'test-target', targetId: 'am' });
  await expect.poll(notified, PATIENCE).toContain('firing info');
});
