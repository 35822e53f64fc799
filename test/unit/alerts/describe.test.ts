import { expect, it } from 'vitest';
import { describeFinding } from '../../../streams/alerts/describe.js';
import { ALERT_KINDS } from '../../../streams/model/settings/alerts.js';
import { structureSettings } from '../../../streams/model/settings/index.js';
import { finding } from '../../support/alerting.js';

const settings = structureSettings.parse({ gauges: { SG07: { member: 'diagonal D4' }, SG12: { member: 'chord L2' } } });

it('says what changed, where, by how much, and what to inspect', () => {
  expect(describeFinding(finding('crack'), settings)).toEqual({
    title: 'Possible crack at SG07 (diagonal D4): response -11%',
    text:
      'Since about 2020-05-01 11:59:00 UTC, SG07 (diagonal D4) has responded 11% less to load than in the baseline, ' +
      'measured against the other gauges. No other gauge moved, so debonding of the gauge is not excluded. ' +
      "Inspect diagonal D4 and its welds and joints for cracks, and check the gauge's bond.",
  });
});

it('names the neighbours that moved, in place of debonding', () => {
  const { text } = describeFinding(finding('crack', { neighbours: [{ channel: 'SG08', change: 0.04 }] }), settings);
  expect(text).toContain('SG08 +4%');
  expect(text).not.toContain('debonding');
});

it('sends the inspector to the alternatives too, and around a member with no gauge', () => {
  const { text } = describeFinding(finding('crack', { alternatives: ['SG12', 'SG13'], nearby: true }), settings);
  expect(text).toContain('Damage at SG12 (chord L2), SG13 would give much the same readings');
  expect(text).toContain('inspect the members around it');
});

it('says that a gauge with no response may be on a severed member', () => {
  const { text } = describeFinding(finding('sensor-fault', { fault: 'dead' }), settings);
  expect(text).toContain('A severed member is not excluded, so look at chord L2');
});

it.each(ALERT_KINDS)('tells the reader what to do about %s', (kind) => {
  const { title, text } = describeFinding(finding(kind), structureSettings.parse({}));
  expect(text).toMatch(/inspect|check/i);
  expect(`${title} ${text}`).not.toMatch(/undefined|NaN|\bsafe\b/);
});
