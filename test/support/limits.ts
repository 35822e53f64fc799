import { once } from 'node:events';
import { request } from 'node:http';
import { connect, type Socket } from 'node:net';
import { gzipSync } from 'node:zlib';
import { LIMITS } from '../../streams/model/limits.js';
import { encodeFrame } from '../../streams/model/wire.js';
import { frameOf } from './frames.js';
import { ADMIN_TOKEN, type RunningService, startService } from './service.js';

const TIME = '2020-01-01T00:00:00Z';
const zeros = (count: number) => `[${'0,'.repeat(count - 1)}0]`;

export const strainJson = (readings: number, rateHz = 100) =>
  `{"startTime":"${TIME}","sampleRateHz":${rateHz},"channels":{"A":${zeros(readings)}}}`;

export const wideFrame = (channels: number, prefix = 'G') =>
  frameOf(1e12, 1, Object.fromEntries(Array.from({ length: channels }, (_, index) => [`${prefix}${index}`, [1]])));

/** Input past each limit of one request: the route that it goes to, and a word of its refusal. */
export const EXCESSES: [limit: string, route: string, body: () => string | Uint8Array, word: string][] = [
  ['nesting', 'strain', () => '['.repeat(60e6), 'nested'],
  ['objects', 'strain', () => `[${'{},'.repeat(20e6)}{}]`, 'objects'],
  ['readings', 'strain', () => strainJson(LIMITS.frameReadings + 1), 'readings'],
  ['numbers', 'strain', () => strainJson(33e6), 'numbers'],
  ['rate', 'strain', () => strainJson(10, LIMITS.sampleRateHz + 1), 'sampleRateHz'],
  ['gauges', 'strain', () => encodeFrame(wideFrame(LIMITS.channels + 1)), 'channels'],
  [
    'pass length',
    'passes',
    () => `{"time":"${TIME}","spacingM":1,"deflectionMm":${zeros(LIMITS.passPoints + 1)}}`,
    'points',
  ],
  ['line length', 'uploads?rate=1', () => `A\n1\n${'1'.repeat(30e6)}`, 'line'],
  [
    'decompressed size',
    'uploads?rate=1',
    () => gzipSync(Buffer.alloc(2 ** 28, '1,2\n').fill('A,B\n', 0, 4)),
    'unpacks',
  ],
];

export function startCappedService() {
  return startService({ env: { NODE_OPTIONS: '--max-old-space-size=256' } });
}

/** Starts a request to a structure, of a stated length or else in chunks, and leaves its body to the caller. */
export function openPost({ url }: RunningService, structure: string, bytes?: number) {
  const headers = {
    authorization: `Bearer ${ADMIN_TOKEN}`,
    'content-type': 'application/json',
    expect: '100-continue',
    ...(bytes && { 'content-length': bytes }),
  };
  const pending = request(`${url}/api/v1/structures/${structure}/strain`, { method: 'POST', headers, agent: false });
  pending.on('error', () => {}).flushHeaders();
  return pending;
}

/** Opens connections until the service closes one unanswered. Gives those that it answered, and how long that took. */
export async function fillConnections({ port }: RunningService) {
  const open: Socket[] = [];
  for (;;) {
    const startedMs = performance.now();
    const socket = connect(port, '127.0.0.1');
    socket.write('GET /healthz HTTP/1.1\r\nhost: a\r\n\r\n');
    const ending = Promise.race([once(socket, 'data'), once(socket, 'close').then(() => undefined)]);
    const answered = await ending.catch(() => undefined);
    if (!answered || open.push(socket) > LIMITS.connections)
      return { open, refusedInMs: performance.now() - startedMs };
  }
}
