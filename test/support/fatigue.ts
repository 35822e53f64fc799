import { countExactly, createFatigueState, reportFatigue, trackFatigue } from '../../streams/fatigue/tracker.js';
import type { Finding } from '../../streams/model/findings/index.js';
import type { Point } from '../../streams/model/measurements/define.js';
import { measured } from '../../streams/model/measures.js';
import type { DetectorContext } from '../../streams/model/messages.js';
import type { GaugeFault, ScreenedWindow } from '../../streams/model/screened.js';
import { type StructureSettingsInput, structureSettings } from '../../streams/model/settings/index.js';
import { pack, unpack } from '../../streams/state-codec.js';
import type { Lane } from '../../streams/strain/messages.js';

export const START_MS = Date.UTC(2026, 0, 5);
/** Microstrain for one MPa in steel. */
export const MPA = 1000 / 210;

interface Feed {
  atMs?: number;
  rateHz?: number;
  lane?: Lane;
  fault?: GaugeFault;
  channel?: string;
}

/** The fatigue tracker, fed by hand. Each block follows the one before it unless `atMs` is given. */
export class FatigueRig {
  state = createFatigueState();
  findings: Finding[] = [];
  points: Point[] = [];
  context: DetectorContext;
  private nextMs = START_MS;

  constructor(settings: StructureSettingsInput = {}) {
    this.context = {
      settings: structureSettings.parse(settings),
      emit: (result) =>
        result.type === 'finding' ? this.findings.push(result.finding) : this.points.push(result.point),
    };
  }

  configure(settings: StructureSettingsInput) {
    this.context.settings = structureSettings.parse(settings);
    return this;
  }

  feed(
    readings: ArrayLike<number>,
    { atMs = this.nextMs, rateHz = 1, lane = 'live', fault, channel = 'G' }: Feed = {},
  ) {
    const values = Float64Array.from(readings);
    const series = { ...measured({ channel, startMs: atMs, sampleRateHz: rateHz, values }), fault };
    this.nextMs = atMs + (readings.length * 1000) / rateHz;
    const isLoad = channel === this.context.settings.loadChannel;
    const content = isLoad ? { series: [], load: series } : { series: [series] };
    return this.track({ startMs: atMs, endMs: this.nextMs, continues: true, ...content }, lane);
  }

  track(window: ScreenedWindow, lane: Lane = 'live') {
    trackFatigue(this.state, window, this.context, lane);
    return this;
  }

  restart() {
    this.state = unpack(pack(this.state));
    return this;
  }

  report() {
    return reportFatigue(this.state, this.context.settings);
  }

  gauge() {
    return this.report().gauges[0];
  }
}

export function exactRig(gateMicrostrain = 0) {
  const rig = new FatigueRig({ fatigue: { gateMicrostrain } });
  countExactly(rig.state);
  return rig;
}

export function exactCount(readings: ArrayLike<number>, gateMicrostrain = 0) {
  return exactRig(gateMicrostrain).feed(readings).gauge().cycles;
}

/** `count` full cycles from zero to `range` and back. */
export function constantCycles(range: number, count: number) {
  return Array.from({ length: 2 * count + 1 }, (_, i) => (i % 2) * range);
}
