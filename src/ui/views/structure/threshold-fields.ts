import type { StructureSettings } from '../../../../streams/model/settings/index.js';

export interface ThresholdField {
  /** Its place in the settings, or in a gauge's. */
  path: string[];
  label: string;
  hint: string;
  /** What is shown, over what is stored. */
  factor?: number;
  /** Whether a single gauge can have its own. */
  perGauge?: boolean;
}

export const THRESHOLD_FIELDS: ThresholdField[] = [
  {
    path: ['crack', 'accuracy'],
    label: 'Crack accuracy (%)',
    hint: 'From 50 to 100. Higher needs a larger change; lower risks false alarms.',
    factor: 100,
    perGauge: true,
  },
  {
    path: ['crack', 'minChange'],
    label: 'Allowed variation (%)',
    hint: "The least that a healthy gauge's response may vary.",
    factor: 100,
  },
  {
    path: ['strainLimitMicrostrain'],
    label: 'Strain limit (µε)',
    hint: 'Alert on any reading beyond this.',
    perGauge: true,
  },
  {
    path: ['fatigue', 'category'],
    label: 'Detail category',
    hint: 'An EN 1993-1-9 number such as 71, or an AASHTO letter.',
    perGauge: true,
  },
  {
    path: ['fatigue', 'lifeLimit'],
    label: 'Life limit (%)',
    hint: 'Alert at this share of fatigue life.',
    factor: 100,
  },
  {
    path: ['deflection', 'smallestDefectMm'],
    label: 'Smallest defect (mm)',
    hint: 'The least local dip or rise that a pass reports.',
  },
  { path: ['deflection', 'sagLimitMm'], label: 'Sag limit (mm)', hint: 'If not set, it follows from the span.' },
  { path: ['silentAfterS'], label: 'Silent after (min)', hint: 'How long a logger may send nothing.', factor: 1 / 60 },
  {
    path: ['alerts', 'escalateAfterS'],
    label: 'Escalate after (min)',
    hint: 'How long an alert may wait unacknowledged.',
    factor: 1 / 60,
  },
];

type Tree = { [key: string]: unknown };

/** Takes the binary noise out of a change of unit. */
const tidy = (value: number): number => Number(value.toPrecision(12));

function pathFor({ path }: ThresholdField, gauge: string): string[] {
  return gauge ? ['gauges', gauge, ...path] : path;
}

/** A setting as its field shows it. */
export function shownValue(settings: StructureSettings, field: ThresholdField, gauge: string): string {
  const value = pathFor(field, gauge).reduce<unknown>((tree, key) => (tree as Tree | undefined)?.[key], settings);
  if (typeof value === 'number') return String(tidy(value * (field.factor ?? 1)));
  return typeof value === 'object' ? 'own curve' : String(value ?? '');
}

/** A merge patch of the edited fields. An emptied field goes back to the config's value; the service checks the rest. */
export function patchOf(edits: Map<ThresholdField, string>, gauge: string): Tree {
  const patch: Tree = Object.create(null);
  for (const [field, typed] of edits) {
    const path = pathFor(field, gauge);
    let branch = patch;
    for (const key of path.slice(0, -1)) {
      branch[key] ??= Object.create(null);
      branch = branch[key] as Tree;
    }
    const text = typed.trim();
    const number = tidy(Number(text) / (field.factor ?? 1));
    branch[path[path.length - 1]] = text === '' ? null : Number.isFinite(number) ? number : text;
  }
  return patch;
}
