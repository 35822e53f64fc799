import fc from 'fast-check';

/** Copies of `sound` with a few bytes changed, and sometimes cut short. */
export function damaged(sound: Uint8Array, byte = fc.nat(255)) {
  const place = fc.nat(sound.length - 1);
  return fc
    .tuple(fc.array(fc.tuple(place, byte), { maxLength: 4 }), fc.option(place, { nil: undefined, freq: 2 }))
    .map(([edits, length]) => {
      const bytes = Buffer.from(sound);
      for (const [at, value] of edits) bytes[at] = value;
      return bytes.subarray(0, length);
    })
    .filter((bytes) => !bytes.equals(sound));
}
