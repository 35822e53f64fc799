import { once } from 'node:events';
import type { ClientRequest } from 'node:http';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { createDeck } from '../../src/simulate/fog/index.js';
import { LIMITS } from '../../streams/model/limits.js';
import { encodeFrame } from '../../streams/model/wire.js';
import { frameOf } from '../support/frames.js';
import { EXCESSES, fillConnections, openPost, startCappedService, strainJson, wideFrame } from '../support/limits.js';
import { type RunningService, until } from '../support/service.js';
import { passPayloadOf } from '../support/site.js';

let service: RunningService;
let second = 0;
beforeAll(async () => {
  service = await startCappedService();
});
afterAll(() => service.stop());

async function expectOthersCarryOn() {
  await service.sendFrame('other', frameOf(1e12 + 1000 * second++, 1, { A: [1] }));
  expect((await service.get('/structures/other')).channels[0].samples).toBe(second);
}

test.each(EXCESSES)('past the limit on %s, input is refused and others carry on', async (_, route, body, word) => {
  const reply = await service.request('POST', `/structures/big/${route}`, body());
  expect(reply).toMatchObject({ status: 400, body: { error: expect.stringContaining(word) } });
  await expectOthersCarryOn();
});

test('a structure cannot gather too many channels across frames', async () => {
  await service.sendFrame('wide', wideFrame(200, 'A'));
  const reply = await service.request('POST', '/structures/wide/strain', encodeFrame(wideFrame(200, 'B')));
  expect(reply.body.field).toBe('channels');
  expect((await service.get('/structures/wide')).channels).toHaveLength(200);
});

const statusOf = async (pending: ClientRequest) => (await once(pending, 'response'))[0].statusCode;

test('too large a body is refused before it is read, or in chunks once it has grown so large', async () => {
  const [stated, chunked] = [openPost(service, 'big', LIMITS.bodyBytes + 1), openPost(service, 'big')];
  chunked.write(Buffer.alloc(LIMITS.bodyBytes + 1));
  expect(await Promise.all([stated, chunked].map(statusOf))).toEqual([413, 413]);
  for (const pending of [stated, chunked]) pending.destroy();
});

test('too many bytes in flight get 429, whether or not they are stated, until they have gone', async () => {
  const body = strainJson(2e4);
  const next = () =>
    Promise.all([body.length, undefined].map((bytes) => statusOf(openPost(service, 'next', bytes).end(body))));
  await until(async () => String(await next()) === '200,200');
  const holders = Array.from({ length: LIMITS.bytesInFlight / LIMITS.bodyBytes }, () =>
    openPost(service, 'big', LIMITS.bodyBytes),
  );
  await Promise.all(holders.map((holder) => once(holder, 'continue')));
  expect(await next()).toEqual([429, 429]);
  await expectOthersCarryOn();
  for (const holder of holders) holder.destroy();
  await until(async () => String(await next()) === '200,200');
});

test('many small bodies in chunks are no overload', async () => {
  const pending = Array.from({ length: 50 }, () => openPost(service, 'next'));
  await Promise.all(pending.map((each) => once(each, 'continue')));
  const statuses = await Promise.all(pending.map((each) => statusOf(each.end(strainJson(2e4)))));
  expect(new Set(statuses)).toEqual(new Set([200]));
});

test('a connection past the limit is closed, and those that are open carry on', async () => {
  const crowded = await startCappedService();
  onTestFinished(async () => void (await crowded.stop('SIGKILL')));
  const { open } = await fillConnections(crowded);
  expect(open).toHaveLength(LIMITS.connections);
  const last = open[open.length - 1];
  last.write('GET /readyz HTTP/1.1\r\nhost: a\r\n\r\n');
  expect(String(await once(last, 'data'))).toContain('200 OK');
  for (const socket of open) socket.resetAndDestroy();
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
