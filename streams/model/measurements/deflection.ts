import type { Measurement } from './define.js';

export const deflectionPass = {
  name: 'deflection',
  fields: { peakResidualMm: 'mm', score: 'share', sagMm: 'mm', sagLimitMm: 'mm', temperatureC: '°C' },
} as const satisfies Measurement;
