import { channelValues, type StrainFrame, samplesIn } from '../../streams/model/strain.js';

/** Readings `from` up to `to`, of all channels or of the named ones. */
export function cutFrame(
  frame: StrainFrame,
  from: number,
  to = samplesIn(frame),
  channels = frame.channels,
): StrainFrame {
  const values = new Float64Array((to - from) * channels.length);
  for (const [index, channel] of channels.entries()) {
    values.set(channelValues(frame, frame.channels.indexOf(channel)).subarray(from, to), index * (to - from));
  }
  return { ...frame, startMs: frame.startMs + (from * 1000) / frame.sampleRateHz, channels, values };
}

export function cutAt(frame: StrainFrame, cuts: number[]) {
  const edges = [...new Set([0, ...cuts, samplesIn(frame)])].sort((a, b) => a - b);
  return edges.slice(1).map((to, index) => cutFrame(frame, edges[index], to));
}

export function frameOf(startMs: number, sampleRateHz: number, channels: Record<string, number[]>): StrainFrame {
  return {
    startMs,
    sampleRateHz,
    channels: Object.keys(channels),
    values: Float64Array.from(Object.values(channels).flat()),
  };
}

/** The JSON that the HTTP API takes. */
export function payloadOf(frame: StrainFrame) {
  return {
    startTime: new Date(frame.startMs).toISOString(),
    sampleRateHz: frame.sampleRateHz,
    channels: Object.fromEntries(frame.channels.map((name, index) => [name, [...channelValues(frame, index)]])),
  };
}
