import { crc32 } from 'node:zlib';
import { InputError } from '../../streams/model/input-error.js';
import { structureSettings } from '../../streams/model/settings/index.js';
import type { Stage, StageState } from '../../streams/stage.js';
import { pack, unpack } from '../../streams/state-codec.js';
import { NewerFormatError } from './records.js';

type Versioned<State extends StageState> = Pick<
  Stage<State, never, unknown, unknown>,
  'name' | 'version' | 'stored' | 'upgrades'
>;

interface Stored<State> {
  stage?: string;
  version: number;
  state: State;
}

/**
 * A checkpoint is this byte, a CRC-32 and MessagePack. One flipped bit in a baseline would still unpack, and then be
 * reported as a crack. No MessagePack starts with the byte, which tells apart the first format, with no checksum.
 */
const CHECKSUMMED = 0xc1;
const HEADER_BYTES = 5;

export function encodeState<State extends StageState>(stage: Versioned<State>, state: State): Uint8Array {
  const body = pack({ stage: stage.name, version: stage.version, state: stage.stored?.(state) ?? state });
  const header = Buffer.alloc(HEADER_BYTES, CHECKSUMMED);
  header.writeUInt32LE(crc32(body), 1);
  return Buffer.concat([header, body]);
}

/** `structure` is only for the error, if the checkpoint is damaged. */
export function decodeState<State extends StageState>(
  stage: Versioned<State>,
  bytes: Uint8Array,
  structure = 'a structure',
): State {
  const stored = unpackSound<State>(bytes);
  if (!stored?.stage) {
    throw new InputError(`The ${stage.name} checkpoint of ${structure} is damaged. Restore a backup.`);
  }
  if (stored.stage !== stage.name) throw new InputError(`This is not a checkpoint of the ${stage.name} stage.`);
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

function unpackSound<State>(bytes: Uint8Array): Stored<State> | undefined {
  try {
    if (bytes[0] !== CHECKSUMMED) return unpack(bytes);
    const body = bytes.subarray(HEADER_BYTES);
    return Buffer.from(bytes.subarray(1, HEADER_BYTES)).readUInt32LE() === crc32(body) ? unpack(body) : undefined;
  } catch {
    return undefined;
  }
}
