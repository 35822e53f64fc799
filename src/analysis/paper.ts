import { InputError } from '../../streams/model/input-error.js';
import { isGauge, type StructureSettings } from '../../streams/model/settings/index.js';
import { channelValues, type StrainFrame, samplesIn } from '../../streams/model/strain.js';
import { PAPER_READING_LIMIT, type PaperMethod, runPaperMethod } from '../../streams/strain/paper/method.js';
import { type Analysis, type AnalysisRequest, analyze } from './analyze.js';
import type { AnalysisDocument } from './document.js';
import { isStructural } from './findings.js';

/** The paper's method names a gauge, but gives no size and no time. */
interface PaperFinding {
  kind: 'crack';
  channel: string;
  atSeconds: 0;
}

export type PaperDocument = Omit<AnalysisDocument, 'findings'> & {
  findings: (PaperFinding | AnalysisDocument['findings'][number])[];
  paper: ReturnType<typeof runPaperMethod>;
};

/** Like `analyze`, but the published pairwise rule decides on cracks. */
export async function analyzeByPaper(
  method: PaperMethod,
  request: AnalysisRequest,
): Promise<Omit<Analysis, 'document'> & { document: PaperDocument }> {
  if (request.baseline.sources.length === 0) throw new InputError(`--method ${method} needs --baseline.`);
  const tests = { baseline: [] as StrainFrame[], record: [] as StrainFrame[] };
  let readings = 0;
  const { document, ...states } = await analyze({
    ...request,
    onFrame: (frame, part) => {
      readings += frame.values.length;
      if (readings > PAPER_READING_LIMIT) {
        throw new InputError(`--method ${method} takes at most ${PAPER_READING_LIMIT} readings. Give shorter tests.`);
      }
      tests[part].push(gaugesOf(frame, request.settings));
    },
  });
  const paper = runPaperMethod(method, tests.baseline, tests.record);
  const cracks: PaperFinding[] = paper.crack ? [{ kind: 'crack', channel: paper.channel, atSeconds: 0 }] : [];
  const findings = [...cracks, ...document.findings.filter(({ kind }) => kind !== 'crack')];
  const status = findings.some(isStructural) ? 'change' : 'no-change';
  return { ...states, document: { ...document, status, reason: undefined, findings, paper } };
}

function gaugesOf(frame: StrainFrame, settings: StructureSettings): StrainFrame {
  const channels = frame.channels.filter((channel) => isGauge(settings, channel));
  const values = new Float64Array(channels.length * samplesIn(frame));
  for (const [c, channel] of channels.entries()) {
    values.set(channelValues(frame, frame.channels.indexOf(channel)), c * samplesIn(frame));
  }
  return { ...frame, channels, values };
}
