import { createDeck } from '../../src/simulate/fog/index.js';
import { createStrainSimulator, type StrainSimulatorOptions } from '../../src/simulate/strain/index.js';
import type { Alert } from '../../streams/alerts/alert.js';
import { channelValues, type StrainFrame, samplesIn } from '../../streams/model/strain.js';
import { encodeFrame } from '../../streams/model/wire.js';
import { scratchFile } from './kafka.js';
import { type RunningService, runCli } from './service.js';
import { passPayloadOf } from './site.js';

const RECORD_S = 720;
const FRAME_S = 4;

/**
 * A logger that sends nothing for `lateBoundS` by the wall clock ends its record, which files cannot show. It is raised
 * here so that no outage of the sender does that.
 */
export const SCENARIO_DEFAULTS = { lateBoundS: 120 };

const STRUCTURES: Record<string, Omit<StrainSimulatorOptions, 'seed'>> = {
  cracked: { structure: 'rig', events: [{ type: 'gain', gauge: 'SG07', change: -0.2, atS: 480 }] },
  'cracked-late': { structure: 'rig', events: [{ type: 'gain', gauge: 'SG02', change: 0.25, atS: 600 }] },
  stuck: { structure: 'rig', events: [{ type: 'fault', gauge: 'SG05', fault: 'stuck', atS: 200, durationS: 200 }] },
  healthy: { structure: 'rig' },
  bridge: { structure: 'bridge', events: [{ type: 'gap', atS: 300, durationS: 40 }] },
  crane: { structure: 'crane' },
};

export const SCENARIO_IDS = Object.keys(STRUCTURES);

const DECK = 'deck';
const PASSES = 9;

export type Sending = { structure: string; route: 'strain' | 'passes'; body: unknown; frame?: StrainFrame };

/** Every structure's frames in the order of their time, and among them passes over a deck that gets a pad. */
export function scenarioSendings(): Sending[] {
  const common = { gaugeCount: 12, sampleRateHz: 20, resolutionMicrostrain: 0.125 };
  const simulators = Object.values(STRUCTURES).map((own, seed) => createStrainSimulator({ ...common, ...own, seed }));
  const steps = Array.from({ length: RECORD_S / FRAME_S }, () =>
    simulators.map((simulator, index): Sending => {
      const frame = simulator.next(FRAME_S);
      return { structure: SCENARIO_IDS[index], route: 'strain', body: encodeFrame(frame), frame };
    }),
  );
  const deck = createDeck();
  for (let index = 0; index < PASSES; index++) {
    const defects = index >= PASSES - 2 ? [{ kind: 'pad', positionM: 2, sizeMm: 2 } as const] : [];
    const body = passPayloadOf(deck.pass({ timeMs: Date.UTC(2025, 0, 1, index), defects }));
    steps[Math.floor((index * steps.length) / PASSES)].push({ structure: DECK, route: 'passes', body });
  }
  return steps.flat();
}

/** What must be the same in every mode and in `analyze`, by structure. */
export type Outcome = Record<string, { findings: Record<string, object>; channels: object[]; fatigue: object }>;

function csvOf(frames: StrainFrame[]) {
  const rows = frames.flatMap((frame) => {
    const columns = frame.channels.map((_, index) => channelValues(frame, index));
    return Array.from({ length: samplesIn(frame) }, (_, sample) => {
      const time = new Date(frame.startMs + (sample * 1000) / frame.sampleRateHz).toISOString();
      return [time, ...columns.map((values) => values[sample])].join();
    });
  });
  return [['time', ...frames[0].channels].join(), ...rows, ''].join('\n');
}

/** The outcome of `spanwatch analyze` on the same readings as files. */
export async function analyzedOutcome(sendings: Sending[]): Promise<Outcome> {
  const config = scratchFile(JSON.stringify({ defaults: SCENARIO_DEFAULTS }), 'config.json');
  const outcome: Outcome = {};
  for (const id of SCENARIO_IDS) {
    const file = scratchFile(
      csvOf(sendings.flatMap(({ structure, frame }) => (structure === id && frame) || [])),
      'a.csv',
    );
    const { stdout } = await runCli(['analyze', '--json', '--config', config, '--structure', id, file]);
    const { findings, channels, fatigue } = JSON.parse(stdout);
    const byId = findings.map(({ id, atSeconds, time, title, text, ...finding }) => [id, finding]);
    outcome[id] = { findings: Object.fromEntries(byId), channels, fatigue };
  }
  return outcome;
}

/** The outcome as a service's API shows it now. */
export async function servedOutcome(service: RunningService): Promise<Outcome> {
  const alerts: Alert[] = (await service.get('/alerts')).alerts;
  const outcome: Outcome = {};
  for (const id of SCENARIO_IDS) {
    const { channels, strain } = await service.get(`/structures/${id}`);
    const byId = alerts.filter(({ structure }) => structure === id).map((alert) => [alert.id, alert.finding]);
    const fatigue = strain && { ...strain.fatigue, gauges: strain.fatigue.gauges.map(({ cycles, ...gauge }) => gauge) };
    outcome[id] = { findings: Object.fromEntries(byId), channels, fatigue };
  }
  return outcome;
}

/** The deck's report and alerts. Files of passes have no times, so `analyze` cannot give the same ids. */
export async function servedDeck(service: RunningService) {
  const { deflection } = await service.get(`/structures/${DECK}`);
  const alerts: Alert[] = (await service.get(`/alerts?structure=${DECK}`)).alerts;
  const own = alerts.map(({ id, occurrences, finding }) => ({ id, occurrences, finding }));
  return { deflection, alerts: own.sort((a, b) => a.id.localeCompare(b.id)) };
}

/** Every row of history, but for alerts' own: a maintenance alert closes by the wall clock. */
export async function servedHistory(service: RunningService) {
  const period = 'from=2020-01-01T00:00:00Z&to=2026-01-01T00:00:00Z';
  const paths = SCENARIO_IDS.flatMap((id) =>
    ['strain', 'crack_score', 'fatigue'].map((name) => `/structures/${id}/history?measurement=${name}&${period}`),
  );
  return Promise.all(paths.map(async (path) => (await service.get(path)).points));
}
