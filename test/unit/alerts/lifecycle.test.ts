import { describe, expect, it } from 'vitest';
import { MAINTENANCE_KINDS } from '../../../streams/alerts/policy.js';
import { findingId } from '../../../streams/model/findings/index.js';
import { structureSettings } from '../../../streams/model/settings/index.js';
import { AlertingRig, finding, SAMPLE_MS, target } from '../../support/alerting.js';

const HOUR_S = 3600;

describe('a structural alert', () => {
  it('opens at sample time, pages once, and follows acknowledge and close', () => {
    const rig = new AlertingRig();
    rig.find(finding('crack'));
    const id = findingId('bridge', finding('crack'));
    expect(rig.alerts).toMatchObject([
      { id, state: 'unacknowledged', severity: 'critical', channel: 'SG07', change: -0.11, atMs: SAMPLE_MS },
    ]);
    expect(rig.command({ action: 'acknowledge', alertId: id }, 'climber booked')).toMatchObject({
      by: 'ada',
      target: id,
      before: { state: 'unacknowledged' },
      after: { state: 'acknowledged' },
    });
    rig.wait(10 * HOUR_S);
    rig.act('close');
    expect(rig.heard()).toEqual(['ops opened', 'ops acknowledged', 'ops closed']);
    expect(rig.alerts[0].timeline[1]).toMatchObject({ event: 'acknowledged', by: 'ada', comment: 'climber booked' });
    const points = rig.outputs.flatMap((output) => (output.type === 'point' ? (output.point.fields.open ?? []) : []));
    expect(points).toEqual([1, 0]);
  });

  it('stays open when its finding ends, the link drops or a threshold is edited', () => {
    const rig = new AlertingRig();
    rig.find(
      finding('crack'),
      finding('silent-logger', { atS: 10 }),
      finding('crack', { updatedS: 20, active: false }),
    );
    rig.input({ type: 'configure', revision: 1, settings: structureSettings.parse({ crack: { accuracy: 1 } }) });
    rig.wait(600);
    expect(rig.alerts).toMatchObject([
      { kind: 'crack', open: true, active: false, state: 'unacknowledged' },
      { kind: 'silent-logger', open: true, category: 'maintenance' },
    ]);
    expect(rig.heard()).toEqual(['ops opened', 'ops opened']);
  });

  it('ignores repeats and stale versions, also once closed', () => {
    const rig = new AlertingRig();
    const versions = [finding('crack'), finding('crack', { updatedS: 60, change: -0.12 })];
    rig.find(...versions);
    expect(rig.find(...versions)).toEqual([]);
    rig.act('close');
    expect(rig.find(...versions)).toEqual([]);
  });

  it('pages for marked growth, not for routine updates, and measures growth from the last page', () => {
    const rig = new AlertingRig();
    rig.find(finding('crack'));
    rig.act('acknowledge');
    rig.heard();
    rig.find(finding('crack', { updatedS: 1, change: -0.13 }), finding('crack', { updatedS: 2, change: -0.15 }));
    expect(rig.heard()).toEqual([]);
    expect(rig.alerts[0]).toMatchObject({ change: -0.15, state: 'acknowledged' });
    rig.find(finding('crack', { updatedS: 3, change: -0.17 }));
    expect(rig.heard()).toEqual(['ops worsened']);
    expect(rig.alerts[0].state).toBe('unacknowledged');
  });

  it('reopens after closing only when it grows markedly', () => {
    const rig = new AlertingRig();
    rig.find(finding('deflection'));
    rig.act('close');
    rig.find(finding('deflection', { updatedS: 1, sizeMm: -2.4, known: true }));
    expect(rig.alerts[0].state).toBe('closed');
    rig.find(finding('deflection', { updatedS: 2, sizeMm: -3.1, known: true }));
    expect(rig.alerts).toMatchObject([{ state: 'unacknowledged', open: true, sizeMm: -3.1 }]);
    expect(rig.deliveries.at(-1)?.notice.event).toBe('reopened');
  });

  it('gathers repeated overloads, and needs a new acknowledgement for a new one', () => {
    const rig = new AlertingRig();
    rig.find(finding('overload', { loadKg: 10_900 }), finding('overload', { atS: 60 }));
    rig.act('acknowledge');
    rig.find(finding('overload', { atS: 120 }));
    expect(rig.alerts).toMatchObject([{ occurrences: 3, state: 'unacknowledged', severity: 'warning' }]);
    expect(rig.alerts[0].text).toContain('The worst: Overload: 109%');
    rig.find(finding('overload', { atS: 180, loadKg: 11_500 }));
    expect(rig.alerts[0].severity).toBe('critical');
    rig.act('close');
    rig.find(finding('overload', { atS: 240 }));
    expect(rig.alerts).toHaveLength(2);
    expect(rig.heard().join()).toBe('ops opened,ops acknowledged,ops recurred,ops worsened,ops closed,ops opened');
  });

  it('stays closed while passes still show it, however many others come and go', () => {
    const rig = new AlertingRig([]);
    rig.find(finding('deflection'));
    rig.act('close');
    for (let atS = 1; atS <= 400; atS++) {
      rig.find(finding('silent-logger', { atS, active: false }), finding('deflection', { updatedS: atS, known: true }));
    }
    expect(rig.state.open.size).toBe(0);
  });

  it('is never forgotten while open, though closed ones are', () => {
    const rig = new AlertingRig([]);
    rig.find(finding('crack'));
    for (let index = 1; index <= 5100; index++) rig.find(finding('silent-logger', { atS: index, active: false }));
    expect([rig.state.open.size, rig.state.closed.size, rig.state.seen.size]).toEqual([1, 300, 5000]);
    expect(rig.find(finding('crack'))).toEqual([]);
    expect(rig.act('acknowledge').after).toMatchObject({ state: 'acknowledged' });
  });
});

