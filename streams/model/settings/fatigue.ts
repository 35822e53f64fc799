import { z } from 'zod';

export const fatigueSettings = z.strictObject({
  gateMicrostrain: z.number().min(0).default(5).describe('The smallest rainflow range counted.'),
});

/** The part of a gauge's settings that fatigue reads. */
export const gaugeFatigueSettings = z.strictObject({});

export const craneSettings = z.strictObject({
  ratedLoadKg: z.number().positive().describe('The rated capacity.'),
});
