import { type MonoTypeOperatorFunction, tap } from 'rxjs';
import type { Configure } from '../model/messages.js';
import type { StageState } from '../stage.js';

/** Puts new settings in force for the operators after it. Settings older than those in force are ignored. */
export function configure<Message extends { type: string }>(state: StageState): MonoTypeOperatorFunction<Message> {
  return tap((message) => {
    if (!isConfigure(message) || message.revision < state.settingsRevision) return;
    state.settings = message.settings;
    state.settingsRevision = message.revision;
  });
}

function isConfigure(message: { type: string }): message is Configure {
  return message.type === 'configure';
}
