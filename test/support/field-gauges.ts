import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { readPath } from '../../src/adapters/files/read.js';
import { applyFault, defaultFaultSize } from '../../src/simulate/strain/faults.js';
import type { GaugeFault } from '../../streams/model/screened.js';
import { channelValues, type StrainFrame } from '../../streams/model/strain.js';
import { rangeOf } from '../../streams/strain/paper/pairs.js';
import { screenAll, windowsOf } from './health.js';
import { fieldData } from './tools.js';

/** The public recordings of healthy gauges: each folder's strain columns. */
export const HEALTHY_RECORDINGS = {
  'lincoln-bridge': 'B*',
  'ponca-bridge': 'B*',
  'munich-bridge': '*',
  catman: 'DMS_1',
};

function joinFrames(frames: StrainFrame[]): StrainFrame {
  const columns = frames[0].channels.flatMap((_, gauge) => frames.flatMap((frame) => [...channelValues(frame, gauge)]));
  return { ...frames[0], values: Float64Array.from(columns) };
}

/** One frame for each file, an hour apart. */
export async function readRecords(folder: keyof typeof HEALTHY_RECORDINGS) {
  const records: StrainFrame[] = [];
  for (const file of readdirSync(join(fieldData, folder))
    .filter((name) => /\.(csv|txt)$/.test(name))
    .sort()) {
    const frames: StrainFrame[] = [];
    for await (const item of readPath(join(fieldData, folder, file), { channels: HEALTHY_RECORDINGS[folder] }).items) {
      if (item.type === 'frame') frames.push(item.frame);
    }
    const record = joinFrames(frames);
    records.push({ ...record, startMs: records.length * 3_600_000, sampleRateHz: Math.round(record.sampleRateHz) });
  }
  return records;
}

export function screenRecords(records: StrainFrame[]) {
  return screenAll(records.flatMap((record) => windowsOf(record)));
}

/** The records with the simulator's fault put into one gauge, from record `from` on. */
export function withFault(records: StrainFrame[], gauge: number, fault: GaugeFault, from: number) {
  const { min, max } = rangeOf(records.map((record) => channelValues(record, gauge)));
  const injection = { fault, key: 12_345 + 2 * gauge, atS: 0, sizeMicrostrain: defaultFaultSize(fault, max - min) };
  let first = 0;
  return records.map((record, index) => {
    if (index < from) return record;
    const spoilt = { ...record, values: record.values.slice() };
    const readings = channelValues(spoilt, gauge);
    applyFault(injection, { first, count: readings.length, sampleRateHz: record.sampleRateHz, delayS: 0 }, readings);
    first += readings.length;
    return spoilt;
  });
}
