import { structureSettings } from '../../streams/model/settings/index.js';
import type { Stage, StageState } from '../../streams/stage.js';
import { pack, unpack } from '../../streams/state-codec.js';
import { NewerFormatError } from './records.js';

type Versioned<State extends StageState> = Pick<
  Stage<State, never, unknown, unknown>,
  'name' | 'version' | 'stored' | 'upgrades'
>;

export function encodeState<State extends StageState>(stage: Versioned<State>, state: State): Uint8Array {
  return new Uint8Array(pack({ stage: stage.name, version: stage.version, state: stage.stored?.(state) ?? state }));
}

export function decodeState<State extends StageState>(stage: Versioned<State>, bytes: Uint8Array): State {
  const stored = unpack<{ stage?: string; version: number; state: State } | null>(bytes);
  if (stored?.stage !== stage.name) throw new Error(`This is not a checkpoint of the ${stage.name} stage.`);
  if (stored.version > stage.version) {
    throw new NewerFormatError(`A checkpoint of the ${stage.name} stage`, stored.version, stage.version);
  }
  let { state } = stored;
  for (let { version } = stored; version < stage.version; version++) {
    const upgrade = stage.upgrades?.[version];
    if (!upgrade) throw new Error(`No release has written version ${version} of the ${stage.name} stage's checkpoint.`);
    state = upgrade(state as never) as State;
  }
  // Settings added since the checkpoint was written get their defaults.
  return { ...state, settings: structureSettings.parse(state.settings) };
}
