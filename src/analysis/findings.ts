import { describeFinding } from '../../streams/alerts/describe.js';
import { type Finding, findingId } from '../../streams/model/findings/index.js';
import type { StructureSettings } from '../../streams/model/settings/index.js';
import type { Placed } from '../adapters/files/timeline.js';
import type { ListedFinding } from './document.js';
import { loggerTime, secondsInto } from './record-clock.js';

const PASS_KINDS: readonly string[] = ['deflection', 'sag', 'bad-pass'];
const STRUCTURAL_KINDS: readonly string[] = ['crack', 'deflection', 'sag'];

export const isStructural = ({ kind }: Pick<Finding, 'kind'>): boolean => STRUCTURAL_KINDS.includes(kind);

/** Keeps the latest word on each finding, and for passes the word of every pass. */
export class FindingLog {
  private readonly findings = new Map<string, Finding>();

  constructor(
    private readonly structure: string,
    private readonly settings: StructureSettings,
  ) {}

  readonly add = (finding: Finding): void => {
    const id = findingId(this.structure, finding);
    if (!PASS_KINDS.includes(finding.kind)) this.findings.set(id, finding);
    else if (finding.active) this.findings.set(`${id} ${finding.updatedMs}`, finding);
  };

  /** Turns what the baseline showed into warnings. A gauge that is still faulty stays a finding. */
  endBaseline(): string[] {
    const over = [...this.findings].filter(([, { kind, active }]) => kind !== 'sensor-fault' || !active);
    for (const [key] of over) this.findings.delete(key);
    const warnings = over.map(([, finding]) => {
      const file = 'file' in finding ? ` (${finding.file})` : '';
      return `In the baseline${file}: ${describeFinding(finding, this.settings).title}.`;
    });
    return [...new Set(warnings)];
  }

  /** In time order. A crack or a fault that comes and goes is listed once, where it first showed. */
  list(records: readonly Placed[]): ListedFinding[] {
    const shownMs = (finding: Finding): number =>
      PASS_KINDS.includes(finding.kind) ? finding.updatedMs : finding.atMs;
    const listed = new Map<unknown, ListedFinding>();
    for (const finding of [...this.findings.values()].sort((a, b) => shownMs(a) - shownMs(b))) {
      const key = recurrenceKey(finding) ?? finding;
      const first = listed.get(key);
      if (first) first.active ||= finding.active;
      else listed.set(key, this.present(finding, records));
    }
    return [...listed.values()];
  }

  private present(finding: Finding, records: readonly Placed[]): ListedFinding {
    const when = PASS_KINDS.includes(finding.kind)
      ? {}
      : { atSeconds: secondsInto(records, finding.atMs), time: loggerTime(records, finding.atMs) };
    const instant = (timeMs: number): string =>
      loggerTime(records, timeMs) ?? `${secondsInto(records, timeMs)} s into the record`;
    const words = describeFinding(finding, this.settings, instant);
    return { ...finding, ...when, id: findingId(this.structure, finding), ...words };
  }
}

function recurrenceKey(finding: Finding): string | undefined {
  if (finding.kind === 'crack') return `crack ${finding.channel}`;
  return finding.kind === 'sensor-fault' ? `${finding.fault} ${finding.channel}` : undefined;
}
