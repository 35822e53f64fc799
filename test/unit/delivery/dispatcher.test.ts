import { afterEach, beforeEach, expect, it, onTestFinished, vi } from 'vitest';
import { startDispatcher } from '../../../src/runtime/dispatcher.js';
import type { Reply } from '../../../src/runtime/lane.js';
import type { Target } from '../../../streams/alerts/target.js';
import { AlertingRig, finding, target, WALL_MS } from '../../support/alerting.js';

const OK: Reply = { outcome: 'delivered', detail: 'HTTP 200' };
const DOWN: Reply = { outcome: 'failed', detail: 'HTTP 500' };

beforeEach(() => void vi.useFakeTimers({ now: WALL_MS }));
afterEach(() => void vi.useRealTimers());

const pass = (seconds: number) => vi.advanceTimersByTimeAsync(seconds * 1000);

/** `answer` plays the receivers, and hangs by returning nothing. Results take `logLagMs` to come back. */
function dispatch(targets: Target[], answer: (targetId: string) => Reply | undefined, logLagMs = 10) {
  const rig = new AlertingRig(targets);
  const sent: string[] = [];
  const log = { writable: true, failures: 0 };
  const dispatcher = startDispatcher({
    owned: () => [rig.state],
    targets: () => rig.targets,
    send: ({ id }, { notice }, signal) => {
      sent.push(`${id} ${notice.event} ${notice.alert?.kind ?? ''}`.trim());
      const reply = answer(id);
      return new Promise((resolve) => (reply ? resolve(reply) : signal.addEventListener('abort', () => resolve(DOWN))));
    },
    record: async (_structure, input) => {
      if (!log.writable) throw new Error('disk full');
      setTimeout(() => rig.input(input), logLagMs);
    },
    logger: { warn: () => {} },
    onFailure: () => log.failures++,
  });
  onTestFinished(dispatcher.stop);
  return { rig, sent, log };
}

it('sends once while the log cannot be written, and stores the result when it can', async () => {
  const { rig, sent, log } = dispatch([target('ops')], () => OK);
  rig.find(finding('crack'));
  log.writable = false;
  await pass(1800);
  log.writable = true;
  await pass(6);
  expect(log.failures).toBeGreaterThan(0);
  expect(sent).toEqual(['ops opened crack']);
  expect(rig.deliveries[0].status).toBe('delivered');
});

it('sends once while the result is still on its way through the log', async () => {
  const { rig, sent } = dispatch([target('ops')], () => OK, 20_000);
  rig.find(finding('crack'));
  await pass(60);
  expect(sent).toEqual(['ops opened crack']);
  expect(rig.deliveries[0].status).toBe('delivered');
});

it('serves other targets while one hangs, and tries that one again after its deadline', async () => {
  let hanging = true;
  const { rig, sent } = dispatch([target('slow'), target('ops')], (id) => (id === 'slow' && hanging ? undefined : OK));
  rig.find(finding('overload'), finding('crack'));
  await pass(1);
  expect(sent).toEqual(['slow opened crack', 'ops opened crack', 'ops opened overload']);
  hanging = false;
  await pass(20);
  expect(rig.state.pending.size).toBe(0);
});

it('never lets a resolution overtake its page', async () => {
  let failures = 2;
  const { rig, sent } = dispatch([target('ops')], () => (failures-- > 0 ? DOWN : OK));
  rig.find(finding('crack'));
  rig.act('close');
  await pass(10);
  expect(sent).toEqual(['ops opened crack', 'ops opened crack', 'ops opened crack', 'ops closed crack']);
});

it.each([
  { ...DOWN, retryAfterMs: 30_000 },
  { ...OK, paceMs: 30_000 },
])('holds the whole lane after %o', async (reply) => {
  const replies = [reply];
  const { rig, sent } = dispatch([target('ops')], () => replies.shift() ?? OK);
  rig.find(finding('crack'), finding('sag'));
  await pass(29);
  expect(sent).toHaveLength(1);
  await pass(3);
  expect(rig.state.pending.size).toBe(0);
});

it('stops sending after a 410, until a test gets through', async () => {
  const replies: Reply[] = [{ outcome: 'rejected', detail: 'HTTP 410', gone: true }];
  const { rig, sent } = dispatch([target('ops')], () => replies.shift() ?? OK);
  rig.find(finding('crack'), finding('sag'));
  await pass(5);
  expect(rig.deliveries.map(({ status }) => status)).toEqual(['failed', 'failed']);
  rig.command({ action: 'test-target', targetId: 'ops' });
  await pass(1);
  rig.command({ action: 'replay-delivery', deliveryId: rig.deliveries[1].id });
  await pass(1);
  expect(sent).toEqual(['ops opened crack', 'ops test', 'ops opened sag']);
});

it('keeps what a disabled target is owed, and fails what a removed one is', async () => {
  const { rig, sent } = dispatch([target('paused'), target('removed')], () => OK);
  rig.find(finding('crack'));
  rig.targets = [target('paused', { enabled: false })];
  await pass(60);
  expect(rig.deliveries.map(({ status }) => status)).toEqual(['pending', 'failed']);
  rig.targets = [target('paused')];
  await pass(1);
  expect(sent).toEqual(['paused opened crack']);
});

it('sends an open alert to Alertmanager again each minute, and not once it is closed', async () => {
  const { rig, sent } = dispatch([target('am', { format: 'alertmanager', url: 'http://127.0.0.1:1' })], () => OK);
  rig.find(finding('crack'));
  await pass(200);
  expect(sent.filter((each) => each === 'am reminder crack').length).toBeOneOf([3, 4]);
  rig.act('close');
  await pass(200);
  expect(sent.at(-1)).toBe('am closed crack');
  expect(rig.deliveries).toHaveLength(2);
});
