import { z } from 'zod';

const accuracy = z.number().min(0.5).max(1);

export const crackSettings = z.strictObject({
  accuracy: accuracy
    .default(0.7)
    .describe(
      'Pair accuracy at or above which a gauge has changed. Higher needs a larger change; lower risks false alarms.',
    ),
  minChange: z
    .number()
    .min(0.001)
    .max(1)
    .default(0.02)
    .describe("The least that a healthy gauge's response is allowed to vary, as a share, however clean its baseline."),
  baselineS: z
    .number()
    .min(40)
    .optional()
    .describe('How long the baseline learns. Without it, it closes when it has seen enough loading and variety.'),
  unexplainedAfterS: z
    .number()
    .min(0)
    .default(14_400)
    .describe('How long the gauges may fail to match the baseline, with no member to name, before an alert says so.'),
});

/** The part of a gauge's settings that the crack detector reads. */
export const gaugeCrackSettings = z.strictObject({
  accuracy: accuracy.optional().describe("Replaces the structure's accuracy for this gauge."),
});
