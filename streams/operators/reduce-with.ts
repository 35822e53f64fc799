import { Observable, type OperatorFunction } from 'rxjs';

/** Updates `state` in place, and emits any number of outputs before it returns. */
export type Reducer<State, Input, Output> = (state: State, input: Input, emit: (output: Output) => void) => void;

/**
 * Lifts a reducer into an operator. Unlike `scan`, the caller holds the state, so it can be checkpointed between
 * any two inputs.
 */
export function reduceWith<State, Input, Output>(
  state: State,
  reducer: Reducer<State, Input, Output>,
): OperatorFunction<Input, Output> {
  return (source) =>
    new Observable<Output>((subscriber) => {
      const emit = (output: Output): void => subscriber.next(output);
      return source.subscribe({
        next(input) {
          try {
            reducer(state, input, emit);
          } catch (error) {
            subscriber.error(error);
          }
        },
        error: (error) => subscriber.error(error),
        complete: () => subscriber.complete(),
      });
    });
}
