import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import type { AlertingInput } from '../../../streams/alerts/stage.js';
import { deliveryTarget, maskTarget, restoreSecrets } from '../../../streams/alerts/target.js';
import { findingId } from '../../../streams/model/findings/index.js';
import { ALERT_KINDS } from '../../../streams/model/settings/alerts.js';
import { drive } from '../../../streams/stage.js';
import { pack, unpack } from '../../../streams/state-codec.js';
import { AlertingRig, finding, SIGNING_SECRET, target, WALL_MS } from '../../support/alerting.js';

const FAILED = { outcome: 'failed', detail: 'HTTP 500' } as const;

describe('routing', () => {
  it('goes by structure, category, kind and severity', () => {
    const rig = new AlertingRig([
      target('elsewhere', { routing: { structures: ['crane'] } }),
      target('fitters', { routing: { categories: ['maintenance'] } }),
      target('lifting', { routing: { structures: ['bridge'], kinds: ['overload'] } }),
      target('pager', { routing: { severities: ['critical'] } }),
      target('off', { enabled: false }),
    ]);
    rig.find(finding('silent-logger'), finding('overload'));
    expect(rig.heard()).toEqual(['fitters opened', 'lifting opened']);
    rig.find(finding('overload', { updatedS: 1, loadKg: 12_000 }));
    expect(rig.heard()).toEqual(['lifting worsened', 'pager opened']);
  });

  it('gives a target added later the alerts that nobody has taken up', () => {
    const rig = new AlertingRig([]);
    rig.find(finding('crack'), finding('sag'));
    rig.act('acknowledge');
    rig.targets = [target('new')];
    rig.wait(60);
    expect(rig.deliveries.map(({ notice }) => notice.alert?.kind)).toEqual(['sag']);
  });
});

describe('the outbox', () => {
  it('gives a page the same id when a replay finds its target already there', () => {
    const [original, replayed] = [new AlertingRig([]), new AlertingRig()];
    for (const rig of [original, replayed]) {
      rig.find(finding('crack'), finding('crack', { updatedS: 1 }));
      rig.targets = [target('ops')];
      rig.wait(5);
    }
    expect(replayed.deliveries).toMatchObject([{ id: original.deliveries[0].id }]);
  });

  it('backs off for three days under one id, and can then be replayed', () => {
    const rig = new AlertingRig();
    rig.find(finding('crack'));
    const waitsS: number[] = [];
    while (rig.deliveries[0].status === 'pending') {
      rig.attempt(rig.deliveries[0], FAILED);
      waitsS.push((rig.deliveries[0].nextAttemptMs - rig.nowMs) / 1000);
      rig.nowMs = rig.deliveries[0].nextAttemptMs;
    }
    expect(waitsS.slice(0, 12)).toEqual([1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 600, 600]);
    expect((rig.nowMs - WALL_MS) / 3_600_000).toBeCloseTo(72, 0);
    expect(rig.deliveries[0].attempts).toHaveLength(10);
    rig.command({ action: 'replay-delivery', deliveryId: rig.deliveries[0].id });
    rig.attempt(rig.deliveries[0], FAILED);
    expect(rig.deliveries).toMatchObject([{ status: 'pending', nextAttemptMs: rig.nowMs + 1000 }]);
  });

  it('does not give up because the service itself was down', () => {
    const rig = new AlertingRig();
    rig.find(finding('crack'));
    rig.attempt(rig.deliveries[0], FAILED);
    rig.nowMs += 10 * 86_400_000;
    rig.attempt(rig.deliveries[0], FAILED);
    expect(rig.deliveries[0].status).toBe('pending');
  });

  it('honours Retry-After, and counts a repeated result once', () => {
    const rig = new AlertingRig();
    rig.find(finding('crack'));
    const [queued] = rig.deliveries;
    rig.attempt(queued, { ...FAILED, retryAfterMs: 90_000 });
    expect(rig.attempt(queued, FAILED)).toEqual([]);
    expect(rig.deliveries[0].nextAttemptMs).toBe(rig.nowMs + 90_000);
  });

  it('refuses to replay a page over its resolution', () => {
    const rig = new AlertingRig();
    rig.find(finding('crack'));
    rig.act('close');
    rig.heard();
    const [opened, closed] = rig.deliveries;
    expect(rig.command({ action: 'replay-delivery', deliveryId: opened.id }).refused).toContain(closed.id);
  });

  it('keeps the first and latest notices, and no reminders, for a receiver that is down', () => {
    const rig = new AlertingRig(undefined, { alerts: { remindEveryS: 5 } });
    rig.find(finding('overload'));
    rig.wait(100);
    expect(rig.state.pending.size).toBe(1);
    for (let atS = 1; atS < 50; atS++) {
      rig.act('acknowledge');
      rig.find(finding('overload', { atS }));
    }
    rig.act('close');
    const waiting = [...rig.state.pending.values()].map(({ notice }) => notice.event);
    expect([waiting.length, waiting[0], waiting.at(-1)]).toEqual([8, 'opened', 'closed']);
  });
});

