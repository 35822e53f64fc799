import { z } from 'zod';

/** A baseline is made from at most this many passes: the latest ones. */
export const MOST_BASELINE_PASSES = 16;

export const deflectionSettings = z.strictObject({
  baselinePasses: z
    .int()
    .min(2)
    .max(MOST_BASELINE_PASSES)
    .default(5)
    .describe('Healthy passes that make the baseline.'),
  smallestDefectMm: z
    .number()
    .min(0.02)
    .max(1000)
    .default(0.12)
    .describe('The smallest local defect reported. The noise in the baseline can raise it, and so does a long defect.'),
  sagLimitMm: z
    .number()
    .positive()
    .optional()
    .describe(
      'The smallest broad sag or rise reported; the scatter of the baseline can raise it. By default it is the span ' +
        'over 1,500, or over 4,000 when corrected for temperature.',
    ),
  model: z
    .string()
    .min(1)
    .max(500)
    .optional()
    .describe('The path of a model from `spanwatch train`. It names defects at the sites that it was trained on.'),
});

export type DeflectionSettings = z.output<typeof deflectionSettings>;
