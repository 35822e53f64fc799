import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { createStrainSimulator, type StrainSimulatorOptions } from '../../src/simulate/strain/index.js';
import { channelValues, type StrainFrame } from '../../streams/model/strain.js';
import { INVERSE_PENALTY, type PairFit } from '../../streams/strain/paper/logistic.js';
import { type Columns, normalised, rangeOf } from '../../streams/strain/paper/pairs.js';
import { python } from './tools.js';

const SWAP_MEMBER_S = 1800;

/** A test of the sound rig, and another half an hour later with one member's response changed by a crack. */
export function rigTests(member: string, change: number, seconds: number, options: Partial<StrainSimulatorOptions>) {
  const rig = createStrainSimulator({ structure: 'rig', seed: 1, ...options });
  const baseline = rig.next(seconds);
  rig.skip(SWAP_MEMBER_S);
  rig.inject({ type: 'crack', gauge: member, change });
  const channel = rig.gauges.find((gauge) => gauge.member === member)?.name;
  return { baseline, record: rig.next(seconds), channel };
}

export function columnsOf(frame: StrainFrame): Columns {
  return frame.channels.map((_, gauge) => channelValues(frame, gauge));
}

/** Every pair fitted by scikit-learn, once for each set of `LogisticRegression` arguments. */
export function fitWithScikitLearn(baseline: Columns, current: Columns, runs: object[]) {
  const range = rangeOf([...baseline, ...current]);
  const input = JSON.stringify({
    columns: baseline.map((column, gauge) => [...normalised(column, current[gauge], range)]),
    runs: runs.map((run) => ({ C: INVERSE_PENALTY, ...run })),
  });
  const script = fileURLToPath(new URL('../bench/peers/pair_fits_sklearn.py', import.meta.url));
  return JSON.parse(execFileSync(python, [script], { input, encoding: 'utf8' })) as {
    seconds: number;
    fits: PairFit[];
  }[];
}
