import type { BaselineCommand } from '../../streams/model/messages.js';
import { drive, type Stage, type StageState } from '../../streams/stage.js';
import type { StrainOutput } from '../../streams/strain/stage.js';

const ISSUED = { id: 'analyze', by: 'analyze', atMs: 0 };

/** One of the service's stages, with its state in memory. */
export class StageRun<State extends StageState, Input, Report> {
  readonly state: State;
  /** Why the baseline files could not be made the baseline, if so. */
  refusal: string | undefined;
  private readonly run: (input: Input | BaselineCommand) => StrainOutput[];

  constructor(
    private readonly stage: Stage<State, Input | BaselineCommand, StrainOutput, Report>,
    base: StageState,
    private readonly observe: (output: StrainOutput) => void,
  ) {
    this.state = stage.initial(base);
    this.run = drive(stage.operator(this.state));
  }

  feed(input: Input | BaselineCommand): void {
    for (const output of this.run(input)) {
      this.observe(output);
      if (output.type === 'audit') this.refusal = output.entry.refused;
    }
  }

  /** Between `open` and `close`, all data is baseline. */
  commandBaseline(action: 'open' | 'close'): void {
    this.feed({ type: 'baseline', action, issued: ISSUED });
  }

  report(): Report {
    return this.stage.report(this.state);
  }
}
