import type { Measurement } from './define.js';

export const strainSummary = {
  name: 'strain',
  tag: 'channel',
  fields: { min: 'microstrain', max: 'microstrain', mean: 'microstrain', peak: 'microstrain', samples: 'readings' },
} as const satisfies Measurement;

export const temperatureSummary = {
  name: 'temperature',
  tag: 'channel',
  fields: { mean: '°C' },
} as const satisfies Measurement;

export const alertChange = {
  name: 'alert',
  tag: 'kind',
  fields: { open: '1 while the alert is open' },
} as const satisfies Measurement;

/** At wall time, whenever a count changes. */
export const openAlerts = {
  name: 'open_alerts',
  fields: { structural: 'alerts', maintenance: 'alerts' },
} as const satisfies Measurement;