describe('an alert that nobody acknowledges', () => {
  it('escalates once, is repeated, and ends for all who were told', () => {
    const rig = new AlertingRig([target('ops'), target('chief', { routing: { escalatedOnly: true } })]);
    rig.find(finding('crack'));
    rig.wait(1795);
    expect(rig.heard()).toEqual(['ops opened']);
    rig.wait(15);
    expect(rig.heard()).toEqual(['ops escalated', 'chief escalated']);
    rig.wait(4 * HOUR_S + 10);
    expect(rig.heard()).toEqual(['ops reminder', 'chief reminder']);
    rig.act('acknowledge');
    rig.wait(9 * HOUR_S);
    expect(rig.heard()).toEqual(['ops acknowledged', 'chief acknowledged']);
  });

  it('does not count a shutdown before it opened as time waited', () => {
    const rig = new AlertingRig();
    rig.nowMs += 86_400_000;
    rig.find(finding('crack'));
    rig.wait(60);
    expect(rig.heard()).toEqual(['ops opened']);
  });
});

describe('shelving and maintenance', () => {
  it('a shelf expires, and the alert is sent again', () => {
    const rig = new AlertingRig();
    rig.find(finding('crack'));
    rig.command({ action: 'shelve', alertId: rig.alerts[0].id, untilMs: rig.nowMs + 8 * 3_600_000 });
    rig.wait(8 * HOUR_S - 5);
    expect(rig.alerts[0].state).toBe('shelved');
    expect(rig.heard()).toEqual(['ops opened', 'ops shelved']);
    rig.wait(5);
    expect(rig.alerts[0].state).toBe('unacknowledged');
    expect(rig.heard()).toEqual(['ops unshelved']);
  });

  it('a severed member breaks through a shelf', () => {
    const rig = new AlertingRig();
    rig.find(finding('crack'));
    rig.command({ action: 'shelve', alertId: rig.alerts[0].id, untilMs: rig.nowMs + 3_600_000 });
    rig.find(finding('crack', { updatedS: 5, severed: true }));
    expect(rig.heard().at(-1)).toBe('ops worsened');
  });

  it('a window holds only what it names, and sends it when it ends', () => {
    const rig = new AlertingRig();
    const window = { fromMs: rig.nowMs, toMs: rig.nowMs + 600_000, kinds: ['crack' as const], channels: ['SG07'] };
    rig.command({ action: 'start-maintenance', window });
    rig.find(finding('crack'), finding('crack', { channel: 'SG08' }), finding('strain-limit'));
    rig.find(finding('crack', { updatedS: 9, active: false }));
    expect(rig.alerts.map(({ state }) => state)).toEqual(['out-of-service', 'unacknowledged', 'unacknowledged']);
    expect(rig.heard()).toHaveLength(2);
    rig.wait(600);
    expect(rig.heard()).toEqual(['ops opened']);
    expect(rig.stage.report(rig.state).maintenance).toEqual([]);
  });

  it('a fault that comes and goes within a window is listed, and pages nobody', () => {
    const rig = new AlertingRig();
    const window = { fromMs: rig.nowMs, toMs: rig.nowMs + 3_600_000, kinds: [...MAINTENANCE_KINDS] };
    const { id } = rig.command({ action: 'start-maintenance', window });
    rig.find(finding('sensor-fault'), finding('sensor-fault', { updatedS: 60, active: false }));
    rig.command({ action: 'end-maintenance', windowId: id });
    rig.wait(60);
    expect(rig.alerts).toMatchObject([{ state: 'returned-unacknowledged' }]);
    expect(rig.heard()).toEqual([]);
  });
});

