import type { MeasuredSeries } from '../model/strain.js';

/** Half of the gauges must move by more than this root mean square, in microstrain. */
const LEAST_RMS = 2;
/** Cycles are regular if none takes longer than this many times their mean. Those of axles and of noise do. */
const LONGEST_CYCLE = 1.5;
/** Mains hum is regular too, but even on a bad installation it is far weaker than a fatigue test. */
const HUM = { hz: [50, 60], withinHz: 1, mostRms: 50 };

/** The frequency at which a machine cycles the structure throughout a window, if it is over `leastHz`. */
export function cyclingHz(series: MeasuredSeries[], leastHz: number): number | undefined {
  const strongest = series.reduce((a, b) => (varianceOf(b) > varianceOf(a) ? b : a));
  if (!isSteepEnough(strongest, leastHz)) return undefined;
  if (2 * series.filter((one) => varianceOf(one) > LEAST_RMS ** 2).length < series.length) return undefined;
  const hz = regularHz(strongest);
  return hz > leastHz && !mayBeHum(strongest, hz) ? hz : undefined;
}

function mayBeHum(series: MeasuredSeries, hz: number): boolean {
  const { sampleRateHz } = series;
  const aliasOf = (mainsHz: number): number => Math.abs(mainsHz - sampleRateHz * Math.round(mainsHz / sampleRateHz));
  return (
    varianceOf(series) < HUM.mostRms ** 2 && HUM.hz.some((mainsHz) => Math.abs(hz - aliasOf(mainsHz)) < HUM.withinHz)
  );
}

function varianceOf({ measures }: MeasuredSeries): number {
  return measures.squares / measures.samples;
}

/** Whether its steps are half as large as a sine's of that frequency. This spares most windows a pass over the readings. */
function isSteepEnough({ measures, sampleRateHz }: MeasuredSeries, hz: number): boolean {
  return measures.stepSquares > measures.squares * Math.sin((Math.PI * hz) / sampleRateHz) ** 2;
}

/** How often the readings rise through a band about their mean, or 0 if they do not keep doing so. */
function regularHz(series: MeasuredSeries): number {
  const { values, measures, sampleRateHz } = series;
  const mean = measures.sum / measures.samples;
  const band = Math.sqrt(varianceOf(series)) / 4;
  const rises: number[] = [];
  let low = false;
  for (let i = 0; i < values.length; i++) {
    if (values[i] < mean - band) low = true;
    else if (low && values[i] > mean + band) {
      low = false;
      rises.push(i);
    }
  }
  if (rises.length < 2) return 0;
  const period = (rises[rises.length - 1] - rises[0]) / (rises.length - 1);
  const regular = [...rises, values.length].every(
    (rise, k) => rise - (rises[k - 1] ?? 0) <= LONGEST_CYCLE * period + 1,
  );
  return regular ? sampleRateHz / period : 0;
}
