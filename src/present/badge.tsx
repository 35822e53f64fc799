import type { VNode } from 'preact';
import type { AlertState } from '../../streams/alerts/alert.js';
import type { Severity } from '../../streams/model/settings/alerts.js';
import type { Status } from '../../streams/model/status.js';

/** Each tone has a shape of its own, so that none depends on colour. */
export type Tone = Severity | 'unknown' | 'good';

export interface Standing {
  tone: Tone;
  label: string;
}

export const STATUS_STANDINGS: Record<Status, Standing> = {
  change: { tone: 'critical', label: 'Change' },
  unknown: { tone: 'unknown', label: 'Unknown' },
  'no-change': { tone: 'good', label: 'No change' },
};

export const SEVERITY_STANDINGS: Record<Severity, Standing> = {
  critical: { tone: 'critical', label: 'Critical' },
  warning: { tone: 'warning', label: 'Warning' },
  info: { tone: 'info', label: 'Info' },
};

export const STATE_LABELS: Record<AlertState, string> = {
  unacknowledged: 'Unacknowledged',
  acknowledged: 'Acknowledged',
  'returned-unacknowledged': 'Cleared, unacknowledged',
  shelved: 'Shelved',
  suppressed: 'Covered by another alert',
  'out-of-service': 'Under maintenance',
  closed: 'Closed',
};

const DISC = 'M-6 0a6 6 0 1 0 12 0a6 6 0 1 0-12 0';
const SHAPES: Record<Tone, [outline: string, sign: string]> = {
  critical: ['M0-6.5L7 6H-7Z', 'M0-1.5V1.2M0 3.8V3.9'],
  warning: ['M0-7L7 0L0 7L-7 0Z', 'M0-3V0.2M0 2.8V2.9'],
  info: ['M-5.5-5.5H5.5V5.5H-5.5Z', 'M0-3V-2.9M0-0.2V3'],
  unknown: [DISC, 'M-2.5 0H2.5'],
  good: [DISC, 'M-2.8 0.2L-0.8 2.2L2.8-2'],
};

/** A tone's shape about the origin, for use within an SVG. */
export function Shape({ tone }: { tone: Tone }): VNode {
  const [outline, sign] = SHAPES[tone];
  return (
    <g class={`shape ${tone}`}>
      <path d={outline} />
      <path d={sign} />
    </g>
  );
}

export function Mark({ tone }: { tone: Tone }): VNode {
  return (
    <svg class="mark" viewBox="-8 -8 16 16" aria-hidden="true">
      <Shape tone={tone} />
    </svg>
  );
}

export function Badge({ tone, label }: Standing): VNode {
  return (
    <span class={`badge ${tone}`}>
      <Mark tone={tone} />
      {label}
    </span>
  );
}

export function SimulatedTag({ simulated }: { simulated?: boolean }): VNode | null {
  return simulated ? <span class="tag">Simulated</span> : null;
}
