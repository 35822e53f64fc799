import { channelValues, frameEndMs, type StrainFrame } from '../../streams/model/strain.js';
import { checkpointOf, createWatcher, withGains } from './cracks.js';
import { readRecords } from './field-gauges.js';

/** Which runs, counted from 0 in name order, are the baseline. The others are the record. */
export const FIELD_SPLITS = {
  'lincoln-bridge, 25 and 50 mph': { folder: 'lincoln-bridge', inBaseline: (run: number) => run < 13 },
  'ponca-bridge, R17 to R32': { folder: 'ponca-bridge', inBaseline: (run: number) => run < 16 },
  'ponca-bridge, odd runs': { folder: 'ponca-bridge', inBaseline: (run: number) => run % 2 === 0 },
  'ponca-bridge, even runs': { folder: 'ponca-bridge', inBaseline: (run: number) => run % 2 === 1 },
} as const;

const GAP_MS = 1000;

function oneAfterAnother(records: StrainFrame[]) {
  let startMs = 0;
  return records.map((record) => {
    const placed = { ...record, startMs };
    startMs = frameEndMs(placed) + GAP_MS;
    return placed;
  });
}

/** The frames with only the gauges in some columns. */
export function withColumns(frames: StrainFrame[], columns: number[]) {
  return frames.map((frame) => ({
    ...frame,
    channels: columns.map((column) => frame.channels[column]),
    values: Float64Array.from(columns.flatMap((column) => [...channelValues(frame, column)])),
  }));
}

export async function prepareFieldTrial(split: keyof typeof FIELD_SPLITS) {
  const { folder, inBaseline } = FIELD_SPLITS[split];
  const runs = await readRecords(folder);
  const chosen = runs.filter((_, run) => inBaseline(run));
  const placed = oneAfterAnother([...chosen, ...runs.filter((_, run) => !inBaseline(run))]);
  const [baseline, record] = [placed.slice(0, chosen.length), placed.slice(chosen.length)];
  const restore = checkpointOf(createWatcher().learn(baseline));
  return {
    baseline,
    record,
    channels: runs[0].channels,
    run: (gains: Record<string, number> = {}) => restore().feed(withGains(record, gains)).flush(),
  };
}
