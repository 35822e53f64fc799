import type { DeflectionReport, DeflectionStage, DeflectionState } from '../../streams/deflection/stage.js';
import type { Curves } from '../../streams/deflection/state.js';
import { countExactly } from '../../streams/fatigue/tracker.js';
import type { StructureSettings } from '../../streams/model/settings/index.js';
import type { StrainFrame } from '../../streams/model/strain.js';
import { RECORD_GAP_MS } from '../../streams/model/strain.js';
import type { ChannelReport } from '../../streams/strain/report.js';
import { type StrainOutput, type StrainReport, type StrainState, strainStage } from '../../streams/strain/stage.js';
import { describeAssumptions, describeSkips } from '../adapters/files/describe.js';
import { giveBackValues } from '../adapters/files/spare-values.js';
import type { Source, Survey } from '../adapters/files/survey.js';
import { type Placed, type Placer, Timeline } from '../adapters/files/timeline.js';
import { createCalibrator } from './calibration.js';
import type { AnalysisDocument, BaselineUsed } from './document.js';
import { FindingLog, isStructural } from './findings.js';
import { loggerMs, secondsInto } from './record-clock.js';
import { StageRun } from './stage-run.js';
import { combineVerdicts, deflectionVerdict, strainVerdict } from './verdict.js';

type Part = 'baseline' | 'record';

export interface AnalysisRequest {
  baseline: Survey;
  record: Survey;
  structure: string;
  settings: StructureSettings;
  /** Where the first file with no absolute time starts. */
  startMs?: number;
  progressed?(bytes: number): void;
  /** The frame's values are overwritten afterwards. */
  onFrame?(frame: StrainFrame, part: Part): void;
  /** `curves` are those of the latest pass. */
  onOutput?(output: StrainOutput, curves?: Curves): void;
}

export interface Analysis {
  document: AnalysisDocument;
  /** The final state of each stage that had data, for exports. */
  strain?: StrainState;
  deflection?: DeflectionState;
  /** Where the record's strain was placed on the timeline. */
  records: Placed[];
}

const has = ({ sources }: Survey, kind: Source['kind']): boolean => sources.some((source) => source.kind === kind);

/** Runs files through the service's own stages. */
export async function analyze(request: AnalysisRequest): Promise<Analysis> {
  const { baseline, record, structure, settings, progressed } = request;
  const log = new FindingLog(structure, settings);
  const calibrator = createCalibrator(settings);
  const base = { structure, settings: calibrator.settings, settingsRevision: 0 };
  const observe = (output: StrainOutput): void => {
    if (output.type === 'finding') log.add(output.finding);
    request.onOutput?.(output, deflection?.state.curves);
  };
  const strain = has(record, 'strain') ? new StageRun(strainStage, base, observe) : undefined;
  const deflection = has(record, 'pass') ? new StageRun(await loadDeflectionStage(), base, observe) : undefined;
  if (strain && settings.fatigue.gateMicrostrain === 0) countExactly(strain.state.fatigue);

  const files: AnalysisDocument['files'] = [];
  const timeline = new Timeline(placeInOrder(request.startMs));
  /** Gives where the part's strain was placed. */
  async function read(part: Part): Promise<Placed[]> {
    const before = timeline.placed.length;
    const items = timeline.read(request[part].sources, {
      opened: (summary) => files.push(Object.assign(summary, { baseline: part === 'baseline' })),
      progressed,
    });
    for await (const item of items) {
      if (item.type === 'pass') deflection?.feed(item);
      else {
        // Like the service, this takes files with no dates and no start time for new.
        const placedMs = request.startMs === undefined ? Date.now() : item.frame.startMs;
        calibrator.apply(item.frame, loggerMs(timeline.placed, item.frame.startMs) ?? placedMs);
        request.onFrame?.(item.frame, part);
        strain?.feed(item);
        giveBackValues(item.frame.values);
      }
    }
    strain?.feed({ type: 'flush' });
    return timeline.placed.slice(before).filter((placed) => placed.record.sources[0].kind === 'strain');
  }

  const taught = [has(baseline, 'strain') ? strain : undefined, has(baseline, 'pass') ? deflection : undefined];
  for (const run of taught) run?.commandBaseline('open');
  const baselineRecords = await read('baseline');
  for (const run of taught) run?.commandBaseline('close');
  strain?.feed({ type: 'reset-totals' });
  const baselineWarnings = log.endBaseline();
  const records = await read('record');

  const reports = { strain: strain?.report(), deflection: deflection?.report() };
  const verdicts = [
    reports.strain && strainVerdict(reports.strain, strain?.refusal),
    reports.deflection && deflectionVerdict(reports.deflection, deflection?.refusal),
  ].filter((verdict) => verdict !== undefined);
  const findings = log.list(records);
  const document: AnalysisDocument = {
    ...(findings.some(isStructural) ? { status: 'change' } : combineVerdicts(verdicts)),
    findings,
    channels: record.sources.length > 0 ? [] : record.emptyGauges.map(emptyChannel),
    ...(reports.strain && strainSections(reports.strain, baselineRecords, records)),
    deflection: reports.deflection && deflectionSection(reports.deflection),
    files,
    notes: describeAssumptions(files),
    warnings: [
      ...[baseline, record].flatMap(({ leftOut }) => leftOut.map((reason) => `Left out ${reason}`)),
      ...files.flatMap(describeSkips),
      ...baselineWarnings,
      ...(reports.strain ? describeDisorder(reports.strain) : []),
    ],
  };
  return { document, strain: strain?.state, deflection: deflection?.state, records };
}

