import type { StrainSimulator } from '../../src/simulate/strain/index.js';
import type { SensorFaultFinding } from '../../streams/model/findings/sensor.js';
import { measured } from '../../streams/model/measures.js';
import type { DetectorContext } from '../../streams/model/messages.js';
import type { ScreenedWindow } from '../../streams/model/screened.js';
import { structureSettings } from '../../streams/model/settings/index.js';
import {
  channelValues,
  type StrainFrame,
  type StrainWindow,
  samplesIn,
  WINDOW_MS,
} from '../../streams/model/strain.js';
import { createHealthState, screenWindow } from '../../streams/strain/health/screen.js';

/** One frame as a record of windows that share its memory. */
export function windowsOf(frame: StrainFrame, continues = false): StrainWindow[] {
  const { sampleRateHz } = frame;
  const length = (WINDOW_MS * sampleRateHz) / 1000;
  const timeOf = (sample: number) => frame.startMs + (Math.min(sample, samplesIn(frame)) * 1000) / sampleRateHz;
  return Array.from({ length: Math.ceil(samplesIn(frame) / length) }, (_, index) => ({
    startMs: timeOf(index * length),
    endMs: timeOf((index + 1) * length),
    continues: continues || index > 0,
    series: frame.channels.map((channel, column) =>
      measured({
        channel,
        sampleRateHz,
        startMs: timeOf(index * length),
        values: channelValues(frame, column).subarray(index * length, (index + 1) * length),
      }),
    ),
  }));
}

export function* simulatedWindows(simulator: StrainSimulator, seconds: number) {
  for (let left = seconds; left > 0; left -= 60) {
    const continues = simulator.elapsedS() > 0;
    yield* windowsOf(simulator.next(Math.min(60, left)), continues);
  }
}

/** A frame with one gauge, G1, G2..., for each function of time in seconds. */
export function frameOf(seconds: number, sampleRateHz: number, gauges: ((timeS: number) => number)[]): StrainFrame {
  const samples = seconds * sampleRateHz;
  return {
    startMs: 0,
    sampleRateHz,
    channels: gauges.map((_, index) => `G${index + 1}`),
    values: Float64Array.from({ length: samples * gauges.length }, (_, index) =>
      gauges[Math.floor(index / samples)]((index % samples) / sampleRateHz),
    ),
  };
}

/** Gauge health with default settings, and a tally of what it did. */
export function createScreening() {
  const findings: SensorFaultFinding[] = [];
  const context: DetectorContext = {
    settings: structureSettings.parse({}),
    emit: (result) => {
      if (result.type === 'finding' && result.finding.kind === 'sensor-fault') findings.push(result.finding);
    },
  };
  const screening = {
    state: createHealthState(),
    context,
    findings,
    series: 0,
    setAside: 0,
    repaired: 0,
    /** Each finding once, as `channel fault`, under its latest name. */
    faults: () => [...new Map(findings.map((f) => [`${f.channel} ${f.atMs}`, `${f.channel} ${f.fault}`])).values()],
    screen(window: StrainWindow): ScreenedWindow {
      const screened = screenWindow(screening.state, window, context);
      screened.series.forEach(({ fault, values }, index) => {
        const raw = window.series[index].values;
        screening.series++;
        if (fault) screening.setAside++;
        else if (values !== raw && values.some((value, at) => Math.abs(value - raw[at]) > 0)) screening.repaired++;
      });
      return screened;
    },
  };
  return screening;
}

export function screenAll(windows: Iterable<StrainWindow>) {
  const screening = createScreening();
  for (const window of windows) screening.screen(window);
  return screening;
}
