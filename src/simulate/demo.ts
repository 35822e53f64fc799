import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from '../../streams/model/input-error.js';
import { LIMITS } from '../../streams/model/limits.js';
import type { StructureSettingsInput } from '../../streams/model/settings/index.js';
import type { Ingest } from '../runtime/ingest.js';
import type { DemoState, Injection } from './demo-state.js';
import { CRANE_RATED_LOAD_KG, createStrainSimulator, type StrainSimulator } from './strain/index.js';

const BRIDGE = 'bridge';
const CRANE = 'crane';

/** The past that the demo starts with, so that its baselines are learned by the time the page opens. */
const PAST_S = 4 * 3600;
const PAST_FRAME_S = 120;
const STEP_MS = 500;
const HURRY_SPEED = 120;
const HURRY_S = 30 * 60;
/** Seconds of live data before the first damage. */
const QUIET_S = 8;
const CRACK_CHANGE = 0.25;

/** A simulated crane and bridge that feed the real service through its ingest. */
export class Demo {
  private readonly startMs = Math.round(Date.now() / 1000 - PAST_S) * 1000;
  private readonly simulators = new Map<string, StrainSimulator>([
    [BRIDGE, createStrainSimulator({ structure: 'bridge', seed: 1, startMs: this.startMs })],
    [CRANE, createStrainSimulator({ structure: 'crane', seed: 1, startMs: this.startMs, loadChannel: 'HOOK' })],
  ]);
  private readonly injected: Injection[] = [];
  private elapsedS = 0;
  private hurryUntilS = 0;

  settings(): Record<string, StructureSettingsInput> {
    const common = (id: string): StructureSettingsInput => ({
      simulated: true,
      outline: this.simulator(id).outline,
      fatigue: { category: 71 },
      gauges: Object.fromEntries(
        this.simulator(id).gauges.map(({ name, member, position }) => [name, { member, position }]),
      ),
    });
    return {
      [BRIDGE]: { ...common(BRIDGE), name: 'Truss road bridge' },
      [CRANE]: {
        ...common(CRANE),
        name: 'Tower crane jib',
        loadChannel: 'HOOK',
        crane: { ratedLoadKg: CRANE_RATED_LOAD_KG, design: { cyclesClass: 'U5', spectrumClass: 'Qp3' } },
      },
    };
  }

  state(): DemoState {
    return {
      structures: Array.from(this.simulators, ([id, { gauges }]) => ({
        id,
        gauges: gauges.map(({ name }) => name),
        injections: id === BRIDGE ? ['crack', 'pad', 'fault'] : ['crack', 'fault'],
      })),
      injected: this.injected,
      speed: this.speed(),
    };
  }

  inject(structure: string, type: Injection['type']): Injection {
    const effect = this.damageGauge(structure, type);
    const injection = { structure, type, atMs: this.nowMs(), ...effect };
    this.injected.push(injection);
    this.hurryUntilS = this.elapsedS + HURRY_S;
    return injection;
  }

  /** Feeds the past, then streams until the signal, damaging the bridge and the crane after a few seconds. */
  async run(ingest: Ingest, signal: AbortSignal): Promise<void> {
    while (this.elapsedS < PAST_S && !signal.aborted) await this.advance(ingest, PAST_FRAME_S);
    for (let step = 0; !signal.aborted; step++) {
      if (step === (QUIET_S * 1000) / STEP_MS) this.inject(BRIDGE, 'crack');
      await Promise.all([this.advance(ingest, (this.speed() * STEP_MS) / 1000), sleep(STEP_MS)]);
    }
  }

  private async advance(ingest: Ingest, seconds: number): Promise<void> {
    this.elapsedS += seconds;
    await Promise.all(Array.from(this.simulators, ([id, simulator]) => ingest.strain(id, simulator.next(seconds))));
  }

  /** Takes the most strained gauge that is still sound. */
  private damageGauge(structure: string, type: Injection['type']): Pick<Injection, 'description' | 'channel'> {
    const simulator = this.simulator(structure);
    const used = this.injected.filter((past) => past.structure === structure).map(({ channel }) => channel);
    const [gauge] = simulator.gauges
      .filter(({ name }) => !used.includes(name))
      .toSorted((a, b) => b.responseMicrostrain - a.responseMicrostrain);
    if (!gauge) throw new InputError('type: every gauge is damaged already; start the demo again', 'type');
    const { name: channel, member } = gauge;
    if (type === 'fault') {
      simulator.inject({ type: 'fault', gauge: channel, fault: 'stuck', durationS: HURRY_S + 300 });
      return { channel, description: `${channel} is stuck for the next five minutes.` };
    }
    simulator.inject({ type: 'crack', gauge: channel, change: CRACK_CHANGE });
    return { channel, description: `A crack in member ${member}, at gauge ${channel}.` };
  }

  private simulator(structure: string): StrainSimulator {
    const simulator = this.simulators.get(structure);
    if (!simulator) throw new InputError(`id: ${structure} is not simulated`, 'id');
    return simulator;
  }

  private nowMs(): number {
    return this.startMs + this.elapsedS * 1000;
  }

  private speed(): number {
    const hasRoom = this.nowMs() - Date.now() < 0.9 * LIMITS.futureMs;
    return this.elapsedS < this.hurryUntilS && hasRoom ? HURRY_SPEED : 1;
  }
}
