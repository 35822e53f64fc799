import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { type ParsedMail, simpleParser } from 'mailparser';
import { SMTPServer } from 'smtp-server';
import { Webhook } from 'standardwebhooks';
import { describe, expect, it, onTestFinished } from 'vitest';
import { send } from '../../../src/adapters/delivery/index.js';
import { fit } from '../../../src/adapters/delivery/wording.js';
import type { Parcel } from '../../../src/runtime/lane.js';
import type { TargetInput } from '../../../streams/alerts/target.js';
import { AlertingRig, finding, SIGNING_SECRET, target } from '../../support/alerting.js';
import { startReceiver } from '../../support/receiver.js';

const NEVER = new AbortController().signal;
const FAMILY = '👩‍👩‍👧';

/** The page, acknowledgement and closing of a crack on `member`. */
function notices(member = 'diagonal D4') {
  const rig = new AlertingRig(undefined, { gauges: { SG07: { member } } });
  rig.find(finding('crack'));
  rig.act('acknowledge');
  rig.act('close');
  return rig.deliveries;
}

function withText(text: string): Parcel {
  const [{ id, notice }] = notices();
  if (!notice.alert) throw new Error('expected an alert');
  return { id, notice: { ...notice, alert: { ...notice.alert, title: text, text } } };
}

async function posted(fields: Partial<TargetInput>, ...parcels: Parcel[]) {
  const { url, requests } = await startReceiver();
  for (const parcel of parcels) {
    expect(await send(target('t', { ...fields, url } as TargetInput), parcel, NEVER)).toMatchObject({
      outcome: 'delivered',
    });
  }
  return requests.map((request) => ({ ...request, json: JSON.parse(request.body) }));
}

describe('formats', () => {
  it('generic is verified by the standardwebhooks package, with the same id and body on a retry', async () => {
    const [opened] = notices('Träger µ');
    const [first, second] = await posted({ authorization: 'Bearer abc' }, opened, opened);
    const payload = new Webhook(SIGNING_SECRET).verify(first.body, first.headers as Record<string, string>);
    expect(payload).toMatchObject({ type: 'alert.opened', data: { alert: { kind: 'crack', channel: 'SG07' } } });
    expect(second).toMatchObject({
      body: first.body,
      headers: { 'webhook-id': opened.id, authorization: 'Bearer abc' },
    });
  });

  it('PagerDuty gets trigger, acknowledge and resolve under one key', async () => {
    const parcels = notices();
    const events = await posted({ format: 'pagerduty', secret: 'key' }, ...parcels);
    expect(events.map(({ json }) => [json.routing_key, json.dedup_key, json.event_action])).toEqual(
      ['trigger', 'acknowledge', 'resolve'].map((action) => ['key', `${parcels[0].notice.alert?.id}/0`, action]),
    );
  });

  it('PagerDuty gets a new incident when an acknowledged crack grows, before the old one is resolved', async () => {
    const rig = new AlertingRig();
    rig.find(finding('crack'));
    rig.act('acknowledge');
    rig.find(finding('crack', { updatedS: 1, severed: true }));
    const events = await posted({ format: 'pagerduty', secret: 'key' }, ...rig.deliveries);
    const actions = events.map(({ json }) => `${json.event_action} ${json.dedup_key.at(-1)}`);
    expect(actions).toEqual(['trigger 0', 'acknowledge 0', 'trigger 1', 'resolve 0']);
  });

  it('Slack gets names as text, never as mentions or links', async () => {
    const [{ body }] = await posted({ format: 'slack' }, notices('<!channel> & co')[0]);
    expect(body).toContain('&lt;!channel&gt; &amp; co');
    expect(body).not.toContain('<');
  });

  it("cuts a long summary to each receiver's limit", async () => {
    const long = withText(`${FAMILY}&`.repeat(5000));
    const [pagerDuty] = await posted({ format: 'pagerduty', secret: 'key' }, long);
    expect(pagerDuty.json.payload.summary.length).toBeLessThanOrEqual(1024);
    expect(pagerDuty.json.payload.summary).toMatch(new RegExp(`(${FAMILY}|&)…$`));
    const [slack] = await posted({ format: 'slack' }, long);
    expect(slack.json.blocks[0].text.text.length).toBeLessThanOrEqual(150);
    expect(slack.json.blocks[1].text.text.length).toBeLessThanOrEqual(3000);
    const [teams] = await posted({ format: 'teams' }, withText('\u0001'.repeat(50_000)));
    expect(teams.json.attachments[0].content.type).toBe('AdaptiveCard');
    expect(Buffer.byteLength(teams.body)).toBeLessThan(28_000);
  });

  it('never cuts inside a character or an escape', () => {
    expect(fit(FAMILY.repeat(3), 38)).toBe(`${FAMILY}…`);
    expect(fit('a&&', 10, (text) => text.replaceAll('&', '&amp;'))).toBe('a&amp;…');
  });

  it.each([
    {},
    { format: 'slack' },
    { format: 'teams' },
    { format: 'alertmanager' },
    { format: 'pagerduty', secret: 'k' },
  ] as const)('a test to %o says that it is one', async (fields) => {
    const [{ body }] = await posted(fields, { id: 'id', notice: { event: 'test', by: 'ada', atMs: 0 } });
    expect(body).toContain('test');
  });
});

