/** A kind of stored history. Every field is a float, and its value here is its unit or meaning. */
export interface Measurement<Field extends string = string> {
  name: string;
  /** The tag that tells series apart, beside `structure`. */
  tag?: 'channel' | 'kind';
  fields: Record<Field, string>;
}

/** One row of history. A row with the same measurement, structure, tag and time replaces it. */
export interface Point {
  measurement: string;
  /** The value of the measurement's tag. */
  tag?: string;
  timeMs: number;
  /** Stores leave out a field that is not finite, and keep the others. */
  fields: Record<string, number>;
}

export function point<Field extends string>(
  measurement: Measurement<Field>,
  timeMs: number,
  fields: Partial<Record<Field, number>>,
  tag?: string,
): Point {
  return { measurement: measurement.name, tag, timeMs, fields: fields as Record<string, number> };
}
