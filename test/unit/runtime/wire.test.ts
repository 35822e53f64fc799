import fc from 'fast-check';
import { expect, test } from 'vitest';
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

test('a time keeps its microseconds', () => {
  expect(instantMs('1970-01-01T01:00:01.000250+01:00')).toBe(1000.25);
});
