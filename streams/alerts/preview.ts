import type { FindingKind } from '../model/findings/index.js';
import { crackScore } from '../model/measurements/crack.js';
import type { Measurement, Point } from '../model/measurements/define.js';
import { deflectionPass } from '../model/measurements/deflection.js';
import { craneDuty, fatigueTotals } from '../model/measurements/fatigue.js';
import { strainSummary } from '../model/measurements/service.js';
import { type StructureSettings, settingsOfGauge } from '../model/settings/index.js';

/** A threshold that stored history can be held against. */
export interface PreviewRule {
  kind: FindingKind;
  measurement: Measurement;
  field: string;
  /** The paths of the settings that set the limit. */
  settings: RegExp;
  /** Undefined where no limit applies. */
  limit(settings: StructureSettings, row: Point): number | undefined;
  /** Whether a value equal to the limit raises the alert. */
  inclusive: boolean;
}

/** What one gauge, or the span, would have raised. */
export interface PreviewedAlert {
  kind: FindingKind;
  channel?: string;
  /** The first and last rows past the limit. */
  atMs: number;
  lastMs: number;
  /** Separate spells past the limit. */
  occurrences: number;
  worst: number;
  limit: number;
}

const lifeRule = {
  kind: 'fatigue-life',
  settings: /^fatigue\.lifeLimit$/,
  limit: (settings) => settings.fatigue.lifeLimit,
  inclusive: true,
} satisfies Partial<PreviewRule>;

export const PREVIEW_RULES: readonly PreviewRule[] = [
  {
    kind: 'crack',
    measurement: crackScore,
    field: 'accuracy',
    settings: /^(gauges\..+\.)?crack\.accuracy$/,
    limit: (settings, { tag = '' }) => settingsOfGauge(settings, tag).crack.accuracy ?? settings.crack.accuracy,
    inclusive: true,
  },
  {
    kind: 'strain-limit',
    measurement: strainSummary,
    field: 'peak',
    settings: /^(gauges\..+\.)?strainLimitMicrostrain$/,
    limit: (settings, { tag = '' }) =>
      settingsOfGauge(settings, tag).strainLimitMicrostrain ?? settings.strainLimitMicrostrain,
    inclusive: false,
  },
  {
    kind: 'deflection',
    measurement: deflectionPass,
    field: 'peakResidualMm',
    settings: /^deflection\.smallestDefectMm$/,
    // Ripple that was not a defect would be one only if it stood clear of the noise.
    limit: ({ deflection }, { fields }) =>
      fields.defectMm > 0 ? deflection.smallestDefectMm : Math.max(deflection.smallestDefectMm, fields.detectableMm),
    inclusive: true,
  },
  {
    kind: 'sag',
    measurement: deflectionPass,
    field: 'sagMm',
    settings: /^deflection\.sagLimitMm$/,
    limit: ({ deflection }, { fields }) => deflection.sagLimitMm ?? fields.sagLimitMm,
    inclusive: false,
  },
  { ...lifeRule, measurement: fatigueTotals, field: 'lifeUsed' },
  { ...lifeRule, measurement: craneDuty, field: 'periodUsed' },
];

/** The alerts that `rows` of the rule's measurement would raise. Each tag's rows must be in time order. */
export function previewAlerts(
  rule: PreviewRule,
  rows: readonly Point[],
  settings: StructureSettings,
): PreviewedAlert[] {
  const alerts = new Map<string | undefined, PreviewedAlert>();
  const pastLimit = new Set<string | undefined>();
  for (const row of rows) {
    const { tag: channel, timeMs } = row;
    const value = Math.abs(row.fields[rule.field]);
    const limit = rule.limit(settings, row);
    if (limit === undefined || Number.isNaN(value + limit)) continue;
    if (rule.inclusive ? value < limit : value <= limit) {
      pastLimit.delete(channel);
      continue;
    }
    const first = { kind: rule.kind, channel, atMs: timeMs, lastMs: timeMs, occurrences: 0, worst: value, limit };
    const alert = alerts.get(channel) ?? first;
    alert.lastMs = timeMs;
    alert.worst = Math.max(alert.worst, value);
    if (!pastLimit.has(channel)) alert.occurrences++;
    pastLimit.add(channel);
    alerts.set(channel, alert);
  }
  return [...alerts.values()];
}

/** The settings in a patch that stored history cannot speak for, since they change what is measured. */
export function notPreviewed(patch: object): string[] {
  return pathsOf(patch).filter((path) => !PREVIEW_RULES.some((rule) => rule.settings.test(path)));
}

function pathsOf(patch: object): string[] {
  return Object.entries(patch).flatMap(([key, value]) =>
    value?.constructor === Object ? pathsOf(value).map((path) => `${key}.${path}`) : key,
  );
}
