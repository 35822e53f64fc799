import { writeFile } from 'node:fs/promises';
import { reportDeflection } from '../../streams/deflection/report.js';
import type { Curves } from '../../streams/deflection/state.js';
import { crackScore } from '../../streams/model/measurements/crack.js';
import { reportEvidence } from '../../streams/strain/crack/index.js';
import { reportStrain } from '../../streams/strain/report.js';
import { counted, showDuration } from '../adapters/files/describe.js';
import type { ReportContent } from '../report/content.js';
import { renderReport } from '../report/render.js';
import { type Analysis, type AnalysisRequest, analyze } from './analyze.js';
import type { ListedFinding } from './document.js';
import { loggerTime, secondsInto } from './record-clock.js';
import { baselineExtent, fileLines } from './text.js';

const MOST_TREND_POINTS = 400;

/** What the stages give out along the way and do not keep, but the report draws. */
interface Sketches {
  /** Each gauge's change, by the time of the timeline. */
  changes: ReportContent['trends'];
  /** The passes that first showed a finding, by their time. */
  passes: Map<number, Curves>;
}

/** Like `analyze`, and writes the printable report too. */
export async function analyzeWithReport(path: string, request: AnalysisRequest): Promise<Analysis> {
  const sketches: Sketches = { changes: new Map(), passes: new Map() };
  const analysis = await analyze({
    ...request,
    onOutput: (output, curves) => {
      if (output.type === 'point' && output.point.measurement === crackScore.name) {
        const { tag = '', timeMs, fields } = output.point;
        const changes = sketches.changes.get(tag) ?? [];
        changes.push([timeMs, fields.change]);
        sketches.changes.set(tag, changes);
      } else if (curves && output.type === 'finding' && 'known' in output.finding && !output.finding.known) {
        sketches.passes.set(curves.timeMs, curves);
      }
    },
  });
  await writeFile(path, renderReport(contentOf(request, analysis, sketches)));
  return analysis;
}

function contentOf({ structure, settings }: AnalysisRequest, analysis: Analysis, sketches: Sketches): ReportContent {
  const { document, strain, deflection, records } = analysis;
  const { status, reason, baseline, findings, files, notes, warnings } = document;
  const trendOf = (channel: string): [number, number][] => {
    const changes = sketches.changes.get(channel) ?? [];
    const stride = Math.ceil(changes.length / MOST_TREND_POINTS);
    return changes
      .filter((_, index) => (changes.length - 1 - index) % stride === 0)
      .map(([timeMs, change]) => [secondsInto(records, timeMs), change]);
  };
  const cracked = findings.flatMap((finding) => (finding.kind === 'crack' ? finding.channel : []));
  return {
    structure,
    settings,
    madeMs: Date.now(),
    status,
    reason,
    period: periodOf(analysis),
    baselinePeriod: baseline && baselineExtent(baseline),
    dated: false,
    findings: findings.map((finding) => {
      const curves = 'known' in finding ? sketches.passes.get(finding.updatedMs) : undefined;
      return { finding, title: finding.title, text: finding.text, when: placeInRecord(finding), curves };
    }),
    strain: strain && reportStrain(strain),
    evidence: strain && reportEvidence(strain.crack, settings),
    trends: new Map(cracked.map((channel) => [channel, trendOf(channel)])),
    deflection: deflection && reportDeflection(deflection),
    notes: [...fileLines(files), ...notes, ...warnings],
  };
}

function periodOf({ document: { files }, strain, records }: Analysis): string {
  const fileCount = counted(files.filter(({ baseline }) => !baseline).length, 'file');
  const { firstSampleMs, lastSampleMs } = strain?.totals ?? {};
  if (firstSampleMs === undefined || lastSampleMs === undefined) return fileCount;
  const [from, to] = [firstSampleMs, lastSampleMs].map((timeMs) => loggerTime(records, timeMs));
  const length = showDuration(1000 * secondsInto(records, lastSampleMs));
  return `${length} of strain in ${fileCount}, ${from && to ? `from ${from} to ${to}` : 'with no dates'}`;
}

function placeInRecord(finding: ListedFinding): string {
  if ('file' in finding && finding.file) return finding.file;
  return finding.time ?? `${finding.atSeconds} s into the record`;
}
