import { z } from 'zod';
import { InputError } from '../../streams/model/input-error.js';
import type { Pass } from '../../streams/model/pass.js';
import {
  checkNotAhead,
  checkPass,
  frameFromPayload,
  parseInput,
  passFromPayload,
  passPayload,
  strainPayload,
} from '../../streams/model/payloads.js';
import { structureSettings } from '../../streams/model/settings/index.js';
import { frameEndMs, type StrainFrame } from '../../streams/model/strain.js';
import { borrowFrame, isBinaryFrame } from '../../streams/model/wire.js';
import { parseJson } from './json.js';
import { decodePacked, encodePacked, unversioned } from './records.js';

export interface Input {
  type: string;
}

/** Asks a stage to publish one of its documents about a structure. */
export interface Ask {
  type: 'ask';
  document: string;
}

/** The document that is published once the structure's state is checkpointed. */
export const SAVED = 'saved';

/** Gives a stage the state from a backup, for a structure that it does not have. */
export interface Restore {
  type: 'restore';
  state: Uint8Array;
}

const issued = z.object({ id: z.string(), by: z.string(), atMs: z.number(), comment: z.string().optional() });

const command = z.discriminatedUnion('type', [
  z.object({ type: z.literal('tick'), nowMs: z.number() }),
  z.object({ type: z.literal('configure'), revision: z.int(), settings: structureSettings }),
  z.object({ type: z.literal('ask'), document: z.string() }),
  z.object({ type: z.literal('flush') }),
  z.looseObject({ type: z.literal('baseline'), issued, action: z.enum(['open', 'close', 'extend', 'redo']) }),
  z.looseObject({ type: z.literal('command'), issued, action: z.string() }),
  z.looseObject({ type: z.literal('attempt'), deliveryId: z.string() }),
  z.object({
    type: z.literal('finding'),
    finding: z.looseObject({ kind: z.string(), subject: z.string(), atMs: z.number(), updatedMs: z.number() }),
  }),
]);

const anyObject = z.looseObject({});

/** Marks a MessagePack input. No JSON text or frame starts with this byte. */
const PACKED = 0xc1;

export function encodePackedInput(input: { type: 'pass'; pass: Pass } | Restore): Uint8Array {
  return Buffer.concat([Uint8Array.of(PACKED), encodePacked(input)]);
}

export function decodeStrainInput(bytes: Uint8Array): Input {
  const framed = (frame: StrainFrame): Input & { frame: StrainFrame } => {
    checkNotAhead('startTime', frameEndMs(frame), Date.now());
    return { type: 'frame', frame };
  };
  if (isBinaryFrame(bytes)) return framed(borrowFrame(bytes));
  return decodeInput(bytes, (json) => framed(frameFromPayload(parseInput(strainPayload, json))));
}

export function decodeFogInput(bytes: Uint8Array): Input {
  const input = decodeInput(bytes, (json) => ({ type: 'pass', pass: passFromPayload(parseInput(passPayload, json)) }));
  if ('pass' in input) checkNotAhead('time', checkPass(input.pass as Pass).timeMs, Date.now());
  return input;
}

export function decodeAlertingInput(bytes: Uint8Array): Input {
  return decodeInput(bytes, () => {
    throw new InputError('type: missing', 'type');
  });
}

/** JSON with no `type` is data, in the form that the HTTP API takes. */
function decodeInput(bytes: Uint8Array, decodeData: (json: object) => Input): Input {
  if (bytes[0] === PACKED) return decodePacked(bytes.subarray(1));
  const json = parseInput(anyObject, parseJson(bytes));
  if (!('type' in json)) return decodeData(json);
  // A later version stops the partition, which another producer's own `type` and `version` must not do.
  const isOurs = command.options.some(({ shape }) => shape.type.value === json.type);
  return parseInput(command, isOurs ? unversioned(json) : json);
}
