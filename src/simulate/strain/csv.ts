import { stringify } from 'csv-stringify/sync';
import { type StrainFrame, samplesIn } from '../../../streams/model/strain.js';
import type { StrainSimulator } from './simulator.js';

const READINGS_PER_CHUNK = 20_000;
const DECIMALS = 3;

/** To the microsecond, since a whole millisecond is too coarse for a rate such as 80 Hz. */
function timestamp(timeMs: number): string {
  const microseconds = Math.round(timeMs * 1000);
  const withinMs = String(microseconds % 1000).padStart(3, '0');
  return new Date(Math.floor(microseconds / 1000)).toISOString().replace('Z', `${withinMs}Z`);
}

function rowsOf(frame: StrainFrame): string[][] {
  const samples = samplesIn(frame);
  return Array.from({ length: samples }, (_, sample) => [
    timestamp(frame.startMs + (sample * 1000) / frame.sampleRateHz),
    ...frame.channels.map((_, channel) => {
      const reading = frame.values[channel * samples + sample];
      return Number.isNaN(reading) ? '' : reading.toFixed(DECIMALS);
    }),
  ]);
}

/** The simulator's next readings as a logger's table, a piece at a time. */
export function* strainCsv(simulator: StrainSimulator, durationS: number): Generator<string> {
  const { gauges, sampleRateHz } = simulator;
  const headings = simulator.next(0).channels.map((name, index) => `${name} (${index < gauges.length ? 'ue' : 'kg'})`);
  yield stringify([['time', ...headings]]);
  const chunkS = READINGS_PER_CHUNK / gauges.length / sampleRateHz;
  for (let leftS = durationS; leftS > 0; leftS -= chunkS)
    yield stringify(rowsOf(simulator.next(Math.min(chunkS, leftS))));
}

export function layoutCsv({ gauges }: StrainSimulator): string {
  const rows = gauges.map(({ name, member, position }) => [name, member, ...position.map((m) => m.toFixed(DECIMALS))]);
  return stringify([['gauge', 'member', 'right_m', 'up_m'], ...rows]);
}