describe('sensor and link alerts', () => {
  const gauges = Array.from({ length: 24 }, (_, index) => `SG${index}`);
  const missing = gauges.map((channel) => finding('sensor-fault', { channel, fault: 'missing' }));

  it('clears when data returns at the very time that the silence alarm fires', () => {
    const rig = new AlertingRig();
    rig.find(finding('silent-logger'), finding('silent-logger', { active: false }), finding('silent-logger'));
    expect(rig.alerts).toMatchObject([{ open: false, state: 'returned-unacknowledged' }]);
    expect(rig.heard()).toEqual(['ops opened', 'ops returned']);
    expect(rig.act('acknowledge').after).toMatchObject({ state: 'closed' });
  });

  it('pages once for 24 gauges that fail together, and closes them together', () => {
    const rig = new AlertingRig();
    rig.find(...missing);
    rig.wait(60);
    expect(rig.heard()).toEqual(['ops opened']);
    expect(rig.deliveries[0].notice.alert?.text).toContain('and 15 more failed in the same way');
    expect(rig.alerts.filter(({ state }) => state === 'suppressed')).toHaveLength(23);
    rig.act('close');
    rig.wait(60);
    expect(rig.heard()).toEqual(['ops closed']);
    expect(rig.state.open.size).toBe(0);
  });

  it('sends a suppressed fault that outlasts the silent logger', () => {
    const rig = new AlertingRig();
    rig.find(...missing, finding('silent-logger', { channels: gauges }));
    rig.wait(60);
    rig.find(finding('silent-logger', { channels: gauges, updatedS: 99, active: false }));
    rig.find(...missing.slice(0, -1).map((fault) => ({ ...fault, active: false })));
    rig.wait(600);
    const sent = rig.deliveries.map(({ notice }) => `${notice.event} ${notice.alert?.channel ?? 'logger'}`);
    expect(sent).toEqual(['opened logger', 'returned logger', 'opened SG23']);
  });

  it('sends a fault that came and went within one upload, and reopens it on a relapse', () => {
    const rig = new AlertingRig();
    rig.find(finding('sensor-fault'), finding('sensor-fault', { updatedS: 900, active: false }));
    rig.wait(30);
    expect(rig.heard()).toEqual(['ops opened', 'ops returned']);
    rig.find(finding('sensor-fault', { updatedS: 4000 }));
    rig.wait(30);
    expect(rig.heard()).toEqual(['ops reopened']);
    expect(rig.alerts).toHaveLength(1);
  });

  it('pages again when an acknowledged noisy gauge stops responding', () => {
    const rig = new AlertingRig();
    rig.find(finding('sensor-fault', { fault: 'noisy' }));
    rig.wait(30);
    rig.act('acknowledge');
    rig.find(finding('sensor-fault', { updatedS: 60, fault: 'dead' }));
    rig.wait(30);
    expect(rig.heard()).toEqual(['ops opened', 'ops acknowledged', 'ops worsened']);
  });
});

describe('commands', () => {
  it('are refused, with the reason, when they cannot apply', () => {
    const rig = new AlertingRig();
    rig.find(finding('crack'));
    const alertId = rig.alerts[0].id;
    const refusals = [
      rig.command({ action: 'close', alertId: 'nope' }),
      rig.act('unshelve'),
      rig.command({ action: 'shelve', alertId, untilMs: rig.nowMs }),
      rig.command({ action: 'end-maintenance', windowId: 'nope' }),
      rig.command({ action: 'replay-delivery', deliveryId: 'nope' }),
      rig.act('acknowledge') && rig.act('acknowledge'),
      rig.act('close') && rig.act('close'),
    ];
    const reasons = [
      /unknown/,
      /not shelved/,
      /expired/,
      /unknown/,
      /not among/,
      /already ack.* by ada/,
      /already closed/,
    ];
    expect(refusals.map(({ refused }) => refused)).toEqual(reasons.map((reason) => expect.stringMatching(reason)));
  });

  it('apply once when the log repeats them', () => {
    const rig = new AlertingRig();
    rig.find(finding('crack'));
    const issued = { id: 'once', by: 'ada', atMs: rig.nowMs };
    const command = { type: 'command', action: 'acknowledge', alertId: rig.alerts[0].id, issued } as const;
    rig.input(command);
    rig.find(finding('crack', { updatedS: 1, change: -0.5 }));
    expect(rig.input(command)).toEqual([]);
    expect(rig.alerts[0].state).toBe('unacknowledged');
  });
});
