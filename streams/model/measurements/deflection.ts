import type { Measurement } from './define.js';

export const deflectionPass = {
  name: 'deflection',
  fields: {
    /** The unsigned size of the pass's largest local defect, or of its largest ripple if it has none. */
    peakResidualMm: 'mm',
    /** The unsigned size of the pass's largest local defect, or 0. */
    defectMm: 'mm',
    detectableMm: 'mm',
    score: 'share',
    sagMm: 'mm',
    sagLimitMm: 'mm',
    temperatureC: '°C',
  },
} as const satisfies Measurement;