describe('a target', () => {
  it('shows no secret once masked, and can be edited so', () => {
    const targets = [
      target('a', { url: 'https://example.com/hidden?key=hidden', authorization: 'Bearer hidden' }),
      target('b', { format: 'slack', url: 'https://example.com/services/hidden' }),
      target('c', { format: 'pagerduty', secret: 'hidden' }),
      target('d', { format: 'email', host: 'mail', secret: 'hidden', from: 'a@example.com', to: ['b@example.com'] }),
    ];
    const shown = targets.map(maskTarget);
    expect(JSON.stringify(shown)).not.toContain('hidden');
    expect(JSON.stringify(shown)).not.toContain(SIGNING_SECRET);
    expect(shown.map((masked, index) => restoreSecrets(deliveryTarget.parse(masked), targets[index]))).toEqual(targets);
  });

  it('does not take a masked secret along to another server, or from nowhere', () => {
    const stored = target('a', { authorization: 'Bearer hidden' });
    const moved = { ...maskTarget(stored), url: 'https://example.com/hook' };
    expect(() => restoreSecrets(moved, stored)).toThrow(/^secret: this is masked/);
    expect(() => restoreSecrets(maskTarget(stored), undefined)).toThrow(/^url: this is masked/);
  });

  it.each(['not a url', 'ftp://example.com/', 'https://user:password@example.com/'])('refuses the URL %s', (url) => {
    expect(deliveryTarget.safeParse({ id: 'a', format: 'slack', url }).error?.issues).toMatchObject([
      { path: ['url'] },
    ]);
  });
});

describe('any order of inputs', () => {
  const seconds = fc.integer({ min: 0, max: 2 });
  const anyFinding = fc
    .tuple(fc.constantFrom(...ALERT_KINDS), seconds, seconds, fc.boolean())
    .map(([kind, atS, laterS, active]) => finding(kind, { atS, updatedS: atS + laterS, active }));
  const move = fc.record({
    found: anyFinding,
    verb: fc.constantFrom('find', 'find', 'find', 'tick', 'acknowledge', 'close', 'shelve', 'maintain'),
  });
  const log = fc.array(move, { maxLength: 60, size: 'max' }).map((moves) =>
    moves.map(({ found, verb }, index): AlertingInput => {
      const atMs = WALL_MS + index * 600_000;
      const command = { type: 'command', issued: { id: `${index}`, by: 'ada', atMs } } as const;
      if (verb === 'find') return { type: 'finding', finding: found };
      if (verb === 'tick') return { type: 'tick', nowMs: atMs };
      const toMs = atMs + 3_600_000;
      if (verb === 'maintain') {
        return { ...command, action: 'start-maintenance', window: { fromMs: atMs, toMs, kinds: [...ALERT_KINDS] } };
      }
      return { ...command, action: verb, alertId: findingId('bridge', found), untilMs: toMs };
    }),
  );
  const runs = { seed: 6, numRuns: 60 };

  it('gives the same output when the state is saved and restored between every two', () => {
    fc.assert(
      fc.property(log, (inputs) => {
        const rig = new AlertingRig();
        for (const input of inputs) {
          const restored = unpack<typeof rig.state>(pack(rig.state));
          expect(drive(rig.stage.operator(restored))(input)).toEqual(rig.input(input));
        }
      }),
      runs,
    );
  });

  it('leaves no alert unheard, and no receiver believing that a closed one is open', () => {
    fc.assert(
      fc.property(log, (inputs) => {
        const rig = new AlertingRig();
        for (const input of inputs) rig.input(input);
        rig.nowMs += 86_400_000;
        rig.wait(20);
        for (const alert of rig.alerts) {
          const last = rig.deliveries.findLast(({ notice }) => notice.alert?.id === alert.id)?.notice.alert;
          if (last) expect(last.open).toBe(alert.open);
          else if (alert.category === 'structural') expect(alert.timeline.some(({ by }) => by)).toBe(true);
          else expect(alert.state).not.toBe('unacknowledged');
        }
      }),
      runs,
    );
  });
});
