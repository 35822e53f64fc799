import { describe, expect, it } from 'vitest';
import { createRandom } from '../../../src/simulate/random.js';
import { createStrainSimulator, type StrainSimulatorOptions } from '../../../src/simulate/strain/index.js';
import { createScreening, frameOf, screenAll, simulatedWindows, windowsOf } from '../../support/health.js';

type Signal = (timeS: number) => number;

const random = createRandom(1);
const sine: Signal = (t) => Math.sin(0.4 * Math.PI * t);
const square: Signal = (t) => Math.floor(t / 7) % 2;
const lift: Signal = (t) => Math.min(1, Math.max(0, (t % 300) - 50) / 2, Math.max(0, 250 - (t % 300)) / 2);
const LOADS = { sine, square, held: lift, zero: () => 0 } satisfies Record<string, Signal>;
const LOGGERS: Record<string, (strain: number) => number> = {
  'noise-free': (strain) => strain,
  noisy: (strain) => strain + random.normal(),
  quantised: (strain) => Math.round(strain),
  'noisy and quantised': (strain) => Math.round(strain + random.normal(0, 0.25)),
};

describe.each(Object.entries(LOGGERS))('a %s logger', (_, read) => {
  it.each(Object.entries(LOADS))('under a %s load has no fault, and nothing is repaired', (_, load) => {
    for (const rateHz of [1, 10, 50]) {
      for (const responses of [[200], [200, -90], [200, -90, 140, 60, 2]]) {
        const gauges = responses.map((response) => (t: number) => read(12.3 + response * load(t)));
        const { findings, repaired } = screenAll(windowsOf(frameOf(900, rateHz, gauges)));
        expect({ rateHz, responses, findings, repaired }).toEqual({ rateHz, responses, findings: [], repaired: 0 });
      }
    }
  });
});

it('does not take the peaks of a slow sine for clipping on a coarse, quiet logger', () => {
  const load: Signal = (t) => [1, 0.6, 0.85, 0.7][Math.floor(t / 107) % 4] * sine(t);
  const read = (strain: number) => Math.round(2 * (strain + random.normal(0, 0.05))) / 2;
  const gauges = Array.from({ length: 24 }, (_, k) => (t: number) => read(0.37 * k + (100 + 4.113 * k) * load(t)));
  expect(screenAll(windowsOf(frameOf(900, 100, gauges))).findings).toEqual([]);
});

describe('a gauge whose gain changes', () => {
  it.each([-1, 0.3, 0.5, 0.9, 1.1, 3].flatMap((gain) => [0, 120].map((step) => [gain, step])))(
    'to %f, with a step of %i, is left for the crack detector',
    (gain, step) => {
      const gauges = [100, -80, 60, 90].map((response, index) => (t: number) => {
        const strain = response * (4 + sine(t));
        return (index === 2 && t > 101 ? gain * strain + step : strain) + random.normal();
      });
      const { findings, setAside } = screenAll(windowsOf(frameOf(500, 20, gauges)));
      expect({ findings, setAside }).toEqual({ findings: [], setAside: 0 });
    },
  );
});

describe('a healthy simulated structure', () => {
  it.each<[Partial<StrainSimulatorOptions>, number]>([
    [{ structure: 'bridge' }, 6],
    [{ structure: 'bridge', sampleRateHz: 1 }, 3],
    [{ structure: 'bridge', resolutionMicrostrain: 1, skewMs: 20 }, 1],
    [{ structure: 'crane' }, 12],
    [{ structure: 'crane', gaugeCount: 2 }, 24],
    [{ structure: 'crane', noiseMicrostrain: 0, temperatureSwingK: 0, driftMicrostrainPerDay: 0 }, 2],
  ])('%j has no fault in %i h, and is almost never set aside', (options, hours) => {
    const loadScale = (timeS: number) => 1.05 + 0.45 * Math.sin(timeS / 2000);
    const simulator = createStrainSimulator({
      structure: 'rig',
      seed: 21,
      temperatureSwingK: 25,
      loadScale,
      ...options,
    });
    const { findings, setAside, series } = screenAll(simulatedWindows(simulator, hours * 3600));
    expect(findings).toEqual([]);
    expect(setAside / series).toBeLessThan(0.01);
  });

  it('may be zeroed anew between triggered records', () => {
    const screening = createScreening();
    for (let record = 0; record < 20; record++) {
      const gauges = [100, -80, 60].map((response) => {
        const zero = random.normal(0, 300);
        return (t: number) => zero + response * Math.exp(-((t - 6) ** 2)) + random.normal();
      });
      windowsOf({ ...frameOf(12, 100, gauges), startMs: record * 60_000 }).forEach(screening.screen);
    }
    expect(screening).toMatchObject({ findings: [], setAside: 0, repaired: 0 });
  });
});
