const MOST_SPARES = 16;

const spares: Float64Array[] = [];

/** An array that may hold old readings. Fresh ones cost page faults, and set off collections of the whole heap. */
export function takeValues(length: number): Float64Array {
  const index = spares.findLastIndex((spare) => spare.length === length);
  return index < 0 ? new Float64Array(length) : spares.splice(index, 1)[0];
}

/** For an array from `takeValues`, such as a frame's values, that nothing refers to any longer. */
export function giveBackValues(values: Float64Array): void {
  if (spares.push(values) > MOST_SPARES) spares.shift();
}

/** The same for bytes. `length` is a multiple of 8. */
export function takeBytes(length: number): Buffer {
  return Buffer.from(takeValues(length / Float64Array.BYTES_PER_ELEMENT).buffer);
}

export function giveBackBytes(bytes: Buffer): void {
  giveBackValues(new Float64Array(bytes.buffer));
}
