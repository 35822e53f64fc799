import { createRandom } from '../../src/simulate/random.js';
import {
  createStrainSimulator,
  type SimulatedEvent,
  type StrainSimulator,
  type StrainSimulatorOptions,
  type StructureKind,
} from '../../src/simulate/strain/index.js';
import type { CrackFinding } from '../../streams/model/findings/crack.js';
import type { Finding } from '../../streams/model/findings/index.js';
import type { BaselineAction } from '../../streams/model/messages.js';
import type { StructureSettingsInput } from '../../streams/model/settings/index.js';
import { channelValues, type StrainFrame } from '../../streams/model/strain.js';
import { drive } from '../../streams/stage.js';
import { pack, unpack } from '../../streams/state-codec.js';
import { reportCracks } from '../../streams/strain/crack/index.js';
import { type StrainInput, type StrainState, strainStage } from '../../streams/strain/stage.js';
import { findingsIn, newStrainState } from './pipeline.js';

/** How long each structure's baseline is, how much healthy data follows it, and how soon a crack must then be named. */
export const TRIALS = {
  rig: { baselineS: 300, leadS: 33, deadlineS: 60 },
  bridge: { baselineS: 3600, leadS: 363, deadlineS: 1800 },
  crane: { baselineS: 7200, leadS: 723, deadlineS: 2700 },
};

export type Source = Pick<StrainSimulator, 'next'>;

export function* framesOf(source: Source, seconds: number) {
  for (let left = seconds; left > 0; left -= 60) yield source.next(Math.min(60, left));
}

/** Triggered records: `recordS` out of every `everyS`. */
export function* sampled(simulator: StrainSimulator, seconds: number, recordS: number, everyS: number) {
  for (let left = seconds; left > 0; left -= everyS) {
    yield simulator.next(recordS);
    simulator.skip(everyS - recordS);
  }
}

/** The production strain stage, driven by hand. */
export function createWatcher(settings?: StructureSettingsInput, state: StrainState = newStrainState(settings)) {
  const run = drive(strainStage.operator(state));
  const findings: Finding[] = [];
  const push = (input: StrainInput) => {
    const outputs = run(input);
    findings.push(...findingsIn(outputs));
    return outputs;
  };
  const watcher = {
    state,
    findings,
    push,
    feed(frames: Iterable<StrainFrame>) {
      for (const frame of frames) push({ type: 'frame', frame });
      return watcher;
    },
    play: (source: Source, seconds: number) => watcher.feed(framesOf(source, seconds)),
    flush() {
      push({ type: 'flush' });
      return watcher;
    },
    command(action: BaselineAction) {
      const outputs = push({ type: 'baseline', issued: { id: 'test', by: 'test', atMs: 0 }, ...action });
      return outputs.flatMap((output) => (output.type === 'audit' ? output.entry : []))[0];
    },
    /** Takes exactly these frames as the baseline. */
    learn(frames: Iterable<StrainFrame>) {
      watcher.command({ action: 'open' });
      watcher.feed(frames).command({ action: 'close' });
      return watcher;
    },
    /** The last version of each crack finding. */
    cracks(): CrackFinding[] {
      const cracks = findings.filter((finding) => finding.kind === 'crack');
      return [...new Map(cracks.map((crack) => [`${crack.channel} ${crack.atMs}`, crack])).values()];
    },
    named: () => watcher.cracks().map(({ channel }) => channel),
    faulty: () => findings.flatMap((finding) => (finding.kind === 'sensor-fault' ? finding.channel : [])),
    report: () => reportCracks(state.crack, state.settings),
  };
  return watcher;
}

export type Watcher = ReturnType<typeof createWatcher>;

/** Gives a new watcher each time, restored from a checkpoint of this one. */
export function checkpointOf({ state }: Watcher) {
  const bytes = pack(strainStage.stored?.(state) ?? state);
  return () => createWatcher(undefined, unpack<StrainState>(bytes));
}

/** One simulated structure with its baseline closed, from which any number of futures can be tried. */
export function prepareTrial(options: StrainSimulatorOptions, settings?: StructureSettingsInput) {
  const { baselineS, leadS, deadlineS } = TRIALS[options.structure];
  const simulator = createStrainSimulator(options);
  const baseline = [...framesOf(simulator, baselineS)];
  const restore = checkpointOf(createWatcher(settings).learn(baseline));
  const onsetS = baselineS + leadS;
  const future = (events: SimulatedEvent[]) => {
    const timed = events.map((event) => ({ ...event, atS: onsetS + (event.atS ?? 0) }));
    const continued = createStrainSimulator({ ...options, events: [...(options.events ?? []), ...timed] });
    continued.skip(baselineS);
    return continued;
  };
  return {
    baseline,
    restore,
    future,
    gauges: simulator.gauges,
    members: simulator.members,
    onsetMs: baseline[0].startMs + onsetS * 1000,
    /** Gauges drawn at random. */
    pick: (count: number) => createRandom(options.seed).shuffled(simulator.gauges).slice(0, count),
    /** Runs until `seconds` after the onset. The events' times count from the onset. */
    run: (events: SimulatedEvent[], seconds = deadlineS) =>
      restore()
        .play(future(events), leadS + seconds)
        .flush(),
  };
}

export type Trial = ReturnType<typeof prepareTrial>;

/** After the baseline, loads step between 0.6 and 1.5 times, while the temperature sweeps ±25 K in `days`. */
export function harshConditions(
  structure: StructureKind,
  seed: number,
  days: number,
  stepS: number,
): StrainSimulatorOptions {
  const scales = [0.6, 1.5, 0.8, 1.2, 1];
  const loadScale = (timeS: number) => {
    const sinceS = timeS - TRIALS[structure].baselineS;
    return sinceS < 0 ? 1 : scales[Math.floor(sinceS / stepS) % scales.length];
  };
  return { structure, seed, temperatureSwingK: 25, seasonDays: days, loadScale };
}

/** The frames with some gauges' readings multiplied. */
export function withGains(frames: Iterable<StrainFrame>, gains: Record<string, number>) {
  return Array.from(frames, (frame) => {
    const scaled = { ...frame, values: frame.values.slice() };
    for (const [channel, gain] of Object.entries(gains)) {
      const readings = channelValues(scaled, frame.channels.indexOf(channel));
      readings.set(readings.map((reading) => reading * gain));
    }
    return scaled;
  });
}

/** The frames with every gauge's gain wandering by ±0.5% over four hours, each at its own phase. */
export function* withWander(frames: Iterable<StrainFrame>) {
  let originMs: number | undefined;
  for (const frame of frames) {
    originMs ??= frame.startMs;
    const angle = (2 * Math.PI * (frame.startMs - originMs)) / (4 * 3_600_000);
    const gains = frame.channels.map((channel, k) => [channel, 1 + 0.005 * (Math.sin(angle + k) - Math.sin(k))]);
    yield* withGains([frame], Object.fromEntries(gains));
  }
}

/** The gauges that can show half of a change of `size`, in random order. */
export function sightedGauges(trial: Trial, size: number) {
  const { gauges } = trial.restore().report();
  const isSighted = (name: string) =>
    gauges.some(({ channel, detectableChange }) => channel === name && (detectableChange ?? 1) < size / 2);
  return trial
    .pick(gauges.length)
    .map(({ name }) => name)
    .filter(isSighted);
}
