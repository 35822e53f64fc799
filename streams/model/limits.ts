/** Input past any of these is refused. */
export const LIMITS = {
  gauges: 256,
  /** Gauges, plus load and temperature channels. */
  channels: 264,
  nameLength: 128,
  structures: 20_000,
  sampleRateHz: 100_000,
  frameReadings: 4_000_000,
  passPoints: 2_000_000,
  bodyBytes: 64 * 2 ** 20,
  /** How far ahead of the clock a timestamp may be. */
  futureMs: 86_400_000,
} as const;
