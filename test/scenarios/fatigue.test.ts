import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { SimulatedEvent } from '../../src/simulate/strain/events.js';
import { CRANE_RATED_LOAD_KG, createStrainSimulator } from '../../src/simulate/strain/index.js';
import { type StrainFrame, samplesIn } from '../../streams/model/strain.js';
import { drive } from '../../streams/stage.js';
import { pack, unpack } from '../../streams/state-codec.js';
import { type StrainInput, type StrainState, strainStage } from '../../streams/strain/stage.js';
import { cutAt } from '../support/frames.js';
import { asInput, newStrainState, runStrain } from '../support/pipeline.js';

const SETTINGS = {
  loadChannel: 'HOOK',
  fatigue: { category: 36 },
  crane: { ratedLoadKg: CRANE_RATED_LOAD_KG, design: { cyclesClass: 'U5', spectrumClass: 'Qp3' } },
} as const;

function crane(events: SimulatedEvent[] = [], loadScale?: (timeS: number) => number) {
  return createStrainSimulator({ structure: 'crane', seed: 2, loadChannel: 'HOOK', events, loadScale }).next(1800);
}

const fatigueOf = (...inputs: (StrainFrame | StrainInput)[]) => runStrain(inputs, SETTINGS).report.fatigue;
const chord = (frame: StrainFrame) => fatigueOf(frame).gauges.find(({ channel }) => channel === 'SG03');
const healthy = chord(crane());

test.each(['spiking', 'offset-jump', 'noisy', 'dead', 'stuck'] as const)(
  'a gauge that is %s adds no damage',
  (fault) => {
    const faulty = chord(
      crane([{ type: 'fault', gauge: 'SG03', fault, atS: 700, durationS: 400, sizeMicrostrain: 2000 }]),
    );
    const ratio = (faulty?.life?.damage ?? 0) / (healthy?.life?.damage ?? 0);
    expect(ratio).toBeGreaterThan(0.4);
    expect(ratio).toBeLessThan(1.1);
  },
);

test('a real overload, which every gauge sees, counts in full and is reported', () => {
  const frame = crane([], (timeS) => (timeS > 900 && timeS < 1200 ? 4 : 1));
  const { report, findings } = runStrain([frame], SETTINGS);
  const unscreened = runStrain([frame], { ...SETTINGS, fatigue: { category: 36, gateMicrostrain: 0 } }).report;
  expect(report.fatigue.lifeUsed).toBeGreaterThan(3 * (fatigueOf(crane()).lifeUsed ?? Infinity));
  for (const [i, gauge] of report.fatigue.gauges.entries()) {
    expect(gauge.largestRangeMpa).toBeCloseTo(unscreened.fatigue.gauges[i].largestRangeMpa, 0);
  }
  expect(findings.some(({ kind }) => kind === 'overload')).toBe(true);
});

test('a new baseline leaves the totals as they are', () => {
  const [first, second] = cutAt(crane(), [9000]);
  const redo = { type: 'baseline', action: 'redo', issued: { id: '1', by: 'test', atMs: 0 } } as const;
  expect(fatigueOf(first, redo, second)).toEqual(fatigueOf(first, second));
});

test('the totals are the same for any frames, duplicates and restarts', () => {
  const [record] = cutAt(crane(), [4000]);
  const expected = fatigueOf(record);
  expect(expected.crane?.lifts).toBeGreaterThan(1);
  const cut = fc.record({ at: fc.nat(samplesIn(record)), repeats: fc.boolean(), restarts: fc.boolean() });
  const property = fc.property(fc.array(cut, { minLength: 1, maxLength: 10 }), (cuts) => {
    let state = newStrainState(SETTINGS);
    const push = (input: StrainFrame | StrainInput) => drive(strainStage.operator(state))(asInput(input));
    const frames = cutAt(
      record,
      cuts.map(({ at }) => at),
    );
    for (const [i, frame] of frames.entries()) {
      push(frame);
      if (cuts[i]?.restarts) state = unpack<StrainState>(pack(state));
      if (cuts[i]?.repeats) push(frames[cuts[i].at % (i + 1)]);
    }
    push({ type: 'flush' });
    expect(strainStage.report(state).fatigue).toEqual(expected);
  });
  fc.assert(property, { seed: 7, numRuns: 15 });
});
