// How soon input past each limit is refused under a memory cap, and what overload does to memory and data.
// Arguments pick parts by name, such as `overload`.
import { ok } from 'node:assert';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { lastValueFrom, mergeMap, range } from 'rxjs';
import { LIMITS } from '../../streams/model/limits.js';
import { encodeFrame } from '../../streams/model/wire.js';
import { ownMemoryMb, printTable } from '../support/bench.js';
import { frameOf } from '../support/frames.js';
import { EXCESSES, fillConnections, openPost, startCappedService, wideFrame } from '../support/limits.js';
import { type RunningService, startService } from '../support/service.js';

const OVERLOAD = { senders: 60, seconds: 90, readings: 2_000_000 };
const rows: (string | number)[][] = [];

async function timed(work: () => Promise<unknown>) {
  const startedMs = performance.now();
  await work();
  return Math.round(performance.now() - startedMs);
}

let second = 0;
/** Gives the longest that another structure's frames waited during the work, and the most memory in use. */
async function beside(service: RunningService, work: Promise<unknown>) {
  const worst = { waitMs: 0, memoryMb: 0 };
  let done = false;
  const finished = work.finally(() => (done = true));
  while (!done) {
    const waitMs = await timed(() => service.sendFrame('other', frameOf(1e12 + 1000 * second++, 1, { A: [1] })));
    worst.waitMs = Math.max(worst.waitMs, waitMs);
    worst.memoryMb = Math.max(worst.memoryMb, ownMemoryMb(service.child.pid));
    await sleep(20);
  }
  await finished;
  return [worst.waitMs, worst.memoryMb];
}

async function refusal(service: RunningService, limit: string, send: () => Promise<{ status?: number }>) {
  const refusing = timed(async () => ok([400, 413].includes((await send()).status ?? 0), limit));
  const others = await beside(service, refusing);
  rows.push([limit, await refusing, ...others]);
}

async function refuseRequests(service: RunningService) {
  await refusal(service, 'body size', async () => {
    const pending = openPost(service, 'big', LIMITS.bodyBytes + 1);
    const [{ statusCode }] = await once(pending, 'response');
    pending.destroy();
    return { status: statusCode };
  });
  for (const [limit, route, make] of EXCESSES) {
    const body = make();
    await refusal(service, limit, () => service.request('POST', `/structures/big/${route}`, body));
  }
}

async function refuseConnection(service: RunningService) {
  const { open, refusedInMs } = await fillConnections(service);
  const memoryMb = ownMemoryMb(service.child.pid);
  for (const socket of open) socket.resetAndDestroy();
  rows.push(['connections', Math.round(refusedInMs), '', memoryMb]);
}

async function refuseStructure(service: RunningService) {
  const send = (index: number) => service.request('POST', `/structures/s${index}/strain`, encodeFrame(wideFrame(1)));
  await service.sendFrame('other', wideFrame(1));
  let accepted = 1;
  const add = async (index: number) => {
    if ((await send(index)).status === 200) accepted++;
  };
  await lastValueFrom(range(LIMITS.structures + 100).pipe(mergeMap(add, 100)));
  ok(accepted === LIMITS.structures, `${accepted} structures were accepted`);
  await refusal(service, 'structures', () => send(-1));
}

/** Each sender posts its next frame as soon as the last is accepted, and the same one again after a 429. */
async function overload(service: RunningService) {
  const { senders, seconds, readings } = OVERLOAD;
  const values = Float64Array.from({ length: readings }, (_, i) => Math.round(50 * Math.sin(i / 500)));
  const body = Buffer.from(encodeFrame({ startMs: 0, sampleRateHz: 1000, channels: ['A'], values }));
  const endMs = Date.now() + 1000 * seconds;
  const tally = { accepted: 0, refused: 0, lost: 0 };
  const send = async (id: string) => {
    const own = Buffer.from(body);
    let frames = 0;
    while (Date.now() < endMs || frames === 0) {
      own.writeDoubleLE(1e12 + frames * readings, 8);
      const { status } = await service.request('POST', `/structures/${id}/strain`, own);
      ok(status === 200 || status === 429, `Overload gave ${status}`);
      if (status === 200) frames++;
      else await sleep(2000).then(() => tally.refused++);
    }
    tally.accepted += frames;
    return { id, frames };
  };
  const sending = Promise.all(Array.from({ length: senders }, (_, index) => send(`flood-${index}`)));
  const thirds = [];
  for (let third = 0; third < 3; third++) thirds.push(await beside(service, sleep((1000 * seconds) / 3)));
  const sent = await sending;
  await service.stop();
  const again = await startService({ dataDir: service.dataDir });
  for (const { id, frames } of sent) {
    tally.lost += frames * readings - (await again.get(`/structures/${id}`)).channels[0].samples;
  }
  await again.stop('SIGKILL');
  printTable(
    ['Overload: frames accepted', '429s', 'Readings lost', 'Memory in each third, MB', "Another structure's wait, ms"],
    [[...Object.values(tally), thirds.map(([, mb]) => mb).join(', '), Math.max(...thirds.map(([ms]) => ms))]],
  );
}

for (const [start, measure] of [
  [startCappedService, refuseRequests],
  [startCappedService, refuseConnection],
  [startService, refuseStructure],
  [startCappedService, overload],
] as const) {
  if (process.argv.length > 2 && !process.argv.includes(measure.name)) continue;
  const service = await start();
  await measure(service).finally(() => service.stop('SIGKILL'));
  rmSync(service.dataDir, { recursive: true });
}
printTable(['Past the limit on', 'Refused in, ms', "Another structure's longest wait, ms", 'Memory, MB'], rows);
