import Table from 'cli-table3';
import type { Status } from '../../streams/model/status.js';
import { describeFile, showDuration } from '../adapters/files/describe.js';
import type { AnalysisDocument, BaselineUsed, ListedFinding } from './document.js';
import type { PaperDocument } from './paper.js';

const VERDICTS: Record<Status, string> = {
  change: 'CHANGE since baseline',
  'no-change': 'No change since baseline',
  unknown: 'Unknown',
};
const MOST_FILES_LISTED = 30;

/** The analysis as a person reads it, with the verdict last, where a terminal leaves it in view. */
export function analysisText(document: AnalysisDocument | PaperDocument): string {
  const { files, notes, warnings, channels, baseline, deflection, findings, status, reason } = document;
  const sections = [
    [...fileLines(files), ...notes, ...warnings],
    channels.length > 0 ? [gaugeTable(document)] : [],
    'paper' in document ? paperLines(document.paper) : [],
    findings.flatMap((finding) => ('title' in finding ? findingLines(finding) : [])),
    [
      ...(baseline && !('paper' in document) ? [baselineLine(baseline)] : []),
      ...(deflection ? [deflectionLine(deflection)] : []),
      `${VERDICTS[status]}.${reason ? ` ${reason}` : ''}`,
    ],
  ];
  return `${sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n')}\n`;
}

function gaugeTable({ channels, fatigue }: Pick<AnalysisDocument, 'channels' | 'fatigue'>): string {
  const table = new Table({
    head: ['Gauge', 'Samples', 'Min µε', 'Max µε', 'Cycles', 'Life used', 'Detects', 'Fault'],
    colAligns: ['left', 'right', 'right', 'right', 'right', 'right', 'right', 'left'],
    style: { head: [], border: [], compact: true },
  });
  const percent = (share?: number | null): string => (share == null ? '' : `${Number((100 * share).toPrecision(2))}%`);
  for (const { name, samples, min, max, cycles, detectableChange, fault } of channels) {
    const life = fatigue?.gauges.find(({ channel }) => channel === name)?.life;
    const count = cycles.reduce((sum, [, cycleCount]) => sum + cycleCount, 0);
    table.push([
      name,
      samples,
      min?.toFixed(1),
      max?.toFixed(1),
      count,
      percent(life?.used),
      percent(detectableChange),
      fault,
    ]);
  }
  return table.toString();
}

function findingLines(finding: ListedFinding): string[] {
  const { atSeconds, time, title, text } = finding;
  const where = 'file' in finding ? finding.file : `${atSeconds} s${time ? ` (${time})` : ''}`;
  return [`${where}: ${title}${'known' in finding && finding.known ? ' (known)' : ''}`, `  ${text}`];
}

export function fileLines(files: AnalysisDocument['files']): string[] {
  const listed = files
    .slice(0, MOST_FILES_LISTED)
    .map((file) => describeFile(file) + (file.baseline ? ' [baseline]' : ''));
  if (files.length > listed.length) listed.push(`and ${files.length - listed.length} more files, which --json lists`);
  return listed;
}

export function baselineExtent({ source, seconds }: BaselineUsed): string {
  const duration = showDuration(seconds * 1000);
  return source === 'files' ? `${duration} of baseline files` : `the first ${duration} of the record`;
}

function baselineLine(baseline: BaselineUsed): string {
  return `Strain baseline: ${baselineExtent(baseline)}${baseline.complete ? '' : ', which is not enough'}.`;
}

function paperLines({ crack, channel, gauges }: PaperDocument['paper']): string[] {
  const ranked = gauges.toSorted((a, b) => b.meanAccuracy - a.meanAccuracy);
  return [
    "Mean accuracy of each gauge's pairs:",
    ...ranked.map((gauge) => `  ${gauge.channel}: ${gauge.meanAccuracy.toFixed(3)}`),
    crack ? `The paper's rule finds a crack at ${channel}.` : "The paper's rule finds no crack.",
  ];
}

function deflectionLine({ baselinePasses, detectableMm }: NonNullable<AnalysisDocument['deflection']>): string {
  const reach =
    detectableMm === undefined ? '' : ` The last pass would have shown a defect of ${detectableMm.toFixed(2)} mm.`;
  return `Passes in the deflection baseline: ${baselinePasses}.${reach}`;
}
