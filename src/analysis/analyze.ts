import { describeFinding } from '../../streams/alerts/describe.js';
import type { StructureSettings } from '../../streams/model/settings/index.js';
import type { Status } from '../../streams/model/status.js';
import type { StrainFrame } from '../../streams/model/strain.js';
import type { StrainOutput, StrainReport, StrainState } from '../../streams/strain/stage.js';
import { describeAssumptions, describeSkips } from '../adapters/files/describe.js';
import type { Source, Survey } from '../adapters/files/survey.js';
import { type Placed, type Placer, Timeline } from '../adapters/files/timeline.js';
import { RECORD_GAP_MS } from '../adapters/files/timing/framer.js';
import type { AnalysisDocument, BaselineUsed } from './document.js';
import { FindingLog, isStructural } from './findings.js';
import { secondsInto } from './record-clock.js';
import { StrainRun } from './strain-run.js';

export interface AnalysisRequest {
  baseline: Survey;
  record: Survey;
  structure: string;
  settings: StructureSettings;
  /** Where the first file with no absolute time starts. */
  startMs?: number;
  progressed?(bytes: number): void;
  onFrame?(frame: StrainFrame, part: 'baseline' | 'record'): void;
}

export interface Analysis {
  document: AnalysisDocument;
  /** The final state of each stage that had data, for exports. */
  strain?: StrainState;
}

interface Verdict {
  status: Status;
  reason?: string;
}

const hasStrain = ({ sources }: Survey): boolean => sources.some(({ kind }) => kind === 'strain');

/** Runs files through the service's own stages. */
export async function analyze(request: AnalysisRequest): Promise<Analysis> {
  const { baseline, record, structure, settings, progressed } = request;
  const log = new FindingLog(structure, settings);
  const observe = (output: StrainOutput): void => {
    if (output.type === 'finding') log.add(output.finding);
  };
  const strain = new StrainRun({ structure, settings, settingsRevision: 0 }, observe);
  const files: AnalysisDocument['files'] = [];
  let inBaseline = true;
  const timeline = new Timeline(placeInOrder(request.startMs), {
    opened: (summary) => files.push(Object.assign(summary, { baseline: inBaseline })),
    progressed,
  });
  const read = async (sources: Source[]): Promise<Placed[]> => {
    const before = timeline.placed.length;
    for await (const item of timeline.read(sources)) {
      if (item.type !== 'frame') continue;
      request.onFrame?.(item.frame, inBaseline ? 'baseline' : 'record');
      strain.add(item.frame);
    }
    return timeline.placed.slice(before).filter((placed) => placed.record.sources[0].kind === 'strain');
  };

  if (hasStrain(baseline)) strain.openBaseline();
  const baselineRecords = await read(baseline.sources);
  const refusal = hasStrain(baseline) ? strain.closeBaseline() : undefined;
  const inTheBaseline = log
    .takeBaselineFindings()
    .map((one) => `In the baseline: ${describeFinding(one, settings).title}.`);
  inBaseline = false;
  const records = await read(record.sources);

  const report = hasStrain(record) ? strain.finish() : undefined;
  const findings = log.list(records);
  const verdicts = report ? [strainVerdict(report, refusal)] : [];
  const document: AnalysisDocument = {
    ...(findings.some(isStructural) ? { status: 'change' } : combine(verdicts)),
    findings,
    channels: report?.channels ?? [],
    baseline: report && baselineUsed(report, baselineRecords, records),
    fatigue: report && { ...report.fatigue, gauges: report.fatigue.gauges.map(({ cycles: _, ...gauge }) => gauge) },
    files,
    notes: describeAssumptions(files),
    warnings: [
      ...[baseline, record].flatMap(({ leftOut }) => leftOut.map((reason) => `Left out ${reason}`)),
      ...files.flatMap(describeSkips),
      ...new Set(inTheBaseline),
      ...(report ? describeDisorder(report) : []),
    ],
  };
  return { document, strain: report && strain.state };
}

/** Dated records stay where they are, unless that is before what was read already, which would leave them unjudged. */
function placeInOrder(firstStartMs = 0): Placer {
  return (record, { nextMs, binding }) => {
    if (nextMs === undefined) return record.absoluteTime ? record.startMs : firstStartMs;
    return record.absoluteTime && !binding && record.startMs >= nextMs - RECORD_GAP_MS ? record.startMs : nextMs;
  };
}

function strainVerdict({ crack }: StrainReport, refusal: string | undefined): Verdict {
  if (crack.judged) return { status: 'no-change' };
  if (refusal) return { status: 'unknown', reason: `The baseline files were not enough. ${refusal}` };
  const tooShort = crack.baseline.phase === 'learning' && crack.gauges.length > 1;
  if (tooShort)
    return { status: 'unknown', reason: 'The record is too short to hold its own baseline. Pass --baseline.' };
  return { status: 'unknown', reason: crack.reason ?? 'Too little of the record could be judged.' };
}

function combine(verdicts: readonly Verdict[]): Verdict {
  return verdicts.find(({ status }) => status === 'no-change') ?? verdicts[0] ?? { status: 'unknown' };
}

function baselineUsed({ crack: { baseline } }: StrainReport, files: Placed[], records: Placed[]): BaselineUsed {
  const complete = baseline.phase === 'closed';
  if (files.length > 0) return { source: 'files', complete, seconds: secondsInto(files, Number.POSITIVE_INFINITY) };
  const endMs = (complete && baseline.toMs) || Number.POSITIVE_INFINITY;
  return { source: 'start of record', complete, seconds: secondsInto(records, endMs) };
}

function describeDisorder({ readings: { repeated, backfilled } }: StrainReport): string[] {
  return [
    repeated > 0 && `${repeated} readings were for times already read, and were not counted again.`,
    backfilled > 0 && `${backfilled} readings came out of order: they count toward fatigue, but not toward cracks.`,
  ].filter((line) => line !== false);
}
