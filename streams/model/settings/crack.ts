import { z } from 'zod';

export const crackSettings = z.strictObject({
  accuracy: z.number().min(0.5).max(1).default(0.7).describe('Pair accuracy at or above which a gauge has changed.'),
});

/** The part of a gauge's settings that the crack detector reads. */
export const gaugeCrackSettings = z.strictObject({
  accuracy: z.number().min(0.5).max(1).optional().describe("Replaces the structure's accuracy for this gauge."),
});
