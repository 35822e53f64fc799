import { countExactly } from '../../streams/fatigue/tracker.js';
import type { StrainFrame } from '../../streams/model/strain.js';
import { drive, type StageState } from '../../streams/stage.js';
import {
  type StrainInput,
  type StrainOutput,
  type StrainReport,
  type StrainState,
  strainStage,
} from '../../streams/strain/stage.js';

const ISSUED = { id: 'analyze', by: 'analyze', atMs: 0 };

/** The service's strain stage, with its state in memory. */
export class StrainRun {
  readonly state: StrainState;
  private readonly run: (input: StrainInput) => StrainOutput[];

  constructor(
    base: StageState,
    private readonly observe: (output: StrainOutput) => void,
  ) {
    this.state = strainStage.initial(base);
    if (base.settings.fatigue.gateMicrostrain === 0) countExactly(this.state.fatigue);
    this.run = drive(strainStage.operator(this.state));
  }

  add(frame: StrainFrame): void {
    this.feed({ type: 'frame', frame });
  }

  /** Makes all that follows the baseline, until it is closed. */
  openBaseline(): void {
    this.feed({ type: 'baseline', action: 'open', issued: ISSUED });
  }

  /** Starts the totals afresh. Returns why the baseline could not be closed, if so. */
  closeBaseline(): string | undefined {
    this.feed({ type: 'flush' });
    const outputs = this.feed({ type: 'baseline', action: 'close', issued: ISSUED });
    this.feed({ type: 'reset-totals' });
    return outputs.find((output) => output.type === 'audit')?.entry.refused;
  }

  finish(): StrainReport {
    this.feed({ type: 'flush' });
    return strainStage.report(this.state);
  }

  private feed(input: StrainInput): StrainOutput[] {
    const outputs = this.run(input);
    for (const output of outputs) this.observe(output);
    return outputs;
  }
}
