import type { Measurement } from './define.js';

export const fatigueTotals = {
  name: 'fatigue',
  tag: 'channel',
  fields: {
    cycles: 'cycles',
    equivalentRangeMpa: 'MPa',
    damage: 'share of life, as measured',
    lifeUsed: 'share of life, with earlier use and the estimate for gaps',
    remainingYears: 'years',
  },
} as const satisfies Measurement;

export const craneDuty = {
  name: 'crane_duty',
  fields: {
    lifts: 'lifts',
    overloads: 'lifts',
    spectrumFactor: 'ratio',
    periodUsed: 'share of the design working period',
    remainingYears: 'years',
  },
} as const satisfies Measurement;
