import { type OperatorFunction, Subject } from 'rxjs';
import type { StructureSettings } from './model/settings/index.js';

/** What the state of every stage holds. All of a state is plain data: objects, arrays, Maps and typed arrays. */
export interface StageState {
  structure: string;
  settings: StructureSettings;
  settingsRevision: number;
}

/** One step of the pipeline for one structure. The runtime owns the state; the stage only advances it. */
export interface Stage<State extends StageState, Input, Output, Report> {
  name: string;
  /** The version of `State`, as stored in checkpoints. */
  version: number;
  /** For each earlier version, what turns a state of it into one of the next. */
  upgrades?: Record<number, (state: never) => StageState>;
  initial(base: StageState): State;
  operator(state: State): OperatorFunction<Input, Output>;
  /** What a checkpoint keeps, where that is less than the whole state. */
  stored?(state: State): State;
  /** What the API shows of a state. It changes nothing, and can be written as JSON once typed arrays are lists. */
  report(state: State): Report;
}

/** Returns a function that runs one input through an operator, and gives back its outputs or throws its error. */
export function drive<Input, Output>(operator: OperatorFunction<Input, Output>): (input: Input) => Output[] {
  const inputs = new Subject<Input>();
  let outputs: Output[] = [];
  let failure: { error: unknown } | undefined;
  inputs.pipe(operator).subscribe({
    next: (output) => outputs.push(output),
    error: (error) => {
      failure = { error };
    },
  });
  return (input) => {
    outputs = [];
    inputs.next(input);
    if (failure) throw failure.error;
    return outputs;
  };
}
