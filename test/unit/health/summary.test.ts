import fc from 'fast-check';
import { expect, test } from 'vitest';
import { measure } from '../../../streams/model/measures.js';
import { emptySummary, summarise } from '../../../streams/strain/health/summary.js';

/** Few levels, so that repeats and runs of them are common. */
const reading = fc.oneof(
  { weight: 30, arbitrary: fc.integer({ min: 98, max: 104 }) },
  { weight: 1, arbitrary: fc.constantFrom(Number.NaN, -40, 250.5) },
);
const windows = fc.array(reading, { minLength: 8, maxLength: 120, size: 'max' });
const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

test("a window's summary and extent are what their definitions give", () => {
  fc.assert(
    fc.property(windows, (readings) => {
      const valid = readings.filter((value) => !Number.isNaN(value));
      const steps = valid.slice(1).map((value, i) => value - valid[i]);
      const runs = steps
        .map((step) => (step === 0 ? 'x' : ' '))
        .join('')
        .split(' ');
      const mean = sum(valid) / valid.length;
      const meanSquareStep = sum(steps.map((step) => step ** 2)) / steps.length;
      const meanProduct = sum(steps.slice(1).map((step, i) => step * steps[i])) / (steps.length - 1);
      const summary = emptySummary();
      const measures = measure(Float64Array.from(readings));
      summarise(measures, Number.NaN, summary);
      expect(summary).toEqual({
        valid: valid.length,
        repeats: runs.join('').length,
        longestRun: Math.max(...runs.map(({ length }) => length)),
        largestStep: Math.max(...steps.map(Math.abs)),
        variance: expect.closeTo(sum(valid.map((value) => (value - mean) ** 2)) / steps.length, 8),
        stepVariance: expect.closeTo(meanSquareStep / 2, 8),
        bendVariance: expect.closeTo(Math.max(0, meanSquareStep - meanProduct) / 3, 8),
      });
      expect(measures).toMatchObject({
        samples: valid.length,
        min: Math.min(...valid),
        max: Math.max(...valid),
        sum: sum(valid),
      });
    }),
    { seed: 4, numRuns: 500 },
  );
});
