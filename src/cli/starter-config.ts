import type { FileSummary } from '../adapters/files/summary.js';

const MOST_TEMPERATURE_CHANNELS = 7;

/** JSON strings are YAML strings too, and keep any name from being taken for syntax. */
const quoted = (text: string): string => JSON.stringify(text);

/** A valid config for the structure that a sample file came from, with the usual next steps as comments. */
export function starterConfig(structure: string, summaries: readonly FileSummary[], notes: readonly string[]): string {
  const [{ kind, ignoredColumns }] = summaries;
  const gauges = summaries.flatMap(({ columns }) => columns.filter(({ role }) => role === 'strain'));
  const measuring = (quantity: string): string[] =>
    ignoredColumns.filter((column) => column.quantity === quantity).map(({ name }) => quoted(name));
  const temperatures = measuring('temperature').slice(0, MOST_TEMPERATURE_CHANNELS);
  const [load = '"HOOK"'] = measuring('load');
  const lines = [
    '# Spanwatch config. After an edit, run: spanwatch check-config FILE',
    ...notes.map((note) => `# ${note.replace(/\p{Cc}/gu, ' ')}`),
    '',
    'structures:',
    `  ${quoted(structure)}:`,
    '    # The name that pages and alerts show.',
    `    name: ${quoted(structure)}`,
  ];
  if (kind === 'pass') return `${lines.join('\n')}\n`;
  const strain = [
    '',
    '# Columns that carry temperature. They are stored beside the strain.',
    `temperatureChannels: [${temperatures.join(', ')}]`,
    '',
    '# For a crane: the column with the hook load, and the rated capacity.',
    `# loadChannel: ${load}`,
    '# crane: { ratedLoadKg: 8000 }',
    '',
    '# The EN 1993-1-9 detail category. Without one, cycles are counted but no life is estimated.',
    '# fatigue: { category: 71 }',
    '',
    '# How long a logger may send nothing before an alert, in seconds.',
    '# silentAfterS: 7200',
    '',
    '# Alerts name the member that a gauge is on. A gauge may also have a label and dated calibrations:',
    '#   label: Midspan, underside',
    '#   member: Lower chord L4-L5',
    '#   calibrations:',
    '#     - { from: "2025-01-01T00:00:00Z", gain: 1.02, offsetMicrostrain: 0 }',
    'gauges:',
    ...gauges.map(({ name }) => `  ${quoted(name)}: {}`),
  ];
  return `${[...lines, ...strain.map((line) => line && `    ${line}`)].join('\n')}\n`;
}