/** TensorFlow.js takes longer to load than most strain files take to analyse. */
async function loadDeflectionStage(): Promise<DeflectionStage> {
  const { createDeflectionStage } = await import('../../streams/deflection/stage.js');
  const { loadNetworks } = await import('../adapters/models/index.js');
  return createDeflectionStage(await loadNetworks());
}

/** Dated records stay where they are, unless that is before what was read already, which would leave them unjudged. */
function placeInOrder(firstStartMs = 0): Placer {
  return (record, { nextMs, binding }) => {
    if (nextMs === undefined) return record.absoluteTime ? record.startMs : firstStartMs;
    return record.absoluteTime && !binding && record.startMs >= nextMs - RECORD_GAP_MS ? record.startMs : nextMs;
  };
}

function strainSections(
  { channels, crack, fatigue }: StrainReport,
  baselineRecords: Placed[],
  records: Placed[],
): Pick<AnalysisDocument, 'channels' | 'baseline' | 'fatigue'> {
  const complete = crack.baseline.phase === 'closed';
  const endMs = (complete && crack.baseline.toMs) || Number.POSITIVE_INFINITY;
  const baseline: BaselineUsed =
    baselineRecords.length > 0
      ? { source: 'files', complete, seconds: secondsInto(baselineRecords, Number.POSITIVE_INFINITY) }
      : { source: 'start of record', complete, seconds: secondsInto(records, endMs) };
  return { channels, baseline, fatigue: { ...fatigue, gauges: fatigue.gauges.map(({ cycles: _, ...rest }) => rest) } };
}

function emptyChannel(name: string): ChannelReport {
  return { name, samples: 0, min: null, max: null, detectableChange: null, change: null, accuracy: null, cycles: [] };
}

function deflectionSection({
  baseline,
  passes,
  badPasses,
  detectableMm,
}: DeflectionReport): AnalysisDocument['deflection'] {
  return { baselinePasses: baseline.passes, passes, badPasses, detectableMm };
}

function describeDisorder({ readings: { repeated, backfilled } }: StrainReport): string[] {
  return [
    repeated > 0 && `${repeated} readings were for times already read, and were not counted again.`,
    backfilled > 0 && `${backfilled} readings came out of order: they count toward fatigue, but not toward cracks.`,
  ].filter((line) => line !== false);
}
