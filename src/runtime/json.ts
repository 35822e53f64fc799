import { InputError } from '../../streams/model/input-error.js';
import { LIMITS } from '../../streams/model/limits.js';

const [COMMA, QUOTE, BACKSLASH, OPEN_LIST, OPEN_OBJECT, CLOSE_LIST, CLOSE_OBJECT] = Buffer.from(',"\\[{]}');
const MAX_VALUES = LIMITS.frameReadings + LIMITS.jsonParts;

/** Parses other people's JSON. Its shape is checked first, since a few megabytes of brackets parse into gigabytes. */
export function parseJson(bytes: Uint8Array): unknown {
  checkShape(bytes);
  try {
    return JSON.parse(new TextDecoder().decode(bytes));
  } catch (error) {
    // The engine's message may quote the text, which can hold a secret.
    const place = /at position \d+/.exec((error as Error).message)?.[0] ?? '(NaN and Infinity must be written as null)';
    throw new InputError(`body: not valid JSON ${place}`, 'body');
  }
}

function checkShape(bytes: Uint8Array): void {
  let depth = 0;
  let parts = 0;
  let commas = 0;
  for (let i = 0; i < bytes.length; i++) {
    const byte = bytes[i];
    if (byte === COMMA && ++commas > MAX_VALUES) {
      throw new InputError(`body: over ${LIMITS.frameReadings} numbers; send it in parts`, 'body');
    }
    if (byte < OPEN_LIST && byte !== QUOTE) continue;
    if (byte === QUOTE) {
      for (i++; i < bytes.length && bytes[i] !== QUOTE; i++) if (bytes[i] === BACKSLASH) i++;
      parts++;
    } else if (byte === OPEN_LIST || byte === OPEN_OBJECT) {
      parts++;
      if (++depth > LIMITS.jsonDepth) throw new InputError(`body: nested deeper than ${LIMITS.jsonDepth}`, 'body');
    } else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) depth--;
    if (parts > LIMITS.jsonParts) {
      throw new InputError(
        `body: over ${LIMITS.jsonParts} strings, lists and objects; send readings as numbers`,
        'body',
      );
    }
  }
}

/** Writes typed arrays as lists, and NaN as null. */
export function toJson(value: unknown): string {
  return JSON.stringify(value, (_, item) => {
    if (item instanceof Float32Array) return Array.from(item, (number) => Number(number.toPrecision(7)));
    return ArrayBuffer.isView(item) ? Array.from(item as Float64Array) : item;
  });
}
