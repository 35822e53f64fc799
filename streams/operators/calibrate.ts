import { type MonoTypeOperatorFunction, map } from 'rxjs';
import { type Block, columnOf, copyBlock, readingsBefore } from '../model/block.js';
import type { StructureSettings } from '../model/settings/index.js';
import type { StageState } from '../stage.js';
import type { StrainMessage } from '../strain/messages.js';

/** Applies to each reading the calibration that was in force when it was taken. */
export function calibrate(state: StageState): MonoTypeOperatorFunction<StrainMessage> {
  return map((message) =>
    message.type === 'readings' ? { type: 'readings', block: calibrated(message.block, state.settings) } : message,
  );
}

/** A calibrated copy, or the block itself if none of its gauges has a calibration. */
export function calibrated(block: Block, { gauges }: StructureSettings): Block {
  let result = block;
  for (const channel in gauges) {
    const { calibrations } = gauges[channel];
    if (calibrations.length === 0 || !block.channels.includes(channel)) continue;
    if (result === block) result = copyBlock(block);
    const values = columnOf(result, block.channels.indexOf(channel));
    let to = values.length;
    const newestFirst = calibrations.toSorted((a, b) => Date.parse(b.from) - Date.parse(a.from));
    for (const { from, gain, offsetMicrostrain } of newestFirst) {
      const first = readingsBefore(block, Date.parse(from));
      for (let i = first; i < to; i++) values[i] = values[i] * gain + offsetMicrostrain;
      to = first;
    }
  }
  return result;
}
