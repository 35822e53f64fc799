import { CRANE_RATED_LOAD_KG, createStrainSimulator } from '../../src/simulate/strain/index.js';
import { measured as withMeasures } from '../../streams/model/measures.js';
import { channelValues, WINDOW_MS } from '../../streams/model/strain.js';
import { FatigueRig, START_MS } from './fatigue.js';

/** What can weigh the lifts. The gauges are on the jib's first two bays, which carry the load wherever the trolley is. */
export const LOAD_SOURCES = {
  'the load channel': [],
  'six gauges': ['SG01', 'SG02', 'SG03', 'SG04', 'SG14', 'SG15'],
  'one gauge': ['SG01'],
};

const GAUSS_SEIDEL_SWEEPS = 5000;
const HOOK = 'HOOK';
const mean = (values: ArrayLike<number>) => Array.from(values).reduce((sum, value) => sum + value, 0) / values.length;

function craneSimulator(seed: number) {
  return createStrainSimulator({ structure: 'crane', seed, startMs: START_MS, loadChannel: HOOK });
}

/** Calibrates as an owner would with test lifts: a least-squares fit to the hook load over the first half hour. */
function calibrate(seed: number, channels: string[]) {
  const frame = craneSimulator(seed).next(1800);
  const [hook, ...strains] = [HOOK, ...channels].map((channel) => {
    const values = channelValues(frame, frame.channels.indexOf(channel));
    const centre = mean(values);
    return values.map((value) => value - centre);
  });
  const dot = (a: ArrayLike<number>, b: ArrayLike<number>) =>
    mean(Array.from(a, (value, i) => value * b[i])) * a.length;
  const gram = strains.map((row) => strains.map((column) => dot(row, column)));
  const target = strains.map((strain) => dot(strain, hook));
  const weights = channels.map(() => 0);
  for (let sweep = 0; sweep < GAUSS_SEIDEL_SWEEPS; sweep++) {
    for (const [i, row] of gram.entries()) weights[i] += (target[i] - dot(row, weights)) / row[i];
  }
  return channels.map((channel, i) => ({ channel, kgPerMicrostrain: weights[i] }));
}

/** The duty measured on a simulated tower crane, and the truth. With no gauges, the load channel weighs the lifts. */
export function measureDuty(seed: number, hours: number, gauges: string[]) {
  const crane = { ratedLoadKg: CRANE_RATED_LOAD_KG, loadGauges: calibrate(seed, gauges) };
  const rig = new FatigueRig({ loadChannel: gauges.length > 0 ? undefined : HOOK, crane });
  const simulator = craneSimulator(seed);
  while (simulator.elapsedS() < hours * 3600) {
    const frame = simulator.next(WINDOW_MS / 1000);
    const { startMs, sampleRateHz } = frame;
    const [load, ...series] = [HOOK, ...gauges].map((channel) =>
      withMeasures({
        channel,
        startMs,
        sampleRateHz,
        values: channelValues(frame, frame.channels.indexOf(channel)),
      }),
    );
    rig.track({ startMs, endMs: startMs + WINDOW_MS, continues: true, series, load });
  }
  const lifts = simulator.truth.lifts.filter(({ endS }) => endS < simulator.elapsedS());
  const spectrumFactor = mean(lifts.map(({ loadKg }) => (loadKg / CRANE_RATED_LOAD_KG) ** 3));
  const measured = rig.report().crane;
  return {
    lifts: lifts.length,
    liftError: (measured?.lifts ?? 0) / lifts.length - 1,
    spectrumError: (measured?.spectrumFactor ?? 0) / spectrumFactor - 1,
    overloads: measured?.overloads,
    weighed: measured?.lifts,
    findings: rig.findings,
  };
}