describe('answers', () => {
  it.each([
    [{}, 204, {}, { outcome: 'delivered' }],
    [{}, 400, {}, { outcome: 'failed' }],
    [{ format: 'pagerduty', secret: 'key' }, 400, {}, { outcome: 'rejected' }],
    [{}, 410, {}, { outcome: 'rejected', gone: true }],
    [{}, 307, { location: '/elsewhere' }, { outcome: 'failed' }],
    [{}, 429, { 'retry-after': '7' }, { outcome: 'failed', retryAfterMs: 7000 }],
    [{}, 503, { 'retry-after': 'Fri, 01 Jan 2100 00:00:00 GMT' }, { retryAfterMs: 3_600_000 }],
    [{}, 503, { 'retry-after': 'soon' }, { retryAfterMs: undefined }],
  ])('to %o, %i with %o gives %o', async (fields, status, headers, expected) => {
    const { url, requests } = await startReceiver((response) => response.writeHead(status, headers).end());
    expect(await send(target('t', { ...fields, url } as TargetInput), notices()[0], NEVER)).toMatchObject(expected);
    expect(requests).toHaveLength(1);
  });

  it('a receiver that hangs is given up at the deadline', async () => {
    const deadline = new AbortController();
    const { url } = await startReceiver(() => deadline.abort());
    const reply = await send(target('t', { url }), notices()[0], deadline.signal);
    expect(reply).toEqual({ outcome: 'failed', detail: 'no answer in time' });
  });

  it('a broken connection is reported without the URL', async () => {
    const { url } = await startReceiver((response) => response.destroy());
    const reply = await send(target('t', { url: `${url}/hidden` }), notices()[0], NEVER);
    expect(reply).toEqual({ outcome: 'failed', detail: 'ECONNRESET' });
  });
});

describe('email', () => {
  async function startMailServer() {
    const mails: ParsedMail[] = [];
    const logins: string[] = [];
    const server = new SMTPServer({
      disabledCommands: ['STARTTLS'],
      allowInsecureAuth: true,
      disableReverseLookup: true,
      onAuth: ({ username = '', password }, _session, done) => {
        logins.push(username);
        done(password === 'right' ? null : new Error(`bad password ${password}`), { user: username });
      },
      onData: (stream, _session, done) => void simpleParser(stream).then((mail) => done(void mails.push(mail))),
    });
    const listener = server.listen(0, '127.0.0.1');
    await once(listener, 'listening');
    onTestFinished(() => void server.close());
    const { port } = listener.address() as AddressInfo;
    const account = { host: '127.0.0.1', port, user: 'spanwatch', from: 'sw@example.com', to: ['ops@example.com'] };
    const mail = (fields: object, parcel: Parcel) =>
      send(target('t', { format: 'email', ...account, ...fields }), parcel, NEVER);
    return { mails, logins, mail };
  }

  it('arrives, and a line break in a name adds no header', async () => {
    const { mails, mail } = await startMailServer();
    const [opened] = notices('D4\r\nX-Extra: 1');
    expect(await mail({ security: 'none', secret: 'right' }, opened)).toMatchObject({ outcome: 'delivered' });
    expect(mails[0].subject).toContain('[critical] bridge: Possible crack at SG07');
    expect(mails[0].text).toContain('debonding');
    expect(mails[0].messageId).toBe(`<${opened.id}@example.com>`);
    expect(mails[0].headers.has('x-extra')).toBe(false);
  });

  it('reports a refused login without the password', async () => {
    const { mail } = await startMailServer();
    expect(await mail({ security: 'none', secret: 'wrong' }, notices()[0])).toEqual({
      outcome: 'failed',
      detail: 'EAUTH 535',
    });
  });

  it('by default sends no password to a server without TLS', async () => {
    const { logins, mail } = await startMailServer();
    expect(await mail({ secret: 'right' }, notices()[0])).toMatchObject({ outcome: 'failed' });
    expect(logins).toEqual([]);
  });
});
