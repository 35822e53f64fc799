import { z } from 'zod';
import type { FindingKind } from '../findings/index.js';

export const ALERT_KINDS = [
  'crack',
  'deflection',
  'sag',
  'strain-limit',
  'overload',
  'fatigue-life',
  'sensor-fault',
  'silent-logger',
  'bad-pass',
  'unexplained',
] as const satisfies FindingKind[];

/** From least to most urgent. */
export const SEVERITIES = ['info', 'warning', 'critical'] as const;
export type Severity = (typeof SEVERITIES)[number];

/** The longest shelving or maintenance window, so that no alert is silenced and forgotten. */
export const LONGEST_HOLD_S = 30 * 86_400;

export const alertSettings = z.strictObject({
  severity: z
    .partialRecord(z.enum(ALERT_KINDS), z.enum(SEVERITIES))
    .default({})
    .describe('Replaces the built-in severity, by kind of alert.'),
  escalateAfterS: z
    .number()
    .min(5)
    .default(1800)
    .describe('How long an alert waits unacknowledged before it escalates.'),
  remindEveryS: z.number().min(5).default(14_400).describe('Time between reminders of an unacknowledged alert.'),
  sensorOnDelayS: z
    .number()
    .min(0)
    .max(3600)
    .default(10)
    .describe('How long a sensor fault waits before it is sent, to gather others with the same cause.'),
});
