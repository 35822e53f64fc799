import type { Measurement } from './define.js';

export const crackScore = {
  name: 'crack_score',
  tag: 'channel',
  fields: { accuracy: 'share', change: 'share', detectableChange: 'share' },
} as const satisfies Measurement;
