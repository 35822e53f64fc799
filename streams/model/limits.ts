/** Input past any of these is refused. */
export const LIMITS = {
  gauges: 256,
  /** Gauges, plus load and temperature channels. */
  channels: 264,
  nameLength: 128,
  structures: 20_000,
  minSampleRateHz: 0.0001,
  sampleRateHz: 100_000,
  /** No gauge or load cell reads this much: loggers write such values for a missing reading. */
  reading: 1_000_000,
  /** Times lie within this of 1970, so that every store can hold them. */
  timeMs: 9e12,
  frameReadings: 4_000_000,
  passPoints: 2_000_000,
  bodyBytes: 64 * 2 ** 20,
  /** All the request bodies that are being read or stored at one time. */
  bytesInFlight: 192 * 2 ** 20,
  jsonDepth: 32,
  /** Strings, lists and objects in one JSON text. */
  jsonParts: 100_000,
  connections: 10_000,
  /** How far ahead of the clock a timestamp may be. */
  futureMs: 86_400_000,
} as const;
