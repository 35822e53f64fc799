// It times the built library, since tsx makes every closure slower.
import { createStrainSimulator, drive, encodeState, type StrainFrame, strainStage, structureSettings } from 'spanwatch';
import type { StrainSimulatorOptions } from '../../src/simulate/strain/index.js';
import { fastest, printTable } from '../support/bench.js';

const settings = structureSettings.parse({ fatigue: { category: 71 } });

function record(seconds: number, options: Partial<StrainSimulatorOptions> = {}) {
  const simulator = createStrainSimulator({ structure: 'bridge', seed: 901, sampleRateHz: 100, ...options });
  return Array.from({ length: seconds }, () => simulator.next(1));
}

const readingsIn = (frames: StrainFrame[]) => frames.length * frames[0].values.length;

function runPipelines(frames: StrainFrame[], structures = 1) {
  const states = Array.from({ length: structures }, () =>
    strainStage.initial({ structure: 'a', settings, settingsRevision: 0 }),
  );
  const pushes = states.map((state) => drive(strainStage.operator(state)));
  for (const frame of frames) for (const push of pushes) push({ type: 'frame', frame });
  return states[0];
}

/** The least that any such pipeline does: two filters, turning points, and a covariance of the decimated rows. */
function bareLoop(frames: StrainFrame[]) {
  const gauges = frames[0].channels.length;
  const samples = frames[0].values.length / gauges;
  const rowCount = Math.ceil(samples / 10);
  const memory = new Float64Array(4 * gauges);
  const rows = new Float64Array(rowCount * gauges);
  const covariance = new Float64Array(gauges * gauges);
  let turns = 0;
  for (const { values } of frames) {
    for (let gauge = 0; gauge < gauges; gauge++) turns += filterGauge(values, gauge, samples, memory, rows);
    addProducts(rows, gauges, rowCount, covariance);
  }
  return turns + covariance[0];
}

function filterGauge(values: Float64Array, gauge: number, samples: number, memory: Float64Array, rows: Float64Array) {
  let low = memory[4 * gauge];
  let slow = memory[4 * gauge + 1];
  let last = memory[4 * gauge + 2];
  let rising = memory[4 * gauge + 3] | 0;
  let turns = 0;
  let row = gauge * Math.ceil(samples / 10);
  for (let i = gauge * samples, end = i + samples; i < end; ) {
    for (const rowEnd = Math.min(end, i + 10); i < rowEnd; i++) {
      const value = values[i];
      low = 0.8 * low + 0.2 * value;
      slow = 0.999 * slow + 0.001 * low;
      const up = +(value > last);
      turns = (turns + (up ^ rising)) | 0;
      rising = up;
      last = value;
    }
    rows[row++] = low - slow;
  }
  memory[4 * gauge] = low;
  memory[4 * gauge + 1] = slow;
  memory[4 * gauge + 2] = last;
  memory[4 * gauge + 3] = rising;
  return turns;
}

function addProducts(rows: Float64Array, gauges: number, rowCount: number, covariance: Float64Array) {
  for (let a = 0; a < gauges; a++) {
    for (let b = 0; b <= a; b++) {
      let sum = 0;
      for (let row = 0; row < rowCount; row++) sum += rows[a * rowCount + row] * rows[b * rowCount + row];
      covariance[a * gauges + b] += sum;
    }
  }
}

/** V8 needs some seconds to compile the pipeline, and a service runs for months. */
const secondsFor = (work: () => unknown) => fastest(work, 10).seconds;
const millionsPerS = (frames: StrainFrame[], work: () => unknown) => readingsIn(frames) / secondsFor(work) / 1e6;

printTable(
  ['One-second frames', 'Pipeline, M readings/s', 'Bare loop', 'Times slower', 'Checkpoint, kB'],
  (
    [
      ['Bridge, 24 gauges, 100 Hz, 3 h', 10_800, {}],
      ['Crane, 24 gauges, 100 Hz, 3 h', 10_800, { structure: 'crane' }],
      ['Bridge, 4 gauges, 10 Hz, 12 h', 43_200, { gaugeCount: 4, sampleRateHz: 10 }],
      ['Bridge, 240 gauges, 100 Hz, 1 h', 3600, { gaugeCount: 240 }],
    ] as const
  ).map(([name, seconds, options]) => {
    const frames = record(seconds, options);
    const ours = millionsPerS(frames, () => runPipelines(frames));
    const bare = millionsPerS(frames, () => bareLoop(frames));
    const checkpointKb = encodeState(strainStage, runPipelines(frames)).length / 1000;
    return [name, ours.toFixed(1), bare.toFixed(1), (bare / ours).toFixed(1), checkpointKb.toFixed(0)];
  }),
);

const long = record(20 * 3600, { sampleRateHz: 20 });
const short = long.slice(0, long.length / 10);
const once = secondsFor(() => runPipelines(short));
printTable(
  ['Ten times the', 'Times the CPU time (target: 11)'],
  [
    ['Duration, 2 h to 20 h', (fastest(() => runPipelines(long)).seconds / once).toFixed(1)],
    ['Structures, 1 to 10', (fastest(() => runPipelines(short, 10)).seconds / once).toFixed(1)],
  ],
);
