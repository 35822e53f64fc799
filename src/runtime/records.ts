import { InputError } from '../../streams/model/input-error.js';
import { pack, unpack } from '../../streams/state-codec.js';
import type { LogRecord, NewRecord, Topic } from './log.js';

/** The version of the records that Spanwatch writes to its topics. Frames and checkpoints have their own. */
const RECORD_VERSION = 1;

const encoder = new TextEncoder();
const decoder = new TextDecoder();

/** Stored data that a later release wrote. Skipping it would lose it, so whatever meets it stops. */
export class NewerFormatError extends InputError {
  constructor(what: string, found: unknown, readable: number) {
    super(`${what} has format version ${found}, and this release reads up to ${readable}. Upgrade Spanwatch.`);
  }
}

export function encodeJson(body: object): Uint8Array {
  return encoder.encode(JSON.stringify({ version: RECORD_VERSION, ...body }));
}

export function decodeJson<Body extends object>(bytes: Uint8Array | null): Body {
  return unversioned(JSON.parse(decoder.decode(bytes ?? undefined)));
}

/** For records that hold typed arrays. */
export function encodePacked(body: object): Uint8Array {
  return new Uint8Array(pack({ version: RECORD_VERSION, ...body }));
}

export function decodePacked<Body extends object>(bytes: Uint8Array): Body {
  return unversioned(unpack(bytes));
}

/** Takes the version off a record. One with none, as other people's producers write them, is of version 1. */
export function unversioned<Body extends object>({ version = 1, ...body }: Body & { version?: number }): Body {
  if (version > RECORD_VERSION) throw new NewerFormatError('A record', version, RECORD_VERSION);
  return body as Body;
}

export function jsonRecord(topic: Topic, key: string, body: object): NewRecord {
  return { topic, key, value: encodeJson(body) };
}

/** Keeps a record that could not be used, whole, with the reason. */
export function deadLetter(topic: string, { key, partition, offset, value }: LogRecord, error: unknown): NewRecord {
  const reason = error instanceof Error ? error.message : String(error);
  const valueBase64 = value && Buffer.from(value).toString('base64');
  return jsonRecord('dead-letters', key, { topic, partition, offset, key, reason, valueBase64 });
}
