import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from '../../streams/model/input-error.js';
import { LIMITS } from '../../streams/model/limits.js';
import type { StructureSettingsInput } from '../../streams/model/settings/index.js';
import type { Ingest } from '../runtime/ingest.js';
import type { DemoState, Injection } from './demo-state.js';
import { createDeck, type Defect } from './fog/index.js';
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
const PASS_EVERY_S = 20 * 60;
const SPAN_M = 40;
const PAD_MM = 2;
/** Shares of the span, in the order that pads are laid. */
const PAD_PLACES = [0.25, 0.75, 0.5, 0.4, 0.6];

/** A simulated crane and bridge that feed the real service through its ingest. */
export class Demo {
  private readonly startMs = Math.round(Date.now() / 1000 - PAST_S) * 1000;
  private readonly simulators = new Map<string, StrainSimulator>([
    [BRIDGE, createStrainSimulator({ structure: 'bridge', seed: 1, startMs: this.startMs })],
    [CRANE, createStrainSimulator({ structure: 'crane', seed: 1, startMs: this.startMs, loadChannel: 'HOOK' })],
  ]);
  private readonly deck = createDeck({ spanM: SPAN_M, spacingM: 0.005 });
  private readonly pads: Defect[] = [];
  private nextPassS = 0;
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
    const effect = type === 'pad' ? this.layPad(structure) : this.damageGauge(structure, type);
    const injection = { structure, type, atMs: this.nowMs(), ...effect };
    this.injected.push(injection);
    this.hurryUntilS = this.elapsedS + HURRY_S;
    return injection;
  }

  /** Feeds the past, then streams until the signal, damaging the bridge after a few seconds. */
  async run(ingest: Ingest, signal: AbortSignal): Promise<void> {
    while (this.elapsedS < PAST_S && !signal.aborted) await this.advance(ingest, PAST_FRAME_S);
    for (let step = 0; !signal.aborted; step++) {
      if (step === (QUIET_S * 1000) / STEP_MS) for (const type of ['crack', 'pad'] as const) this.inject(BRIDGE, type);
      await Promise.all([this.advance(ingest, (this.speed() * STEP_MS) / 1000), sleep(STEP_MS)]);
    }
  }

  private async advance(ingest: Ingest, seconds: number): Promise<void> {
    this.elapsedS += seconds;
    await Promise.all(Array.from(this.simulators, ([id, simulator]) => ingest.strain(id, simulator.next(seconds))));
    if (this.elapsedS < this.nextPassS) return;
    this.nextPassS = this.elapsedS + PASS_EVERY_S;
    const temperatureC = this.simulator(BRIDGE).temperatureC();
    await ingest.pass(BRIDGE, this.deck.pass({ timeMs: this.nowMs(), temperatureC, defects: this.pads }));
  }

  private layPad(structure: string): Pick<Injection, 'description' | 'positionM'> {
    if (structure !== BRIDGE) throw new InputError('type: only the bridge has a deck for a pad', 'type');
    if (this.pads.length === PAD_PLACES.length) throw new InputError('type: the deck has all its pads', 'type');
    const positionM = PAD_PLACES[this.pads.length] * SPAN_M;
    this.pads.push({ kind: 'pad', positionM, sizeMm: PAD_MM });
    this.nextPassS = this.elapsedS;
    return { positionM, description: `A pad ${PAD_MM} mm high, ${positionM.toFixed(1)} m along the deck.` };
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
