import { once } from 'node:events';
import { request } from 'node:http';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { createDeck } from '../../src/simulate/fog/index.js';
import { LIMITS } from '../../streams/model/limits.js';
import { encodeFrame } from '../../streams/model/wire.js';
import { frameOf } from '../support/frames.js';
import { ADMIN_TOKEN, type RunningService, startService, until } from '../support/service.js';
import { passPayloadOf } from '../support/site.js';

let service: RunningService;
let second = 0;
beforeAll(async () => {
  service = await startService({ env: { NODE_OPTIONS: '--max-old-space-size=256' } });
});
afterAll(() => service.stop());

async function expectOthersCarryOn() {
  await service.sendFrame('other', frameOf(1e12 + 1000 * second++, 1, { A: [1] }));
  expect((await service.get('/structures/other')).channels[0].samples).toBe(second);
}

/** Announces a body, and sends none of it. */
function announce(bytes: number) {
  const headers = {
    authorization: `Bearer ${ADMIN_TOKEN}`,
    'content-type': 'application/json',
    'content-length': bytes,
    expect: '100-continue',
  };
  const pending = request(`${service.url}/api/v1/structures/big/strain`, { method: 'POST', headers });
  pending.on('error', () => {}).flushHeaders();
  return pending;
}

const time = '2020-01-01T00:00:00Z';
const zeros = (count: number) => `[${'0,'.repeat(count - 1)}0]`;
const strainJson = (values: string) => `{"startTime":"${time}","sampleRateHz":100,"channels":{"A":${values}}}`;

test.each([
  ['nesting', 'strain', () => '['.repeat(60e6), 'nested'],
  ['objects', 'strain', () => `[${'{},'.repeat(20e6)}{}]`, 'objects'],
  ['readings', 'strain', () => strainJson(zeros(LIMITS.frameReadings + 1)), 'readings'],
  ['numbers', 'strain', () => strainJson(zeros(33e6)), 'numbers'],
  [
    'pass length',
    'passes',
    () => `{"time":"${time}","spacingM":0.001,"deflectionMm":${zeros(LIMITS.passPoints + 1)}}`,
    'points',
  ],
])('past the limit on %s, input is refused and other structures carry on', async (_, route, body, word) => {
  const reply = await service.request('POST', `/structures/big/${route}`, body());
  expect(reply).toMatchObject({ status: 400, body: { error: expect.stringContaining(word) } });
  await expectOthersCarryOn();
});

test('a structure cannot gather too many channels across frames', async () => {
  const frame = (prefix: string) =>
    frameOf(1e12, 1, Object.fromEntries(Array.from({ length: 200 }, (_, index) => [`${prefix}${index}`, [1]])));
  await service.sendFrame('wide', frame('A'));
  expect((await service.request('POST', '/structures/wide/strain', encodeFrame(frame('B')))).body.field).toBe(
    'channels',
  );
  expect((await service.get('/structures/wide')).channels).toHaveLength(200);
});

test('too large a body is refused before it is read', async () => {
  const pending = announce(LIMITS.bodyBytes + 1);
  expect((await once(pending, 'response'))[0].statusCode).toBe(413);
  pending.destroy();
});

test('too many bytes in flight get 429, until they have gone', async () => {
  const holders = Array.from({ length: LIMITS.bytesInFlight / LIMITS.bodyBytes }, () => announce(LIMITS.bodyBytes));
  const statusOfNext = async () =>
    (await service.request('POST', '/structures/next/strain', strainJson(zeros(2e4)))).status;
  await Promise.all(holders.map((holder) => once(holder, 'continue')));
  expect(await statusOfNext()).toBe(429);
  await expectOthersCarryOn();
  for (const holder of holders) holder.destroy();
  await until(async () => (await statusOfNext()) === 200);
});

test('a 2 km pass holds up neither strain nor the API', async () => {
  const deck = createDeck({ spanM: 2000, spacingM: 0.02 });
  const send = (timeMs: number) => service.post('/structures/viaduct/passes', passPayloadOf(deck.pass({ timeMs })));
  const passesDone = async () =>
    (await service.get('/structures')).structures.find(({ id }) => id === 'viaduct')?.briefs.deflection;
  await service.call('PATCH', '/structures/viaduct/settings', { patch: { deflection: { baselinePasses: 2 } } });
  await send(1e12);
  await until(passesDone);
  await send(1e12 + 1000);
  let answeredMeanwhile = 0;
  while ((await passesDone()).baselineProgress < 1) {
    await expectOthersCarryOn();
    answeredMeanwhile++;
  }
  expect(answeredMeanwhile).toBeGreaterThan(10);
});
