import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createRandom } from '../../src/simulate/random.js';
import { createGaugeFatigue, reportGauge, trackGauge } from '../../streams/fatigue/gauge.js';
import { type CycleSink, countCycles, countOpenCycles, createResidue } from '../../streams/fatigue/rainflow.js';
import { measured } from '../../streams/model/measures.js';
import { structureSettings } from '../../streams/model/settings/index.js';
import { DAY_MS } from '../../streams/model/time.js';
import { pack } from '../../streams/state-codec.js';
import { fastest, printTable, REPEATS } from '../support/bench.js';
import { LOAD_SOURCES, measureDuty } from '../support/crane.js';
import { FatigueRig, START_MS } from '../support/fatigue.js';
import { damageErrors, referenceResults, trafficSeries } from '../support/fatigue-reference.js';
import { python } from '../support/tools.js';

const READINGS = 10_000_000;
const RATE_HZ = 100;

function countOnly(readings: Float64Array, frame: number) {
  const residue = createResidue();
  let halves = 0;
  const sink: CycleSink = (cycles) => {
    for (let i = 0; i < cycles.length; i++) halves += cycles.halves[i];
  };
  for (let at = 0; at < readings.length; at += frame) countCycles(residue, readings.subarray(at, at + frame), 0, sink);
  countOpenCycles(residue, sink);
  return halves / 2;
}

function countAndSum(readings: Float64Array, frame: number, gateMicrostrain: number) {
  const settings = structureSettings.parse({ fatigue: { gateMicrostrain, category: 71 } });
  const gauge = createGaugeFatigue(0, false);
  for (let at = 0; at < readings.length; at += frame) {
    const values = readings.subarray(at, at + frame);
    trackGauge(
      gauge,
      measured({ channel: 'G', startMs: (at * 1000) / RATE_HZ, sampleRateHz: RATE_HZ, values }),
      settings,
      'live',
    );
  }
  return reportGauge(gauge, 'G', settings, 0).totalCycles;
}

function benchSpeed(folder: string) {
  const random = createRandom(1);
  const readings = new Float64Array(READINGS).map(
    (_, i) => 100 * Math.sin(i / 300) * Math.sin(i / 7001) + random.normal(0, 2),
  );
  const file = join(folder, 'readings.f64');
  writeFileSync(file, readings);
  const peer = new URL('peers/rainflow_pylife.py', import.meta.url).pathname;
  console.log('| Frames | Work | Cycles | CPU s | Times pyLife |\n|---|---|---|---|---|');
  for (const [frames, frame] of [
    ['whole', READINGS],
    ['one second', RATE_HZ],
  ] as const) {
    const pyLife = JSON.parse(execFileSync(python, [peer, file, `${frame}`, `${REPEATS}`], { encoding: 'utf8' }));
    const runs = {
      'pyLife: count': { seconds: pyLife.seconds, result: pyLife.cycles },
      count: fastest(() => countOnly(readings, frame)),
      'count, histograms, damage': fastest(() => countAndSum(readings, frame, 0)),
      'the same, default gate': fastest(() => countAndSum(readings, frame, 5)),
    };
    for (const [work, { seconds, result }] of Object.entries(runs)) {
      console.log(
        `| ${frames} | ${work} | ${result} | ${seconds.toFixed(3)} | ${(pyLife.seconds / seconds).toFixed(1)} |`,
      );
    }
  }
}

function benchDamage() {
  console.log('\n| Record | Worst error, counted | Worst error, recomputed |\n|---|---|---|');
  for (const [length, step] of [
    [100_000, 0.01],
    [100_000, 1],
    [2000, 0.01],
  ]) {
    const series = [300, 400, 800, 1500].map((peak) => trafficSeries(peak, length, peak, step));
    const errors = referenceResults(series).flatMap(({ damage }, i) => damageErrors(series[i], damage));
    const worst = (key: 'counted' | 'recomputed') => Math.max(...errors.map((error) => error[key])).toExponential(1);
    console.log(`| ${length} readings in steps of ${step} | ${worst('counted')} | ${worst('recomputed')} |`);
  }
}

function benchState() {
  const rig = new FatigueRig({ fatigue: { category: 71 } });
  const days = Array.from({ length: 7 }, (_, seed) => trafficSeries(seed, 2000, 400, 0.01));
  console.log('\n| Days | State for one gauge, kB | Pack, ms | Report, ms |\n|---|---|---|---|');
  for (let day = 1; day <= 30 * 365; day++) {
    rig.feed(days[day % days.length], { atMs: START_MS + day * DAY_MS });
    if (![1, 365, 30 * 365].includes(day)) continue;
    const eachMs = (work: () => unknown) => fastest(() => Array.from({ length: 1000 }, work)).seconds.toFixed(3);
    console.log(
      `| ${day} | ${(pack(rig.state).length / 1000).toFixed(1)} | ${eachMs(() => pack(rig.state))} | ${eachMs(() => rig.report())} |`,
    );
  }
}

function benchCrane() {
  const rows = Object.entries(LOAD_SOURCES).map(([source, gauges]) => {
    const runs = Array.from({ length: 10 }, (_, seed) => measureDuty(100 + seed, 24, gauges));
    const believed = runs.filter(({ findings }) => findings.every(({ kind }) => kind !== 'sensor-fault'));
    const total = (key: 'lifts' | 'overloads') => runs.reduce((sum, run) => sum + (run[key] ?? 0), 0);
    const worst = (key: 'liftError' | 'spectrumError') =>
      believed.length > 0 ? `${(100 * Math.max(...believed.map((run) => Math.abs(run[key])))).toFixed(2)}%` : '';
    return [source, total('lifts'), believed.length, worst('liftError'), worst('spectrumError'), total('overloads')];
  });
  console.log();
  printTable(
    ['Weighed by', 'Lifts', 'Believed, of 10 cranes', 'Worst count error', 'Worst spectrum error', 'False overloads'],
    rows,
  );
}

const folder = mkdtempSync(join(tmpdir(), 'spanwatch-rainflow-'));
try {
  benchSpeed(folder);
} finally {
  rmSync(folder, { recursive: true });
}
benchDamage();
benchState();
benchCrane();
