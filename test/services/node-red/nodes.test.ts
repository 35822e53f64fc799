import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startReceiver } from '../../support/receiver.js';
import { ADMIN_TOKEN, type RunningService, startService, until } from '../../support/service.js';
import { openEditor } from './editor.js';
import { type NodeRed, sendStrain, startNodeRed, strainPayload } from './node-red.js';

const POLL = { timeout: 60_000 };
const TYPES = ['acknowledge', 'alerts', 'baseline', 'connection', 'results', 'send', 'thresholds'].map(
  (name) => `spanwatch-${name}`,
);
const OPERATOR = expect.stringMatching(/^node-red-/);

let service: RunningService;
let nodeRed: NodeRed;

async function stopBoth() {
  await nodeRed?.stop();
  await service.stop();
}

async function auditOf(structure: string) {
  return (await service.get(`/audit?structure=${structure}`)).entries.reverse();
}

describe.each([4, 5] as const)('the editor of Node-RED %d', (major) => {
  beforeAll(async () => {
    service = await startService({ config: { structures: { bridge: { name: '<b>Old</b> bridge' } } } });
    await sendStrain(service, 'bridge', 0);
    nodeRed = await startNodeRed(service, major);
  });
  afterAll(stopBoth);

  test('loads the packed nodes, behind a login on loopback', async () => {
    expect(nodeRed.output()).toContain(`Node-RED version: v${major}.`);
    const sets = await (await nodeRed.admin('GET', '/nodes')).json();
    const ours = sets.find(({ module }: { module: string }) => module === 'node-red-contrib-spanwatch');
    expect([ours.err, ours.types.sort()]).toEqual([undefined, TYPES]);
    expect(nodeRed.url).toMatch(/^http:\/\/127\.0\.0\.1:/);
    for (const path of ['/flows', '/spanwatch/spanwatch-demo/choices', '/an-http-in-node']) {
      expect((await fetch(nodeRed.url + path)).status).toBe(401);
    }
  });

  test('lowers a threshold, and the alert reaches the flow and a webhook and is acknowledged', async () => {
    const receiver = await startReceiver();
    const secret = `whsec_${Buffer.alloc(24, 1).toString('base64')}`;
    await service.post('/targets', { id: 'hook', format: 'generic', url: receiver.url, secret });
    const { page, errors, foreignRequests, showTab, press, status, edit, choices } = await openEditor(nodeRed);

    await showTab('Tuning');
    await edit('tuning-set');
    await expect.poll(() => choices('structure'), POLL).toEqual(['', '<b>Old</b> bridge (bridge)']);
    await expect.poll(() => choices('gauge'), POLL).toEqual(['', 'SG01', 'SG02', 'SG03']);
    await page.selectOption('#spanwatch-gauge-choices', 'SG01');
    await page.click('#node-dialog-ok');
    await page.click('#red-ui-header-button-deploy');
    await page.getByText('Successfully deployed').waitFor();

    await press('tuning-try');
    await expect.poll(() => status('tuning-preview'), POLL).toBe('alerts: 0 as set, 1 as proposed');
    await press('tuning-lower');
    await expect.poll(() => status('tuning-set'), POLL).toBe('20, revision 1');
    await showTab('Routing');
    await sendStrain(service, 'bridge', 1);
    await expect.poll(() => status('routing-alerts'), POLL).toMatch(/^unacknowledged: .*SG01/);
    const [alert] = (await service.get('/alerts')).alerts;
    await expect
      .poll(() => page.locator('.red-ui-debug-msg', { hasText: 'Engineer' }).allTextContents(), POLL)
      .toEqual([expect.stringContaining('SG01')]);
    await until(() => receiver.requests.some(({ body }) => body.includes(alert.id)));

    await press('routing-take');
    await expect.poll(() => status('routing-acknowledge'), POLL).toMatch(/^acknowledged: /);
    expect(await auditOf('bridge')).toMatchObject([
      { action: 'settings.change', by: OPERATOR, after: { gauges: { SG01: { strainLimitMicrostrain: 20 } } } },
      { action: 'acknowledge', by: OPERATOR, target: alert.id, comment: 'Taken up in Node-RED' },
    ]);
    expect([errors, foreignRequests]).toEqual([[], []]);
  });
});

