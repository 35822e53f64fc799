import type { Measurement } from './define.js';

export const fatigueTotals = {
  name: 'fatigue',
  tag: 'channel',
  fields: { cycles: 'cycles', equivalentRangeMpa: 'MPa', damage: 'share of life' },
} as const satisfies Measurement;

export const craneDuty = {
  name: 'crane_duty',
  fields: { lifts: 'lifts', spectrumFactor: 'ratio', periodUsed: 'share of the design working period' },
} as const satisfies Measurement;
