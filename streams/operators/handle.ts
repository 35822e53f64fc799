import type { MonoTypeOperatorFunction } from 'rxjs';
import { type Reducer, reduceWith } from './reduce-with.js';

type Handlers<State, Message extends { type: string }> = {
  [Type in Message['type']]?: Reducer<State, Extract<Message, { type: Type }>, Message>;
};

/** An operator with a reducer for some types of message. It passes the other types on. */
export function handle<State, Message extends { type: string }>(
  state: State,
  handlers: Handlers<State, Message>,
): MonoTypeOperatorFunction<Message> {
  const byType = new Map(Object.entries(handlers)) as Map<string, Reducer<State, Message, Message>>;
  return reduceWith(state, (current, message: Message, emit: (output: Message) => void) => {
    const reducer = byType.get(message.type);
    if (reducer) reducer(current, message, emit);
    else emit(message);
  });
}
