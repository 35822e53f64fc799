import { z } from 'zod';

export const alertSettings = z.strictObject({});
