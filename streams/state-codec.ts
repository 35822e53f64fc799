import { Packr } from 'msgpackr';

const packr = new Packr({ moreTypes: true, copyBuffers: true });

/** MessagePack, with Maps, Sets and typed arrays kept as they are. Shared references come back as copies. */
export function pack(value: unknown): Uint8Array {
  return packr.pack(value);
}

export function unpack<Value>(bytes: Uint8Array): Value {
  return packr.unpack(bytes);
}
