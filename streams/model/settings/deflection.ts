import { z } from 'zod';

export const deflectionSettings = z.strictObject({
  baselinePasses: z.int().min(2).max(50).default(5).describe('Healthy passes that make the baseline.'),
});
