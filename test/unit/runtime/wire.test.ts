import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeStrainInput } from '../../../src/runtime/inputs.js';
import { InputError } from '../../../streams/model/input-error.js';
import { instantMs } from '../../../streams/model/payloads.js';
import { decodeFrame, encodeFrame } from '../../../streams/model/wire.js';
import { frameOf } from '../../support/frames.js';

const reading = fc.oneof(fc.double({ min: -5000, max: 5000 }), fc.integer({ min: -5000, max: 5000 }));

test('a frame survives the binary format exactly, at any alignment', () => {
  fc.assert(
    fc.property(fc.array(reading, { minLength: 1 }), fc.nat(7), (values, shift) => {
      const frame = frameOf(1.7e12 + 0.25, 256, { 'µε 1': values, B: values });
      const bytes = Buffer.concat([Buffer.alloc(shift), encodeFrame(frame)]).subarray(shift);
      expect(decodeFrame(bytes)).toEqual(frame);
    }),
    { seed: 1 },
  );
});

test("loggers' marks for a missing reading never become strain", () => {
  const { values } = decodeFrame(encodeFrame(frameOf(0, 1, { A: [-7999, -1e6, Infinity, 3.4e38, 12] })));
  expect([...values]).toEqual([NaN, NaN, NaN, NaN, 12]);
});

test('a damaged frame is either read or refused as bad input', () => {
  const sound = encodeFrame(frameOf(1.7e12, 100, { A: [1, 2, 3], B: [4, 5, 6] }));
  const damage = fc.array(fc.tuple(fc.nat(sound.length - 1), fc.nat(255)), { minLength: 1, maxLength: 4 });
  fc.assert(
    fc.property(damage, fc.option(fc.nat(sound.length), { nil: undefined }), (edits, length) => {
      const bytes = sound.slice(0, length);
      for (const [place, byte] of edits) bytes[place] = byte;
      fc.pre(bytes[0] !== 0xc1);
      try {
        return decodeStrainInput(bytes).type === 'frame';
      } catch (error) {
        return error instanceof InputError;
      }
    }),
    { seed: 2, numRuns: 5000 },
  );
});

test('a time keeps its microseconds', () => {
  expect(instantMs('1970-01-01T01:00:01.000250+01:00')).toBe(1000.25);
});
