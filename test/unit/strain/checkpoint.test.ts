import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeState, encodeState } from '../../../src/runtime/checkpoint.js';
import { createStrainSimulator } from '../../../src/simulate/strain/index.js';
import { drive } from '../../../streams/stage.js';
import { type StrainState, strainStage } from '../../../streams/strain/stage.js';
import { cutAt, cutFrame } from '../../support/frames.js';
import { findingsIn, newStrainState } from '../../support/pipeline.js';

const SAMPLES = 12_000;
const record = createStrainSimulator({
  structure: 'rig',
  seed: 5,
  gaugeCount: 8,
  sampleRateHz: 20,
  events: [
    { type: 'fault', gauge: 'SG02', fault: 'stuck', atS: 380, durationS: 60 },
    { type: 'gain', gauge: 'SG05', change: -0.15, atS: 450 },
  ],
}).next(SAMPLES / 20);

/** Restores from a checkpoint at every cut. Raw captures are left out: checkpoints do not hold the readings. */
function runWithRestores(cuts: number[]) {
  let state = newStrainState({ fatigue: { category: 71 } });
  const inputs = [
    ...cutAt(record, cuts).map((frame) => ({ type: 'frame', frame }) as const),
    { type: 'flush' } as const,
  ];
  const outputs = inputs.flatMap((input) => {
    state = decodeState(strainStage, encodeState(strainStage, state));
    return drive(strainStage.operator(state))(input).filter(({ type }) => type !== 'capture');
  });
  return { outputs, report: strainStage.report(state) };
}

test('cutting the input anywhere, checkpointing and restoring gives the same output', () => {
  const expected = runWithRestores([]);
  expect(new Set(findingsIn(expected.outputs).map(({ kind, subject }) => `${kind} ${subject}`))).toEqual(
    new Set(['sensor-fault SG02', 'crack SG05']),
  );
  fc.assert(
    fc.property(
      fc.array(fc.integer({ min: 1, max: SAMPLES - 1 }), { minLength: 1, maxLength: 40, size: 'max' }),
      (cuts) => {
        expect(runWithRestores(cuts)).toEqual(expected);
      },
    ),
    { seed: 3, numRuns: 25 },
  );
});

test('a version 1 checkpoint, with readings that wait for a gap, a window and backfill, carries on as a new one does', () => {
  const [first, second] = [record.channels.slice(0, 3), record.channels.slice(3)];
  // The fixture is version 1's state after these frames.
  const before = [
    cutFrame(record, 100, 800),
    cutFrame(record, 800, 930),
    cutFrame(record, 20, 50),
    cutFrame(record, 930, 1000, first),
    cutFrame(record, 960, 980, second),
  ];
  const after = [cutFrame(record, 930, 1000, second), cutFrame(record, 50, 100), cutFrame(record, 1000)];
  const carryOn = (state: StrainState) => {
    const report = strainStage.report(state);
    const push = drive(strainStage.operator(state));
    const outputs = after.flatMap((frame) => push({ type: 'frame', frame }));
    return { reports: [report, strainStage.report(state)], findings: findingsIn(outputs) };
  };
  const current = newStrainState();
  const push = drive(strainStage.operator(current));
  for (const frame of before) push({ type: 'frame', frame });
  const expected = carryOn(current);
  expect(expected.reports[0].readings).toEqual({ repeated: 0, backfilled: 240, waiting: 310 });
  expect(carryOn(decodeState(strainStage, readFileSync('test/fixtures/formats-1/strain-waiting.checkpoint')))).toEqual(
    expected,
  );
});

test('a checkpoint from a later release is refused', () => {
  const later = encodeState({ ...strainStage, version: strainStage.version + 1 }, newStrainState());
  expect(() => decodeState(strainStage, later)).toThrow(/format version 4.*Upgrade Spanwatch/);
});