describe('flows', () => {
  beforeAll(async () => {
    service = await startService();
    nodeRed = await startNodeRed(service, 4);
  });
  afterAll(stopBoth);

  /** Deploys one node, with what it sends and what it throws posted to a receiver. */
  async function flowWith(type: string, config: object, token?: string) {
    const receiver = await startReceiver();
    // Node-RED takes a node with no position for a config node.
    const placed = { z: 'tab', x: 0, y: 0 };
    const id = `${type}-${new URL(receiver.url).port}`;
    const credentials = { token: token ?? ADMIN_TOKEN };
    const frame = [
      { id: placed.z, type: 'tab' },
      { id: 'service', type: 'spanwatch-connection', url: service.url, credentials },
      { id: 'in', ...placed, type: 'inject', props: [], wires: [[id]] },
      { id: 'catch', ...placed, type: 'catch', scope: [id], wires: [['wrap']] },
      { id: 'wrap', ...placed, type: 'function', func: 'return { payload: msg };', outputs: 1, wires: [['out']] },
      { id: 'out', ...placed, type: 'http request', method: 'POST', url: receiver.url, wires: [[]] },
    ];
    const deploy = (changes: object = {}) =>
      nodeRed.deploy([
        ...frame,
        {
          id,
          ...placed,
          type: `spanwatch-${type}`,
          connection: 'service',
          structure: '',
          ...config,
          ...changes,
          wires: [['wrap']],
        },
      ]);
    const messages = () => receiver.requests.map(({ body }) => JSON.parse(body));
    const inject = (msg: object) => {
      const props = Object.entries(msg).map(([p, value]) => ({ p, v: JSON.stringify(value), vt: 'json' }));
      return nodeRed.admin('POST', '/inject/in', { __user_inject_props__: props });
    };
    const ask = async (msg: object) => {
      const count = messages().length;
      await inject(msg);
      return until(() => messages()[count]);
    };
    await deploy();
    return { id, deploy, messages, inject, ask };
  }

  async function raiseAlert(structure: string) {
    await service.call('PATCH', `/structures/${structure}/settings`, { patch: { strainLimitMicrostrain: 50 } });
    await sendStrain(service, structure, 0);
    return until(async () => (await service.get(`/alerts?structure=${structure}`)).alerts[0]?.id);
  }

  test("a slider that sends twice is one change, and the service's value stands after a redeploy", async () => {
    const flow = await flowWith('thresholds', { structure: 'slider', action: 'set', setting: 'crack.accuracy' });
    expect(await flow.ask({ payload: 0.7 })).toMatchObject({ payload: 0.7, revision: 0 });
    await Promise.all([flow.inject({ payload: 0.8 }), flow.inject({ payload: 0.8 })]);
    await until(() => flow.messages().length === 3);
    expect(await auditOf('slider')).toMatchObject([{ after: { crack: { accuracy: 0.8 } } }]);

    await service.call('PATCH', '/structures/slider/settings', { patch: { crack: { accuracy: 0.9 } } });
    await flow.deploy();
    await flow.deploy({ action: 'get' });
    expect(await flow.ask({ gauge: 'SG.1' })).toMatchObject({ payload: 0.9, revision: 2 });
    await flow.deploy({ action: 'rollback' });
    expect(await flow.ask({ payload: 1, comment: 'Too lax' })).toMatchObject({ payload: 0.8, revision: 3 });
    expect((await auditOf('slider')).at(-1)).toMatchObject({ comment: 'Too lax' });
  });

  test('a refusal goes to Catch with its reason, and the node goes on', async () => {
    const flow = await flowWith('thresholds', { action: 'set', setting: 'crack.accuracy' });
    const reason = async (msg: object) => (await flow.ask(msg)).error?.message;
    expect(await flow.ask({ structure: 'bad', payload: 7 })).toMatchObject({
      payload: 7,
      error: { message: expect.stringContaining('crack.accuracy') },
    });
    expect(await reason({ structure: 'bad' })).toContain('msg.payload');
    expect(await reason({ payload: 0.8 })).toContain('msg.structure');
    expect(await reason({ structure: '..', payload: 0.8 })).toContain('msg.structure');
    expect(await auditOf('bad')).toEqual([]);
    expect(await reason({ structure: 'bad', payload: 0.8 })).toBeUndefined();
  });

  test('sends strain and a pass, and controls the baseline', async () => {
    const send = await flowWith('send', { data: 'strain' });
    expect(await send.ask({ structure: 'sent', payload: strainPayload(0) })).toMatchObject({
      payload: { samples: 300 },
    });
    await send.deploy({ data: 'passes' });
    const pass = {
      time: '2024-05-01T00:00:00Z',
      spacingM: 0.01,
      deflectionMm: Array.from({ length: 1000 }, (_, i) => Math.sin(i / 318)),
    };
    expect(await send.ask({ structure: 'sent', payload: pass })).toMatchObject({ payload: { points: 1000 } });

    const baseline = await flowWith('baseline', { structure: 'sent', action: 'redo', of: 'strain' });
    expect((await baseline.ask({ comment: 'Repaired' })).error).toBeUndefined();
    expect(await auditOf('sent')).toMatchObject([{ action: 'baseline.redo', comment: 'Repaired' }]);
  });

  test('shelves, unshelves and closes an alert, but not one of another structure', async () => {
    const alertId = await raiseAlert('shelf');
    const flow = await flowWith('acknowledge', { action: 'shelve', shelveHours: '2' });
    const { payload } = await flow.ask({ alertId });
    expect([payload.state, Math.round((payload.shelvedUntilMs - Date.now()) / 3_600_000)]).toEqual(['shelved', 2]);
    await flow.deploy({ action: 'unshelve' });
    expect((await flow.ask({ alertId })).payload.state).toBe('unacknowledged');
    await flow.deploy({ action: 'close', structure: 'other' });
    expect((await flow.ask({ alertId })).error.message).toContain('shelf');
    await flow.deploy({ action: 'close', structure: 'shelf' });
    expect((await flow.ask({ alertId })).payload.state).toBe('closed');
  });

  test('gives live results, and reports a token that is refused', async () => {
    const flow = await flowWith('results', { structure: 'live' });
    let index = 0;
    await until(async () => {
      await sendStrain(service, 'live', index++);
      return flow.messages()[0];
    });
    expect(flow.messages()[0]).toMatchObject({ structure: 'live', payload: { status: expect.any(String) } });
    const refused = await flowWith('results', {}, 'not-a-token');
    expect((await until(() => refused.messages()[0])).error.message).toContain('valid token');
  });

  test('misses no alert across redeploys and restarts of either side', async () => {
    const [open, closed] = [await raiseAlert('earlier'), await raiseAlert('history')];
    await service.post(`/alerts/${closed}/close`);
    const flow = await flowWith('alerts', { when: 'change' });
    const seen = (id: string, state = 'unacknowledged') =>
      flow.messages().filter(({ alertId, payload }) => alertId === id && payload.state === state).length;
    const settled = async () =>
      (await (await nodeRed.admin('GET', `/context/node/${flow.id}`)).text()).includes('cursor');
    await until(() => seen(open));
    await until(settled);

    await flow.deploy({ d: true });
    const whileDisabled = await raiseAlert('disabled');
    await service.post(`/alerts/${whileDisabled}/close`);
    await flow.deploy();
    await until(() => seen(whileDisabled, 'closed'));

    const raised = [];
    for (let round = 0; round < 5; round++)
      raised.push((await Promise.all([raiseAlert(`busy${round}`), flow.deploy()]))[0]);
    for (const id of raised) await until(() => seen(id));

    await nodeRed.stop();
    expect((await service.get('/tokens')).tokens).toEqual([]);
    const whileStopped = await raiseAlert('stopped');
    await service.post(`/alerts/${whileStopped}/close`);
    nodeRed = await startNodeRed(service, 4, nodeRed.userDir);
    await until(() => seen(whileStopped, 'closed'));

    await service.stop('SIGKILL');
    await until(() => flow.messages().some(({ error }) => error?.message.includes('no connection')));
    service = await startService({ dataDir: service.dataDir, port: service.port });
    const afterRestart = await raiseAlert('restarted');
    await until(() => seen(afterRestart));
    expect([seen(open), seen(closed, 'closed')]).toEqual([1, 0]);
  });

  test('calls for attention once, and again when the alert comes off the shelf', async () => {
    const flow = await flowWith('alerts', { structure: 'calm', when: 'attention', category: 'structural' });
    const id = await raiseAlert('calm');
    await until(() => flow.messages().length === 1);
    const higher = {
      ...strainPayload(1),
      channels: { ...strainPayload(1).channels, SG01: strainPayload(1).channels.SG01.map((value) => 1.02 * value) },
    };
    await service.post('/structures/calm/strain', higher);
    await service.post('/structures/calm/flush');
    await until(async () => Math.abs((await service.get(`/alerts/${id}`)).finding.peakMicrostrain) > 101);
    await service.post(`/alerts/${id}/shelve`, { durationS: 600 });
    await service.post(`/alerts/${id}/unshelve`);
    const events = () => flow.messages().map(({ payload }) => payload.timeline.at(-1).event);
    await until(() => events().includes('unshelved'));
    expect(events()).toEqual(['opened', 'unshelved']);
  });

  test('holds data while the service is away', async () => {
    const flow = await flowWith('send', { structure: 'held', data: 'strain' });
    await service.stop();
    await flow.inject({ payload: strainPayload(0) });
    await sleep(500);
    service = await startService({ dataDir: service.dataDir, port: service.port });
    expect(await until(() => flow.messages()[0])).toMatchObject({ payload: { samples: 300 } });
  });
});
