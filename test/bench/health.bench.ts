import { createStrainSimulator, type StrainSimulatorOptions } from '../../src/simulate/strain/index.js';
import { measured } from '../../streams/model/measures.js';
import { GAUGE_FAULTS, type GaugeFault } from '../../streams/model/screened.js';
import { median } from '../../streams/strain/crack/matrix.js';
import { createHealthState, screenWindow } from '../../streams/strain/health/screen.js';
import { fastest, printTable } from '../support/bench.js';
import { readRecords, screenRecords, withFault } from '../support/field-gauges.js';
import { createScreening, screenAll, simulatedWindows } from '../support/health.js';
import { fieldData } from '../support/tools.js';

/** Apart from the seeds that the tests use. */
const FIRST_SEED = 5000;
const SEEDS = 10;
const DAY_S = 86_400;
const HEALTHY_DAYS = 3;
const HEALTHY_LAYOUTS = [24, 24, 12, 4, 2];
const SPEED_READINGS = 10_000_000;
const TRIALS = [
  { structure: 'rig', baselineS: 300, watchS: 120 },
  { structure: 'bridge', baselineS: 3600, watchS: 900 },
  { structure: 'crane', baselineS: 7200, watchS: 7200 },
] as const;

function speed() {
  const cases: Omit<StrainSimulatorOptions, 'seed'>[] = [
    { structure: 'crane', sampleRateHz: 10 },
    { structure: 'bridge', sampleRateHz: 20 },
    { structure: 'bridge', sampleRateHz: 100 },
    { structure: 'bridge', sampleRateHz: 100, resolutionMicrostrain: 0.1 },
    { structure: 'bridge', sampleRateHz: 100, gaugeCount: 256 },
    { structure: 'bridge', sampleRateHz: 1000 },
  ];
  const { context } = createScreening();
  const rows = cases.map(({ structure, sampleRateHz = 0, gaugeCount = 24, resolutionMicrostrain }) => {
    const seconds = Math.round(SPEED_READINGS / sampleRateHz / gaugeCount);
    const options = { structure, sampleRateHz, gaugeCount, resolutionMicrostrain, seed: FIRST_SEED };
    const simulated = fastest(() => [...simulatedWindows(createStrainSimulator(options), seconds)]);
    const screened = fastest(() => {
      const state = createHealthState();
      for (const window of simulated.result)
        screenWindow(state, { ...window, series: window.series.map(measured) }, context);
    });
    const rate = (cpuS: number) => ((seconds * sampleRateHz * gaugeCount) / cpuS / 1e6).toFixed(0);
    const steps = resolutionMicrostrain ? `, steps of ${resolutionMicrostrain}` : '';
    return [
      `${structure}, ${gaugeCount} gauges, ${sampleRateHz} Hz${steps}`,
      rate(screened.seconds),
      rate(simulated.seconds),
    ];
  });
  printTable(['Million readings a CPU second', 'Gauge health', 'Simulator'], rows);
}

function healthy() {
  const rows = (['bridge', 'crane'] as const).map((structure) => {
    const runs = HEALTHY_LAYOUTS.map((gaugeCount, index) => {
      const loadScale = (timeS: number) => 1.05 + 0.45 * Math.sin((2 * Math.PI * timeS) / DAY_S / 0.7);
      const options = { structure, gaugeCount, loadScale, temperatureSwingK: 25, seasonDays: HEALTHY_DAYS };
      return screenAll(
        simulatedWindows(createStrainSimulator({ ...options, seed: FIRST_SEED + index }), HEALTHY_DAYS * DAY_S),
      );
    });
    const total = (count: (run: (typeof runs)[number]) => number) => runs.reduce((sum, run) => sum + count(run), 0);
    const share = (count: number) => `${((100 * count) / total(({ series }) => series)).toFixed(4)}%`;
    return [
      structure,
      runs.length * HEALTHY_DAYS,
      total((run) => run.faults().length),
      share(total((run) => run.setAside)),
    ];
  });
  printTable(['Healthy, simulated', 'Days', 'Findings', 'Gauge windows set aside'], rows);
}

/** The seconds until a fault was reported, if it was the only finding and rightly named. */
function delayS({ structure, watchS }: (typeof TRIALS)[number], atS: number, fault: GaugeFault, trial: number) {
  const gauge = `SG${String(2 * trial + 3).padStart(2, '0')}`;
  const events = [{ type: 'fault', gauge, fault, atS } as const];
  const simulator = createStrainSimulator({ structure, seed: FIRST_SEED + trial, startMs: 0, events });
  const { faults, findings } = screenAll(simulatedWindows(simulator, Math.floor(atS) + watchS));
  return faults().join() === `${gauge} ${fault}` ? [findings[0].atMs / 1000 - atS] : [];
}

function simulatedFaults() {
  const rows = TRIALS.flatMap((trial) =>
    [0, trial.baselineS + 2].map((atS) => [
      `${trial.structure}, ${atS === 0 ? 'from the start' : 'later'}`,
      ...GAUGE_FAULTS.map((fault) => {
        const delays = Array.from({ length: SEEDS }, (_, seed) => delayS(trial, atS, fault, seed)).flat();
        return delays.length > 0 ? `${delays.length}, ${median(delays).toFixed(0)} s` : '0';
      }),
    ]),
  );
  printTable([`Named of ${SEEDS}, median delay`, ...GAUGE_FAULTS], rows);
}

async function injectedFaults() {
  const rows = [];
  for (const folder of ['lincoln-bridge', 'ponca-bridge'] as const) {
    const records = await readRecords(folder);
    for (const from of [0, 10]) {
      const named = (fault: GaugeFault) =>
        records[0].channels.filter(
          (channel, gauge) =>
            screenRecords(withFault(records, gauge, fault, from))
              .faults()
              .join() === `${channel} ${fault}`,
        ).length;
      rows.push([`${folder}, from file ${from + 1}`, ...GAUGE_FAULTS.map(named)]);
    }
  }
  printTable(['Injected: named of 29 gauges', ...GAUGE_FAULTS], rows);
}

const parts = { speed, healthy, simulatedFaults, ...(fieldData ? { injectedFaults } : {}) };
const wanted = process.argv.slice(2);
for (const [name, run] of Object.entries(parts)) if (wanted.length === 0 || wanted.includes(name)) await run();
