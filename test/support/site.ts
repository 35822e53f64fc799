import { createDeck } from '../../src/simulate/fog/index.js';
import { createStrainSimulator } from '../../src/simulate/strain/index.js';
import type { Pass } from '../../streams/model/pass.js';
import { type RunningService, until } from './service.js';

const START_MS = Date.parse('2021-06-01T00:00:00Z');

export function passPayloadOf({ timeMs, spacingM, deflectionMm }: Pass) {
  return { time: new Date(timeMs).toISOString(), spacingM, deflectionMm: [...deflectionMm] };
}

/** A rig that cracks twice and a deck that gets two pads: one of each before a backup, and one after. */
export function createSite() {
  const rig = createStrainSimulator({
    structure: 'rig',
    seed: 21,
    gaugeCount: 8,
    sampleRateHz: 10,
    startMs: START_MS,
    events: [
      { type: 'gain', gauge: 'SG03', change: -0.2, atS: 420 },
      { type: 'gain', gauge: 'SG06', change: 0.3, atS: 700 },
    ],
  });
  const frames = Array.from({ length: 30 }, () => rig.next(31));
  const deck = createDeck({ seed: 21, spanM: 6, spacingM: 0.004 });
  const pads = [1.5, 4].map((positionM) => ({ kind: 'pad', positionM, sizeMm: 2 }) as const);
  const passes = Array.from({ length: 7 }, (_, index) =>
    deck.pass({ timeMs: START_MS + index * 60_000, defects: pads.slice(0, Math.max(0, index - 4)) }),
  );
  const send = async (service: RunningService, strain: typeof frames, runs: Pass[], alerts: number) => {
    for (const frame of strain) await service.sendFrame('site', frame);
    for (const pass of runs) await service.post('/structures/site/passes', passPayloadOf(pass));
    await service.get('/structures/site');
    return until(async () => {
      const list = (await service.get('/alerts')).alerts;
      return list.length >= alerts && list;
    });
  };
  return {
    /** Gives a viewer's token. */
    async firstPart(service: RunningService): Promise<string> {
      await service.call('PATCH', '/structures/site/settings', { patch: { fatigue: { category: 71 } } });
      const alerts = await send(service, frames.slice(0, 20), passes.slice(0, 6), 2);
      await service.post(`/alerts/${alerts[0].id}/acknowledge`, { comment: 'seen' });
      await until(async () => (await historyOf(service)).length >= 10);
      return (await service.post('/tokens', { name: 'owner', role: 'viewer' })).token;
    },
    repeat: (service: RunningService) => send(service, frames.slice(19, 20), passes.slice(5, 6), 2),
    /** It starts with data that was sent before. */
    secondPart: (service: RunningService) => send(service, frames.slice(18), passes.slice(5), 4),
  };
}

async function historyOf(service: RunningService) {
  const query = 'measurement=strain&tag=SG01&from=2021-06-01T00:00:00Z&to=2021-06-01T00:10:00Z';
  return (await service.get(`/structures/site/history?${query}`)).points;
}

/** All that an owner would miss if a backup lost it. */
export async function holdingsOf(service: RunningService) {
  await until(async () => (await service.request('GET', '/structures/site')).body.deflection);
  const { status, channels, strain, deflection, settings } = await service.get('/structures/site');
  const { alerts } = await service.get('/alerts');
  const crack = alerts.findLast(({ kind }) => kind === 'crack');
  return {
    status,
    channels,
    strain,
    defects: deflection.defects,
    settings,
    alerts: alerts.map(({ id, state, finding }) => ({ id, state, finding })).sort((a, b) => a.id.localeCompare(b.id)),
    audit: (await service.get('/audit')).entries,
    history: await historyOf(service),
    captured: crack && (await service.request('GET', `/structures/site/captures/${crack.id}`)).status,
  };
}
