import { InputError } from '../../../streams/model/input-error.js';
import { channelValues, type StrainFrame } from '../../../streams/model/strain.js';
import { createRandom, type Random } from '../random.js';
import type { Scheduled, SimulatedEvent } from './events.js';
import { applyFault } from './faults.js';
import { addResponse, drawInstrument, KNOT_S, temperatureAt, writeUnloaded } from './instruments.js';
import { layOutGauges, outlineOf, type SimulatedGauge } from './layout.js';
import { noiseKey, normalAt } from './noise.js';
import {
  DEFAULT_GAUGE_COUNT,
  DEFAULT_START_MS,
  environmentOf,
  STRUCTURES,
  type StrainSimulatorOptions,
} from './options.js';
import {
  EVERYWHERE,
  GRAVITY_M_PER_S2,
  type Lift,
  type LoadHistory,
  MAX_SKEW_S,
  type Places,
  type Run,
  type Structure,
} from './structure.js';
import { type Condition, createTimeline } from './timeline.js';

export interface StrainSimulator {
  readonly gauges: SimulatedGauge[];
  readonly outline: ReturnType<typeof outlineOf>;
  /** The name of every member, gauged or not. */
  readonly members: string[];
  readonly sampleRateHz: number;
  /** What really happened: the events with their times, and a crane's lifts so far. */
  readonly truth: { events: Scheduled<SimulatedEvent>[]; lifts: Lift[] };
  elapsedS(): number;
  temperatureC(): number;
  /** The next readings. They are the same however time is cut into frames. */
  next(seconds: number): StrainFrame;
  /** Lets time pass unrecorded, as between triggered records. */
  skip(seconds: number): void;
  inject(event: SimulatedEvent): void;
}

const LOAD_CELL_NOISE_KG = 5;

function createStructure(options: StrainSimulatorOptions, gaugeCount: number, random: Random): Structure {
  const { loadScale = 1, skewMs = 0, places: placesAt = (): Places => EVERYWHERE } = options;
  if (Math.abs(skewMs) > MAX_SKEW_S * 1000) {
    throw new InputError(`A skew of ${skewMs} ms is too large. Use at most ${MAX_SKEW_S * 1000} ms.`);
  }
  const loadScaleAt = typeof loadScale === 'number' ? (): number => loadScale : loadScale;
  const structure = STRUCTURES[options.structure].create({ random, gaugeCount, loadScaleAt, placesAt });
  if (options.loadChannel && !structure.hoist) {
    throw new InputError(`A ${options.structure} has no hook, so no load channel. Leave it out, or simulate a crane.`);
  }
  return structure;
}

/** Gives the loads of a run, in buffers that the next call reuses. */
function loadRecorder(structure: Structure, longestRun: number): (run: Run) => LoadHistory {
  const history: LoadHistory = {
    sizes: structure.loadCases.map(() => new Float64Array(longestRun)),
    from: new Int32Array(structure.loadCases.length),
    to: new Int32Array(structure.loadCases.length),
  };
  return (run) => {
    for (const [loadCase, sizes] of history.sizes.entries()) sizes.fill(0, 0, history.to[loadCase]);
    history.from.fill(run.count);
    history.to.fill(0);
    structure.load(run, history);
    return history;
  };
}

function roundTo(step: number, readings: Float64Array): void {
  for (let index = 0; index < readings.length; index++) readings[index] = Math.round(readings[index] / step) * step;
}

export function createStrainSimulator(options: StrainSimulatorOptions): StrainSimulator {
  const { gaugeCount = DEFAULT_GAUGE_COUNT, startMs = DEFAULT_START_MS, skewMs = 0, loadChannel } = options;
  const sampleRateHz = options.sampleRateHz ?? STRUCTURES[options.structure].sampleRateHz;
  const random = createRandom(options.seed).fork(options.structure);
  const environment = environmentOf(options);
  const structure = createStructure(options, gaugeCount, random.fork('structure'));
  const layout = layOutGauges(structure, gaugeCount, random.fork('layout'));
  const instruments = layout.gauges.map(({ name }) => drawInstrument(random.fork(name), environment));
  const timeline = createTimeline(structure, layout, sampleRateHz, random.fork('faults'));
  const loadCellKey = noiseKey(random);
  const channels = [...layout.gauges.map(({ name }) => name), ...(loadChannel ? [loadChannel] : [])];
  const samplesPerKnot = KNOT_S * sampleRateHz;
  const loadsOf = loadRecorder(structure, Math.ceil(samplesPerKnot) + 1);
  const firstSkewedGauge = skewMs === 0 ? gaugeCount : Math.ceil(gaugeCount / 2);
  const events: Scheduled<SimulatedEvent>[] = [];
  let elapsedS = 0;

  const writeRun = (run: Run, knot: number, condition: Condition, readings: Float64Array[]): void => {
    let loads = loadsOf(run);
    if (loadChannel && structure.hoist) {
      const ropeN = loads.sizes[structure.hoist.ropeCase];
      for (let sample = 0; sample < run.count; sample++) {
        const noiseKg = LOAD_CELL_NOISE_KG * normalAt(loadCellKey, run.first + sample);
        readings[gaugeCount][sample] = ropeN[sample] / GRAVITY_M_PER_S2 + noiseKg;
      }
    }
    instruments.forEach((instrument, gauge) => {
      if (gauge === firstSkewedGauge) loads = loadsOf({ ...run, delayS: skewMs / 1000 });
      writeUnloaded(instrument, environment, knot, run, readings[gauge]);
      addResponse(condition.influence[gauge], loads, readings[gauge]);
    });
    for (const { gauge, injection } of condition.faults) applyFault(injection, run, readings[gauge]);
    if (condition.inGap) for (const channel of readings) channel.fill(Number.NaN);
  };

  const next = (seconds: number): StrainFrame => {
    const start = Math.round(elapsedS * sampleRateHz);
    elapsedS += seconds;
    const end = Math.round(elapsedS * sampleRateHz);
    const values = new Float64Array(channels.length * (end - start));
    const frame = { startMs: startMs + (start * 1000) / sampleRateHz, sampleRateHz, channels, values };
    for (let first = start; first < end; ) {
      const knot = Math.floor((first + 0.5) / samplesPerKnot);
      const condition = timeline.conditionAt(first);
      const until = Math.min(end, condition.until, Math.max(first + 1, Math.ceil((knot + 1) * samplesPerKnot - 0.5)));
      const readings = channels.map((_, index) => channelValues(frame, index).subarray(first - start, until - start));
      writeRun({ first, count: until - first, sampleRateHz, delayS: 0 }, knot, condition, readings);
      first = until;
    }
    if (options.resolutionMicrostrain) {
      roundTo(options.resolutionMicrostrain, values.subarray(0, gaugeCount * (end - start)));
    }
    return frame;
  };

  const inject = (event: SimulatedEvent): void => {
    const scheduled = { ...event, atS: event.atS ?? elapsedS };
    timeline.add(scheduled);
    events.push(scheduled);
  };

  options.events?.forEach(inject);
  return {
    gauges: layout.gauges,
    outline: outlineOf(structure.truss),
    members: structure.truss.members.map(({ name }) => name),
    sampleRateHz,
    truth: { events, lifts: structure.hoist?.lifts ?? [] },
    elapsedS: () => elapsedS,
    temperatureC: () => temperatureAt(environment, elapsedS),
    next,
    skip: (seconds) => {
      elapsedS += seconds;
    },
    inject,
  };
}
