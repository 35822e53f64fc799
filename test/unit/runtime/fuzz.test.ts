import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { loadNetworks } from '../../../src/adapters/models/index.js';
import { readArchive, writeArchive } from '../../../src/runtime/backup/archive.js';
import { decodeState, encodeState } from '../../../src/runtime/checkpoint.js';
import { decodeFogInput, decodeStrainInput } from '../../../src/runtime/inputs.js';
import { jsonRecord } from '../../../src/runtime/records.js';
import { createStrainSimulator } from '../../../src/simulate/strain/index.js';
import { InputError } from '../../../streams/model/input-error.js';
import { encodeFrame } from '../../../streams/model/wire.js';
import { drive } from '../../../streams/stage.js';
import { strainStage } from '../../../streams/strain/stage.js';
import { damaged } from '../../support/damage.js';
import { learnedSpan } from '../../support/deflection.js';
import { frameOf, payloadOf } from '../../support/frames.js';
import { newStrainState } from '../../support/pipeline.js';
import { scratchFolder } from '../../support/service.js';

const time = '2021-01-01T00:00:00Z';
const jsonOf = (value: unknown) => Buffer.from(JSON.stringify(value));
const jsonByte = fc.constantFrom(...Buffer.from('{}[]",:-.e019n\\ '));

/** What `read` gives, or nothing if it refuses the input as bad. Any other failure is ours. */
function readOrRefuse<Result>(read: () => Result) {
  try {
    return read();
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

describe('a damaged frame is refused as bad input, or goes through the pipeline', () => {
  const frame = frameOf(1.7e12, 100, { A: [1, 2, 3], B: [4, 5, 6] });

  test.each([
    ['binary', damaged(encodeFrame(frame)).filter(([first]) => first !== 0xc1)],
    ['JSON', damaged(jsonOf(payloadOf(frame)), jsonByte)],
  ])('as %s', (_, inputs) => {
    let read = 0;
    const property = fc.property(inputs, (bytes) => {
      const input = readOrRefuse(() => decodeStrainInput(bytes));
      if (!input) return;
      const state = newStrainState();
      const push = drive(strainStage.operator(state));
      for (const each of [{ type: 'frame', frame }, input, { type: 'flush' }]) push(each as never);
      expect(strainStage.report(state).channels.length).toBeGreaterThanOrEqual(2);
      read++;
    });
    fc.assert(property, { seed: 2, numRuns: 3000 });
    expect(read).toBeGreaterThan(10);
  });
});

describe('a pass', async () => {
  const { span, run } = learnedSpan(await loadNetworks(), { seed: 4, spanM: 4, spacingM: 0.02 });
  const wild = fc.oneof(fc.constantFrom(0, -1, 1e-300, 999_999, 1e300, -1e300), fc.double({ noNaN: true }));

  test('with damaged JSON is read or refused as bad input', () => {
    const profile = { time, positionM: [0, 1, 2], deflectionMm: [1, 2, 3], temperatureC: 9 };
    const raw = { time, sampleRateHz: 5, gyroRateDegS: [0, 1, 0], odometerM: [0, 1, 2] };
    const inputs = fc.oneof(...[profile, raw].map((payload) => damaged(jsonOf(payload), jsonByte)));
    const isPassOrRefused = (bytes: Buffer) => (readOrRefuse(() => decodeFogInput(bytes))?.type ?? 'pass') === 'pass';
    fc.assert(fc.property(inputs, isPassOrRefused), { seed: 3, numRuns: 3000 });
  });

  test('with wild numbers in it is judged or set aside, and is never damage', () => {
    const spoil = fc.tuple(fc.constantFrom('positionM', 'deflectionMm'), fc.nat(199), wild);
    const property = fc.property(fc.array(spoil, { minLength: 1, maxLength: 3 }), (edits) => {
      const { timeMs, spacingM, deflectionMm } = run();
      const pass = { timeMs, spacingM, deflectionMm, positionM: deflectionMm.map((_, i) => i * spacingM) };
      for (const [field, at, value] of edits) pass[field][at] = value;
      expect(span.judge(pass).filter(({ kind }) => kind !== 'bad-pass')).toEqual([]);
    });
    fc.assert(property, { seed: 4, numRuns: 100 });
  });

  test.each([30, -9999])('with a jolt of %i mm as the trolley starts shows no sag', (joltMm) => {
    const pass = run();
    for (let i = 0; i < 10; i++) pass.deflectionMm[i] += joltMm;
    expect(span.judge(pass).filter(({ kind }) => kind !== 'bad-pass')).toEqual([]);
  });
});

test("another producer's own type and version are bad input, and not a later release", () => {
  expect(() => decodeStrainInput(jsonOf({ type: 'strain', version: 2 }))).toThrow(/^type: /);
  expect(() => decodeStrainInput(jsonOf({ type: 'tick', version: 2 }))).toThrow('Upgrade Spanwatch');
});

test('a damaged checkpoint is always refused, and says whose it is', () => {
  const state = newStrainState();
  const frame = createStrainSimulator({ structure: 'rig', seed: 1, gaugeCount: 4, sampleRateHz: 10 }).next(60);
  drive(strainStage.operator(state))({ type: 'frame', frame });
  const property = fc.property(damaged(encodeState(strainStage, state)), (bytes) => {
    expect(() => decodeState(strainStage, bytes, 'pier-2')).toThrow('The strain checkpoint of pier-2 is damaged');
  });
  fc.assert(property, { seed: 5, numRuns: 2000 });
});

test('a damaged backup is refused, unless all its records are whole', async () => {
  const records = ['a', 'b', 'c'].map((key) => jsonRecord('audit', key, { entry: { by: key.repeat(50) } }));
  const path = join(scratchFolder(), 'backup');
  const textOf = ({ topic, key, value }: (typeof records)[0]) => `${topic} ${key} ${Buffer.from(value ?? [])}`;
  const property = fc.asyncProperty(damaged(await buffer(writeArchive(Readable.from(records)))), async (bytes) => {
    writeFileSync(path, bytes);
    const outcome = await Readable.from(readArchive(path)).map(textOf).toArray().catch(String);
    expect(outcome).toBeOneOf([records.map(textOf), `InputError: ${path} is not a whole Spanwatch backup.`]);
  });
  await fc.assert(property, { seed: 6, numRuns: 600 });
});
