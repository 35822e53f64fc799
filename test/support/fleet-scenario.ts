import { createStrainSimulator, type StrainSimulatorOptions } from '../../src/simulate/strain/index.js';
import type { Alert } from '../../streams/alerts/alert.js';
import { channelValues, type StrainFrame, samplesIn } from '../../streams/model/strain.js';
import { scratchFile } from './kafka.js';
import { type RunningService, runCli } from './service.js';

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

export type Sending = { structure: string; frame: StrainFrame };

/** Every structure's frames, in the order of their time. */
export function scenarioSendings(): Sending[] {
  const common = { gaugeCount: 12, sampleRateHz: 20, resolutionMicrostrain: 0.125 };
  const simulators = Object.values(STRUCTURES).map((own, seed) => createStrainSimulator({ ...common, ...own, seed }));
  return Array.from({ length: RECORD_S / FRAME_S }, () =>
    simulators.map((simulator, index) => ({ structure: SCENARIO_IDS[index], frame: simulator.next(FRAME_S) })),
  ).flat();
}

/** What must be the same in every mode, by structure. */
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
    const file = scratchFile(csvOf(sendings.filter((one) => one.structure === id).map(({ frame }) => frame)), 'a.csv');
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

/** Every row of history, but for alerts' own: a maintenance alert closes by the wall clock. */
export async function servedHistory(service: RunningService) {
  const period = 'from=2020-01-01T00:00:00Z&to=2026-01-01T00:00:00Z';
  const paths = SCENARIO_IDS.flatMap((id) =>
    ['strain', 'crack_score', 'fatigue'].map((name) => `/structures/${id}/history?measurement=${name}&${period}`),
  );
  return Promise.all(paths.map(async (path) => (await service.get(path)).points));
}
