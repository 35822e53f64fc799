import { ok } from 'node:assert';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { lastValueFrom, mergeMap, range } from 'rxjs';
import { io } from 'socket.io-client';
import type { StrainFrame } from '../../../streams/model/strain.js';
import { encodeFrame } from '../../../streams/model/wire.js';
import { listenForAlerts } from '../../support/fleet.js';
import { payloadOf } from '../../support/frames.js';
import { sendFiles } from '../../support/logger-files.js';
import { ADMIN_TOKEN, type RunningService, until } from '../../support/service.js';
import { passPayloadOf } from '../../support/site.js';
import { ALERTS_A_STRUCTURE, type Inputs } from './inputs.js';
import { timerFor } from './timing.js';

const SENDERS = 20;
const ALL_TIME = 'from=2000-01-01T00:00:00Z&to=2100-01-01T00:00:00Z';

/** Gets a structure's messages into the service. */
export type Send = (structure: string, kind: 'strain' | 'passes', bodies: (string | Uint8Array)[]) => Promise<unknown>;

export function sendByHttp(service: RunningService): Send {
  return async (structure, kind, bodies) => {
    for (const body of bodies) await service.post(`/structures/${structure}/${kind}`, body);
  };
}

/** The clock stops when the structure's state shows all that was sent. */
export async function sweepIngest(via: string, service: RunningService, send: Send, inputs: Inputs) {
  const time = timerFor(via, service.child.pid);
  const shows = (id: string, look: (state: Awaited<ReturnType<typeof service.get>>) => unknown) =>
    until(async () => look((await service.request('GET', `/structures/${id}`)).body));
  for (const [length, frames] of Object.entries(inputs.frames)) {
    const formats = { JSON: frames.map((frame) => JSON.stringify(payloadOf(frame))), binary: frames.map(encodeFrame) };
    for (const [format, bodies] of Object.entries(formats)) {
      const id = `${format}-${Number.parseInt(length, 10)}`;
      await time.once(`Strain in ${format} frames of ${length}, by duration`, async () => {
        await send(id, 'strain', bodies);
        await shows(id, ({ channels }) => channels?.[0]?.samples === 100 * inputs.seconds);
      });
    }
  }
  const passes = inputs.passes.map((pass) => JSON.stringify(passPayloadOf(pass)));
  await time.once('Six passes, by length', async () => {
    await send('deck', 'passes', passes);
    await shows('deck', ({ deflection }) => deflection?.defects.length > 0);
  });
}

export async function sweepFiles(service: RunningService, file: string) {
  await timerFor('CLI').once('send, by duration', () => sendFiles(service, 'sent', file));
  await service.get('/structures/sent');
  await timerFor('HTTP', service.child.pid).once('An upload, by duration', async () => {
    await service.post('/structures/uploaded/uploads', readFileSync(file));
    await service.get('/structures/uploaded');
  });
}

export async function sweepStructure(service: RunningService, { wide }: Inputs) {
  const time = timerFor('HTTP', service.child.pid);
  for (const frame of wide) await service.sendFrame('wide', frame);
  await service.post('/structures/wide/flush');
  await service.get('/structures/wide');
  for (const part of ['', '/trace', '/evidence', '/fatigue.csv', '/report']) {
    // Any input means that each document has to be made anew.
    await time.best(`GET a structure${part}, by gauges`, async () => {
      await service.post('/structures/wide/flush');
      await service.get(`/structures/wide${part}`);
    });
  }
  await time.best('History, by gauges', () => service.get(`/structures/wide/history?measurement=strain&${ALL_TIME}`));
  const change = { patch: { strainLimitMicrostrain: 4000 } };
  await time.best('A preview, by gauges', () => service.post('/structures/wide/settings/preview', change));
  await time.once('A change of settings, by gauges', () => service.call('PATCH', '/structures/wide/settings', change));
}

/** Each structure's first data raises an alert for every gauge of `frame`. */
export async function sweepBurst(via: string, service: RunningService, structures: number, frame: StrainFrame) {
  const alerts = (await service.get('/alerts')).alerts.length + structures * frame.channels.length;
  const send = (index: number) =>
    service.sendFrame(`span-${index}`, frame).then(() => service.post(`/structures/span-${index}/flush`));
  const heard = await listenForAlerts(service);
  await timerFor(via, service.child.pid).once('First data to a socket and a webhook, by structures', async () => {
    await lastValueFrom(range(structures).pipe(mergeMap(send, SENDERS)));
    await until(() => Math.min(heard.pushed.size, heard.pages.length) >= alerts, 600_000);
  });
  await service.call('DELETE', '/targets/hook');
  heard.close();
}

export async function sweepLists(service: RunningService) {
  const time = timerFor('HTTP', service.child.pid);
  for (const list of ['structures', 'alerts', 'deliveries']) {
    await time.best(`List ${list}, by structures`, () => service.get(`/${list}`));
  }
  const [{ id }] = (await service.get('/alerts?structure=span-0')).alerts;
  await time.once('An acknowledgement, by structures', () => service.post(`/alerts/${id}/acknowledge`));
}

export async function sweepSocket(service: RunningService, { structures }: Inputs) {
  await timerFor('socket.io', service.child.pid).best('Catch up on every alert, by structures', async () => {
    const socket = io(service.url, { auth: { token: ADMIN_TOKEN, cursor: '' }, forceNew: true });
    let alerts = 0;
    await once(socket.on('alert', () => alerts++) as never, 'ready');
    socket.close();
    ok(alerts >= structures * ALERTS_A_STRUCTURE);
  });
}
